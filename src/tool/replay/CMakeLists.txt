add_library(calvk_replay STATIC replay.c)
target_link_libraries(calvk_replay PUBLIC calvk_capture)
