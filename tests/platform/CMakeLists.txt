calvk_add_test(loading loading.c LIBRARIES calvk_headers ${CMAKE_DL_LIBS})
target_compile_definitions(test_loading PRIVATE
  LIBRARY_FOLDER="$<TARGET_FILE_DIR:aticalcl>" DLL_SUFFIX="${CALVK_DLL_SUFFIX}")
add_dependencies(test_loading aticalrt aticalcl)

if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  calvk_add_test(address_space address_space.c LIBRARIES aticalrt)
endif()

if(WIN32 AND CALVK_INSTALL)
  add_test(NAME windows COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/windows.sh
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} "${CALVK_DLL_SUFFIX}")
  set_tests_properties(windows PROPERTIES
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};OBJDUMP=${CMAKE_OBJDUMP};CMAKE=${CMAKE_COMMAND}")
endif()
