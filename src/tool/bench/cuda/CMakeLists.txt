# The CUDA side of calvk bench, as a plug-in that the tool loads if it is there. It holds PTX for
# the oldest GPUs of CUDA 13, which the driver compiles for the card at hand.
option(CALVK_BENCH_CUDA "Build the benchmark's CUDA plug-in if nvcc is found" ON)
find_program(NVCC nvcc PATHS /usr/local/cuda/bin)
if(NOT CALVK_BENCH_CUDA OR NOT NVCC OR CMAKE_CROSSCOMPILING OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8
    OR CALVK_FUZZ OR CMAKE_C_FLAGS MATCHES sanitize)
  return()
endif()

set(plugin ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcalvk_cuda.so)
add_custom_command(OUTPUT ${plugin}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
  COMMAND ${NVCC} -O2 -std=c++17 -arch=compute_75 -ftz=true -shared -Xcompiler=-fPIC,-Wall
    -I${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR}/side_cuda.cu -o ${plugin}
  DEPENDS side_cuda.cu common.cuh expert.cuh kernels.cuh same_algorithm.cuh ../job.h ../side.h
  VERBATIM)
add_custom_target(calvk_cuda ALL DEPENDS ${plugin})
