file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(calvk_check STATIC ${sources})
target_link_libraries(calvk_check PUBLIC calvk_interpret calvk_runtime)
