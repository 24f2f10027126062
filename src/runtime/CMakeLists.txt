set(probe ${PROJECT_SOURCE_DIR}/shaders/runtime/probe.comp)
foreach(bits 32 64)
  add_custom_command(OUTPUT probe_${bits}.h DEPENDS ${probe}
    COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 -DBITS=${bits} --vn probe_${bits}
      -o probe_${bits}.h ${probe})
endforeach()

# The disk cache trusts only what the same translator wrote.
file(GLOB_RECURSE translator CONFIGURE_DEPENDS ../translate/*.[ch] ../translate/*.def ../base/*.h)
list(APPEND translator ${CMAKE_CURRENT_SOURCE_DIR}/pipeline.c)
add_custom_command(OUTPUT build_identity.h DEPENDS ${translator} identity.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} "-Dfiles=${translator}" -P ${CMAKE_CURRENT_SOURCE_DIR}/identity.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(calvk_runtime STATIC ${sources} probe_32.h probe_64.h build_identity.h)
target_include_directories(calvk_runtime SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(calvk_runtime PUBLIC calvk_translate PRIVATE calvk_volk)
