add_library(calvk_replay STATIC contents.c launches.c objects.c replay.c)
target_link_libraries(calvk_replay PUBLIC calvk_calls calvk_capture_file calvk_translate calvk_work)

add_library(calvk_invoke STATIC invoke.c)
target_link_libraries(calvk_invoke PUBLIC calvk_calls aticalrt)
