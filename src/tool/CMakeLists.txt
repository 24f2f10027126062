add_library(calvk_json STATIC json.c)
target_link_libraries(calvk_json PUBLIC calvk_base calvk_cjson)

# In each folder, command.c is the command line. The rest is a library, which tests link too.
add_subdirectory(bench)
add_subdirectory(compile)
add_subdirectory(port)
add_subdirectory(replay)
add_subdirectory(test)
add_subdirectory(trace)

file(GLOB sources CONFIGURE_DEPENDS *.c */command.c)
list(FILTER sources EXCLUDE REGEX /json.c$)
add_executable(calvk ${sources})
target_link_libraries(calvk PRIVATE calvk_base calvk_headers calvk_runtime calvk_invoke aticalcl
  calvk_bench calvk_json calvk_offline calvk_port calvk_replay calvk_kernel_test calvk_summary)
