file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(calvk_interpret STATIC ${sources})
target_link_libraries(calvk_interpret PUBLIC calvk_translate)
