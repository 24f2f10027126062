include(library.cmake)

calvk_add_cal_library(cl compiler.c compiler_image.c compiler_object.c)
target_link_libraries(aticalcl PRIVATE calvk_observe_compiler calvk_translate)

calvk_add_cal_library(rt append.c context.c copy.c counter.c device.c entry.c
  event.c extension.c handles.c identity.c launch.c library.c module.c operands.c resource.c
  sampler.c)
target_link_libraries(aticalrt PRIVATE calvk_calls calvk_observe calvk_runtime)
