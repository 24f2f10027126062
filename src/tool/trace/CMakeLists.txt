add_library(calvk_summary STATIC summary.c)
target_link_libraries(calvk_summary PUBLIC calvk_base calvk_cjson)
