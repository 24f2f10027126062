file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(calvk ${sources})
target_link_libraries(calvk PRIVATE calvk_base calvk_headers calvk_runtime calvk_capture
  calvk_invoke aticalcl)
target_link_libraries(calvk PRIVATE calvk_kernel_test calvk_offline)
target_link_libraries(calvk PRIVATE calvk_bench)
