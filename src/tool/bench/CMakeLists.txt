add_subdirectory(cuda)

# Each baseline becomes two arrays of SPIR-V, and a line of baselines.def.
file(GLOB baselines CONFIGURE_DEPENDS glsl/*.comp)
file(GLOB included CONFIGURE_DEPENDS glsl/*.glsl)
set(compile ${GLSLANG} --quiet --target-env vulkan1.2)
foreach(source ${baselines})
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${name}_bindings.h ${name}_addresses.h
    COMMAND ${compile} --vn ${name}_bindings -o ${name}_bindings.h ${source}
    COMMAND ${compile} --vn ${name}_addresses -o ${name}_addresses.h -DBY_ADDRESS ${source}
    DEPENDS ${source} ${included} VERBATIM)
  list(APPEND arrays ${name}_bindings.h ${name}_addresses.h)
  string(APPEND includes "#include \"${name}_bindings.h\"\n#include \"${name}_addresses.h\"\n")
  string(APPEND rows "BASELINE(${name})\n")
endforeach()
file(CONFIGURE OUTPUT baselines.h CONTENT "${includes}")
file(CONFIGURE OUTPUT baselines.def CONTENT "${rows}")

file(GLOB sources CONFIGURE_DEPENDS *.c workloads/*.c)
list(FILTER sources EXCLUDE REGEX /command.c$)
add_library(calvk_bench STATIC ${sources} ${arrays})
target_include_directories(calvk_bench SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(calvk_bench PRIVATE calvk_base calvk_json calvk_offline calvk_volk aticalcl
  aticalrt calvk_invoke calvk_kernel_test calvk_replay calvk_runtime calvk_work)
