calvk_add_test(options options.c LIBRARIES calvk_base)
target_compile_definitions(test_options PRIVATE
  MANUAL="${PROJECT_SOURCE_DIR}/docs/options.md" FRESH_MANUAL="${CMAKE_CURRENT_BINARY_DIR}/options.md")
