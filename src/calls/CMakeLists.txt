add_library(calvk_calls STATIC calls.c describe.c)
target_link_libraries(calvk_calls PUBLIC calvk_base calvk_headers PRIVATE calvk_translate)
