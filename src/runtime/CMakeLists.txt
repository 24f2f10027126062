# Compiles shaders/runtime/SOURCE into NAME.h, as an array of that name.
function(add_runtime_shader name source)
  set(path ${PROJECT_SOURCE_DIR}/shaders/runtime/${source})
  add_custom_command(OUTPUT ${name}.h DEPENDS ${path}
    COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 ${ARGN} --vn ${name} -o ${name}.h ${path})
endfunction()

add_runtime_shader(copy_128 copy.comp -DTHREADS=128)
add_runtime_shader(copy_256 copy.comp -DTHREADS=256)

# The disk cache trusts only what the same translator wrote.
file(GLOB_RECURSE translator CONFIGURE_DEPENDS ../translate/*.[ch] ../translate/*.def ../base/*.h)
list(APPEND translator ${CMAKE_CURRENT_SOURCE_DIR}/pipeline.c
  ${CMAKE_CURRENT_SOURCE_DIR}/cache_entry.c ${CMAKE_CURRENT_SOURCE_DIR}/known_answers.c)
add_custom_command(OUTPUT build_identity.h DEPENDS ${translator} identity.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} "-Dfiles=${translator}" -P ${CMAKE_CURRENT_SOURCE_DIR}/identity.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(calvk_runtime STATIC ${sources} copy_128.h copy_256.h build_identity.h)
target_include_directories(calvk_runtime SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(calvk_runtime PUBLIC calvk_translate PRIVATE calvk_volk)
