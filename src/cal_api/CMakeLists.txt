include(library.cmake)

calvk_add_cal_library(cl compiler.c compiler_image.c compiler_object.c)
target_link_libraries(aticalcl PRIVATE calvk_translate)
