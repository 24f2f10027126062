calvk_add_test(replay replay.c LIBRARIES calvk_replay calvk_invoke calvk_api_rig)
target_compile_definitions(test_replay PRIVATE
  FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
set_tests_properties(replay PROPERTIES ENVIRONMENT CALVK_VALIDATE=on)
calvk_add_test(work work.c LIBRARIES calvk_work calvk_api_rig)

add_executable(test_slices slices.c)
target_link_libraries(test_slices PRIVATE calvk_work calvk_kernel_test)
set_target_properties(test_slices PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(sliced buffers fast_forms flow lds operands private recursion sampling threads)
list(TRANSFORM sliced REPLACE ".+" "${PROJECT_SOURCE_DIR}/tests/kernels/\\0.test")
add_test(NAME slices COMMAND test_slices ${sliced})

if(WIN32)
  return()
endif()
add_executable(recording_subject subject.c)
target_link_libraries(recording_subject PRIVATE calvk_api_rig)
set_target_properties(recording_subject PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME recording COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tools.sh ${PROJECT_SOURCE_DIR}
  ${PROJECT_BINARY_DIR} $<TARGET_FILE:recording_subject>)
add_test(NAME profile COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/profile.sh ${PROJECT_SOURCE_DIR}
  ${PROJECT_BINARY_DIR} $<TARGET_FILE:recording_subject>)
