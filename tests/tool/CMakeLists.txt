if(WIN32)
  return()
endif()
add_test(NAME tool
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
