set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB common CONFIGURE_DEPENDS common/*.c)
add_library(calvk_example_common STATIC ${common})
target_link_libraries(calvk_example_common PUBLIC aticalrt aticalcl m Threads::Threads)

# In the order of the demo, which reads this list.
set(examples hello burst_write bitonic_sort matmul denoise stream reduction lds_handover branch
  flush_poll two_contexts pinned multi_gpu bottleneck overlap)
list(JOIN examples "\n" lines)
file(CONFIGURE OUTPUT examples.txt CONTENT "${lines}\n")

add_custom_target(calvk_examples)
foreach(example ${examples})
  add_executable(example_${example} ${example}.c)
  set_target_properties(example_${example} PROPERTIES OUTPUT_NAME ${example})
  target_link_libraries(example_${example} PRIVATE calvk_example_common)
  add_dependencies(calvk_examples example_${example})
endforeach()
target_link_libraries(example_denoise PRIVATE calvk_stb_image_write)

# It needs a cJSON for the same platform.
if(NOT CMAKE_CROSSCOMPILING AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_subdirectory(plain_vulkan)
endif()

if(NOT CALVK_BUILD_TESTS)
  return()
endif()

# Runs an example under the validation layer. Any error or warning from the library fails it.
function(test_example name example)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" SIZE OPTIONS)
  add_test(NAME example.${name} COMMAND example_${example} ${arg_SIZE})
  set_tests_properties(example.${name} PROPERTIES
    ENVIRONMENT "CALVK_VALIDATE=on;CALVK_CACHE=off;CALVK_LOG=warning;${arg_OPTIONS}"
    FAIL_REGULAR_EXPRESSION "calvk: error;VUID-")
endfunction()

foreach(example ${examples})
  test_example(${example} ${example})
endforeach()
test_example(multi_gpu.three multi_gpu SIZE 136 OPTIONS CALVK_DEVICES=0,0,0)
test_example(burst_write.narrow burst_write SIZE 3)
test_example(bitonic_sort.staged bitonic_sort SIZE 9 OPTIONS CALVK_STAGING=always)
test_example(matmul.exact matmul SIZE 72 OPTIONS CALVK_MATH=exact)
