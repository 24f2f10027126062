add_library(calvk_il_support STATIC il_support.c)
target_link_libraries(calvk_il_support PUBLIC calvk_translate PkgConfig::cmocka)
foreach(name il_syntax il_program il_errors il_limits il_manual image)
  calvk_add_test(${name} ${name}.c LIBRARIES calvk_il_support)
endforeach()
target_compile_definitions(test_il_manual PRIVATE IL_MANUAL="${PROJECT_SOURCE_DIR}/docs/il.md")
target_compile_definitions(test_image PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
# The image test shows that this is what calvk writes.
add_test(NAME image_readelf
  COMMAND ${CMAKE_READELF} --all --wide ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/version-2.image)
set_tests_properties(image_readelf PROPERTIES PASS_REGULAR_EXPRESSION "16 uav1"
  FAIL_REGULAR_EXPRESSION "Warning;Error;bad section;corrupt")

# A locale with a decimal comma, such as a host program may set.
find_program(LOCALEDEF localedef REQUIRED)
add_custom_command(OUTPUT decimal_comma/LC_NUMERIC COMMAND ${LOCALEDEF} -i de_DE -f ISO-8859-1 ./decimal_comma)
target_sources(test_il_syntax PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/decimal_comma/LC_NUMERIC)
target_compile_definitions(test_il_syntax PRIVATE LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
calvk_add_test(emulate emulate.c LIBRARIES calvk_interpret)
