calvk_add_test(compiler compiler.c LIBRARIES aticalcl)
target_compile_definitions(test_compiler PRIVATE _GNU_SOURCE
  DUMP_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/dump")
