calvk_add_test(compiler compiler.c LIBRARIES aticalcl ${CMAKE_DL_LIBS})
target_compile_definitions(test_compiler PRIVATE _GNU_SOURCE
  LIBRARY_FOLDER="$<TARGET_FILE_DIR:aticalcl>" DUMP_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/dump")
