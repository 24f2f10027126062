file(GLOB files CONFIGURE_DEPENDS *.test)

calvk_add_test(kernel_runner runner.c LIBRARIES calvk_kernel_test)
calvk_add_test(kernel_coverage coverage.c LIBRARIES calvk_kernel_test)
list(JOIN files "\",\"" quoted)
target_compile_definitions(test_kernel_coverage PRIVATE "TEST_FILES=\"${quoted}\"")

add_test(NAME kernels_interpreter COMMAND calvk test --backend=interpreter ${files})

# add_vulkan_test(NAME ARGUMENTS [VARIABLE=VALUE...]) runs calvk test under the validation layer.
function(add_vulkan_test name arguments)
  add_test(NAME kernels_${name} COMMAND calvk test --backend=vulkan ${arguments})
  set_tests_properties(kernels_${name} PROPERTIES
    ENVIRONMENT "CALVK_VALIDATE=on;CALVK_CACHE=off;${ARGN}")
endfunction()

foreach(file ${files})
  cmake_path(GET file STEM name)
  add_vulkan_test(${name} ${file})
endforeach()

# These repeat the suite, so they spare lavapipe its last optimisations. Its cache would serve code
# for one size of subgroup to another.
set(quickly GALLIVM_PERF=nopt MESA_SHADER_CACHE_DISABLE=true)
foreach(rewrite loop all)
  add_vulkan_test(rewritten_${rewrite} "--math=fast;--rewrite=${rewrite};${files}" ${quickly})
endforeach()

# lavapipe has 32 bits of its vectors for each thread of a subgroup, and usually 8 threads.
set(group_files ${files})
list(FILTER group_files INCLUDE REGEX "/(atomics|flow|lds|lock_step|threads)\\.test$")
foreach(threads 4 16 32 64)
  math(EXPR bits "32 * ${threads}")
  add_vulkan_test(subgroups_of_${threads} "--math=fast;${group_files}" ${quickly}
    LP_NATIVE_VECTOR_WIDTH=${bits})
endforeach()

# The forms that GPUs get and lavapipe otherwise would not, such as reaching memory by address.
set(memory_files ${files})
list(FILTER memory_files INCLUDE REGEX
  "/(atomics|buffers|fast_forms|filters|formats|long_loops|products|ranges|tiling)\\.test$")
add_vulkan_test(as_on_gpu "--math=fast;${memory_files}" CALVK_TUNING=gpu)

# Of those forms, only the trading of stores knows of subgroups.
foreach(threads 4 64)
  math(EXPR bits "32 * ${threads}")
  add_vulkan_test(bursts_in_subgroups_of_${threads}
    "--math=fast;--name=burst;${CMAKE_CURRENT_SOURCE_DIR}/fast_forms.test" ${quickly} CALVK_TUNING=gpu
    LP_NATIVE_VECTOR_WIDTH=${bits})
endforeach()

set(tuned_files ${files})
list(FILTER tuned_files INCLUDE REGEX "/(fast_forms|floats|flow|integers|products|quirks)\\.test$")
foreach(vendor amd intel)
  add_vulkan_test(as_on_${vendor} "--math=fast;${tuned_files}" ${quickly} CALVK_TUNING=${vendor})
endforeach()

if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME kernels_without_workarounds
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/without_workarounds.sh $<TARGET_FILE:calvk>)
  set_tests_properties(kernels_without_workarounds PROPERTIES SKIP_RETURN_CODE 77)
endif()
