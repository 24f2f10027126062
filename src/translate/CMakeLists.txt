file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(calvk_translate STATIC ${sources})
target_link_libraries(calvk_translate PUBLIC calvk_base PRIVATE calvk_spirv_headers)
