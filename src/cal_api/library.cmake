# calvk_add_cal_library(rt|cl SOURCES...) builds libaticalrt or libaticalcl as the target of that
# name. Functions named as CAL names them are exported, and need no attribute.
function(calvk_add_cal_library suffix)
  set(target atical${suffix})
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  add_library(${target} SHARED ${ARGN})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET default LINK_DEPENDS ${exports})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  if(WIN32)
    calvk_finish_dll(${suffix})
  else()
    calvk_finish_shared_object(${suffix})
  endif()
endfunction()

function(calvk_finish_shared_object suffix)
  set(target atical${suffix})
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  # nodelete: drivers' threads and programs' exit handlers outlive dlclose.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic LINKER:--as-needed)
  # The loader takes a link for the file it points to, so both names are one instance.
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:${target}>
      $<TARGET_FILE_DIR:${target}>/libamdcal${suffix}.so)
endfunction()

function(calvk_finish_dll suffix)
  set(target atical${suffix})
  target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/base/windows/dll/main.c)
  target_link_options(${target} PRIVATE LINKER:--export-all-symbols LINKER:--kill-at)
  set_target_properties(${target} PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib
    OUTPUT_NAME ${target}${CALVK_DLL_SUFFIX}
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CALVK_SDK_LIBDIR})
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DDLLTOOL=${CMAKE_DLLTOOL} -DCC=${CMAKE_C_COMPILER}
      -DDLL=$<TARGET_FILE:${target}> -DIMPORTS=$<TARGET_LINKER_FILE:${target}>
      -P ${PROJECT_SOURCE_DIR}/cmake/dll_names.cmake)
endfunction()
