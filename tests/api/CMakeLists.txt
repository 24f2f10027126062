add_library(calvk_api_rig STATIC rig.c)
target_include_directories(calvk_api_rig PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(calvk_api_rig PUBLIC aticalrt aticalcl PkgConfig::cmocka Threads::Threads)

function(add_api_test name)
  calvk_add_test(api_${name} ${name}.c ${ARGN})
  set_tests_properties(api_${name} PROPERTIES ENVIRONMENT CALVK_VALIDATE=on
    FAIL_REGULAR_EXPRESSION "VUID-;SYNC-HAZARD")
endfunction()

foreach(name devices errors extensions launches patching queues resources)
  add_api_test(${name} LIBRARIES calvk_api_rig)
endforeach()

if(WIN32)
  return()
endif()
add_api_test(exits LIBRARIES calvk_api_rig)
# These programs free nothing, on purpose.
set_property(TEST api_exits APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
find_program(LOCALEDEF localedef REQUIRED)
add_custom_command(OUTPUT dotless_i/LC_CTYPE COMMAND ${LOCALEDEF} -i tr_TR -f ISO-8859-9 ./dotless_i)
add_api_test(host dotless_i/LC_CTYPE LIBRARIES calvk_api_rig m)
target_compile_definitions(test_api_host PRIVATE _GNU_SOURCE
  LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_api_test(leaks usage.c LIBRARIES calvk_api_rig)
add_api_test(loading usage.c LIBRARIES calvk_headers ${CMAKE_DL_LIBS})
add_dependencies(test_api_loading aticalrt aticalcl)
target_compile_definitions(test_api_loading PRIVATE _GNU_SOURCE
  LIBRARY_FOLDER="$<TARGET_FILE_DIR:aticalrt>")
add_test(NAME api_exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh ${PROJECT_SOURCE_DIR}
  $<TARGET_FILE_DIR:aticalrt>)
