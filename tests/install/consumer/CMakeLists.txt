# A user's project, which finds an installed calvk.
cmake_minimum_required(VERSION 3.16)
project(consumer C)

find_package(calvk 0.1 REQUIRED)
add_executable(hello ../../../examples/hello.c)
target_link_libraries(hello PRIVATE calvk::aticalrt calvk::aticalcl)
