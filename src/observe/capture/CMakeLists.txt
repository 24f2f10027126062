add_library(calvk_capture STATIC contents.c reader.c writer.c)
target_link_libraries(calvk_capture PUBLIC calvk_calls PRIVATE calvk_translate)
