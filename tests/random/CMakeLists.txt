add_library(calvk_random STATIC arithmetic.c flow.c judge.c kernel.c lines.c memory.c pattern.c
  resources.c shrink.c values.c)
target_link_libraries(calvk_random PUBLIC calvk_check calvk_kernel_test)

add_executable(test_random main.c)
target_link_libraries(test_random PRIVATE calvk_random)
set_target_properties(test_random PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

calvk_add_test(random_sensitivity sensitivity.c LIBRARIES calvk_random)
