add_library(calvk_work STATIC slice.c work.c)
target_link_libraries(calvk_work PUBLIC calvk_interpret)
