cmake_minimum_required(VERSION 3.24)
project(calvk VERSION 0.1.0 DESCRIPTION "AMD's CAL GPU API over Vulkan" LANGUAGES C CXX)

option(CALVK_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CALVK_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Contraction would change the roundings that the interpreter and the tests rely on.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wvla -Werror
  -ffp-contract=off "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")

option(CALVK_FUZZ "Instrument everything for libFuzzer, with sanitizers; needs clang" OFF)
if(CALVK_FUZZ)
  add_compile_options(-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

add_library(calvk_headers INTERFACE)
target_include_directories(calvk_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

add_subdirectory(third_party)
add_subdirectory(src/base)
add_subdirectory(src/translate)
add_subdirectory(src/interpret)
add_subdirectory(src/runtime)
add_subdirectory(src/cal_api)
add_subdirectory(src/kernel_test)
add_subdirectory(src/tool)

if(CALVK_BUILD_TESTS)
  enable_testing()
endif()
if(CALVK_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CALVK_BUILD_TESTS)
  add_subdirectory(tests)
endif()
