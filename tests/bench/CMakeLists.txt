calvk_add_test(bench_checks checks.c LIBRARIES calvk_bench calvk_base calvk_cjson)

if(NOT WIN32)
  add_test(NAME bench COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_SOURCE_DIR}
    $<TARGET_FILE:calvk> ${CMAKE_COMMAND})
endif()
