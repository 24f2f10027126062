file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX /command.c$)
add_library(calvk_kernel_test STATIC ${sources})
target_link_libraries(calvk_kernel_test PUBLIC calvk_interpret PRIVATE aticalcl aticalrt)
