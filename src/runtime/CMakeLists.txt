set(probe ${PROJECT_SOURCE_DIR}/shaders/runtime/probe.comp)
foreach(bits 32 64)
  add_custom_command(OUTPUT probe_${bits}.h DEPENDS ${probe}
    COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 -DBITS=${bits} --vn probe_${bits}
      -o probe_${bits}.h ${probe})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(calvk_runtime STATIC ${sources} probe_32.h probe_64.h)
target_include_directories(calvk_runtime SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(calvk_runtime PUBLIC calvk_translate PRIVATE calvk_volk)
