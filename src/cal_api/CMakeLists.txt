include(library.cmake)

add_library(calvk_calls STATIC calls.c ../observe/trace/timeline.c)
target_link_libraries(calvk_calls PUBLIC calvk_base calvk_headers)

calvk_add_cal_library(cl compiler.c compiler_image.c compiler_object.c)
target_link_libraries(aticalcl PRIVATE calvk_calls calvk_translate)

calvk_add_cal_library(rt append.c context.c copy.c counter.c describe.c device.c entry.c
  event.c extension.c handles.c identity.c launch.c library.c module.c operands.c resource.c
  sampler.c ../observe/capture/capture.c ../observe/trace/trace.c)
target_link_libraries(aticalrt PRIVATE calvk_calls calvk_capture calvk_check calvk_runtime)

add_library(calvk_invoke STATIC invoke.c)
target_link_libraries(calvk_invoke PUBLIC calvk_calls aticalrt)
