# calvk_add_cal_library(rt|cl SOURCES...) builds libaticalrt or libaticalcl as the target of that
# name. Functions named as CAL names them are exported, and need no attribute.
function(calvk_add_cal_library suffix)
  set(target atical${suffix})
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  add_library(${target} SHARED ${ARGN})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET default LINK_DEPENDS ${exports})
  # nodelete: drivers' threads and programs' exit handlers outlive dlclose.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete
    LINKER:-Bsymbolic LINKER:--as-needed)
  # The loader takes a link for the file it points to, so both names are one instance.
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:${target}>
      $<TARGET_FILE_DIR:${target}>/libamdcal${suffix}.so)
endfunction()
