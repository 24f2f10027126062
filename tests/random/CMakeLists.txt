# A campaign forks, so that it outlives a driver that crashes.
if(WIN32)
  return()
endif()

add_library(calvk_random STATIC arithmetic.c campaign.c filters.c flow.c idioms.c judge.c kernel.c
  kind.c lines.c loops.c memory.c pattern.c resources.c shrink.c state.c sweeps.c values.c)
target_link_libraries(calvk_random PUBLIC calvk_check calvk_kernel_test)

add_executable(test_random main.c)
target_link_libraries(test_random PRIVATE calvk_random)
set_target_properties(test_random PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# Nearly all the time goes to lavapipe's compiler, which these settings halve.
set(quickly GALLIVM_PERF=nopt MESA_SHADER_CACHE_DISABLE=true LP_NUM_THREADS=1)
add_test(NAME random COMMAND test_random 0 400)
add_test(NAME random_idioms COMMAND test_random 2100000000 60)
set_tests_properties(random random_idioms PROPERTIES ENVIRONMENT "${quickly}")
add_test(NAME random_gpu_tuning COMMAND test_random 400 400)
add_test(NAME random_filters COMMAND test_random 2000000000 50)
set_tests_properties(random_gpu_tuning random_filters PROPERTIES
  ENVIRONMENT "${quickly};LP_NATIVE_VECTOR_WIDTH=128;CALVK_TUNING=gpu")
add_test(NAME random_file COMMAND test_random --file=${CMAKE_CURRENT_SOURCE_DIR}/long.test 0 1)
set(seed 2000)
foreach(vendor amd intel)
  add_test(NAME random_${vendor}_tuning COMMAND test_random ${seed} 80)
  set_tests_properties(random_${vendor}_tuning PROPERTIES
    ENVIRONMENT "${quickly};CALVK_TUNING=${vendor}")
  math(EXPR seed "${seed} + 1000")
endforeach()

calvk_add_test(random_sensitivity sensitivity.c LIBRARIES calvk_random)
