file(GLOB paths CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/kernels/*.test)
list(JOIN paths "\",\n\"" lines)
file(CONFIGURE OUTPUT kernel_paths.def CONTENT "\"${lines}\"\n")

add_library(calvk_offline_support STATIC kernel_files.c token_writer.c elf_writer.c)
target_include_directories(calvk_offline_support
  PUBLIC . ../translate PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(calvk_offline_support PUBLIC calvk_kernel_test calvk_offline)

set(libraries calvk_offline_support calvk_il_support)
if(TARGET aticalrt)
  calvk_add_test(amd_images amd_images.c LIBRARIES ${libraries} aticalcl aticalrt)
endif()
if(NOT WIN32) # MinGW's sine cannot judge large arguments
  calvk_add_test(late_instructions late_instructions.c LIBRARIES ${libraries} m)
endif()
calvk_add_test(passes passes.c LIBRARIES ${libraries})
calvk_add_test(round_trip round_trip.c LIBRARIES ${libraries})
if(NOT WIN32)
  add_executable(translation_speed translation_speed.c)
  target_link_libraries(translation_speed PRIVATE calvk_offline calvk_il_support)
  target_include_directories(translation_speed PRIVATE ../translate)
endif()
if(CALVK_SPIRV_TOOLS)
  calvk_add_test(arithmetic arithmetic.c LIBRARIES ${libraries} calvk_spirv_headers)
  calvk_add_test(spirv spirv.c LIBRARIES ${libraries})
  add_test(NAME compile_command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile.sh ${PROJECT_SOURCE_DIR}
    $<TARGET_FILE:calvk>)
endif()
