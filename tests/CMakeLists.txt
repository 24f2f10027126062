if(WIN32)
  add_compile_options("SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/posix_on_windows.h")
endif()

# calvk_add_test(NAME SOURCES... [LIBRARIES ...]) builds and registers one cmocka program.
function(calvk_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE PkgConfig::cmocka ${arg_LIBRARIES})
  set_target_properties(test_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
