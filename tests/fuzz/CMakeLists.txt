if(WIN32)
  return()
endif()

set(CALVK_FUZZ_SECONDS 900 CACHE STRING "How long the target fuzz-NAME runs")
add_custom_target(fuzzers)

# calvk_add_fuzzer(NAME SOURCES... RUNS count [LIBRARIES ...] [SEEDS folders...] [OPTIONS ...])
# builds fuzz_NAME. The test of that name tries `count` inputs, the seeds among them; the target
# fuzz-NAME makes a long run. OPTIONS go to libFuzzer. Without CALVK_FUZZ it is only compiled.
function(calvk_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" RUNS "LIBRARIES;SEEDS;OPTIONS")
  set(target fuzz_${name})
  if(NOT CALVK_FUZZ)
    add_library(${target} OBJECT ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
    return()
  endif()
  add_executable(${target} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${target})

  # libFuzzer adds what it finds to the first folder, so the test empties its own before each run.
  set(short ${CMAKE_CURRENT_BINARY_DIR}/${name}.short)
  set(long ${CMAKE_CURRENT_BINARY_DIR}/${name}.corpus)
  file(MAKE_DIRECTORY ${long})
  set(options -timeout=60 -artifact_prefix=${CMAKE_CURRENT_BINARY_DIR}/${name}- ${arg_OPTIONS})
  add_test(NAME ${target} COMMAND sh -c [[rm -rf "$0" && mkdir "$0" && exec "$@"]] ${short}
    $<TARGET_FILE:${target}> -seed=1 -runs=${arg_RUNS} ${options} ${short} ${arg_SEEDS})
  set_tests_properties(${target} PROPERTIES LABELS fuzz)
  add_custom_target(fuzz-${name} USES_TERMINAL COMMAND ${target}
    -max_total_time=${CALVK_FUZZ_SECONDS} -print_final_stats=1 ${options} ${long} ${arg_SEEDS})
endfunction()

# The kernel tests are the seeds: as text, as calvk's images and as AMD's.
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_executable(fuzz_seeds seeds.c)
target_link_libraries(fuzz_seeds PRIVATE calvk_offline_support)
add_custom_command(OUTPUT ${seeds}/il.dict DEPENDS fuzz_seeds COMMAND fuzz_seeds ${seeds})
add_custom_target(fuzz_seed_files DEPENDS ${seeds}/il.dict)

calvk_add_fuzzer(il il.c translation.c RUNS 1500 LIBRARIES calvk_offline SEEDS ${seeds}/il
  OPTIONS -max_len=2048 -dict=${seeds}/il.dict)
calvk_add_fuzzer(image image.c RUNS 5000 LIBRARIES calvk_translate SEEDS ${seeds}/image
  OPTIONS -max_len=20000)
calvk_add_fuzzer(amd_image amd_image.c translation.c RUNS 3000 LIBRARIES calvk_offline_support
  SEEDS ${seeds}/amd_image OPTIONS -max_len=4096)
foreach(name il image amd_image)
  if(CALVK_FUZZ)
    add_dependencies(fuzz_${name} fuzz_seed_files)
  endif()
endforeach()
calvk_add_fuzzer(capture capture.c RUNS 10000 LIBRARIES calvk_replay calvk_translate
  SEEDS ${PROJECT_SOURCE_DIR}/tests/recording/fixtures)
calvk_add_fuzzer(calls calls.c RUNS 2000 LIBRARIES calvk_invoke calvk_translate aticalcl
  OPTIONS -max_len=400 -len_control=0)
