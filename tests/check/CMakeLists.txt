calvk_add_test(check_findings findings.c LIBRARIES calvk_check calvk_kernel_test)
add_test(NAME check_scheduling
  COMMAND calvk test --backend=interpreter --math=exact ${CMAKE_CURRENT_SOURCE_DIR}/scheduling.test)
if(NOT WIN32)
  # It needs a driver that uses the host's memory in place.
  calvk_add_test(check_programs programs.c LIBRARIES calvk_api_rig)
  add_test(NAME check_run
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endif()
