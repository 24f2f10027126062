file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(calvk ${sources})
target_link_libraries(calvk PRIVATE calvk_base calvk_headers)
target_link_libraries(calvk PRIVATE calvk_kernel_test calvk_offline)
