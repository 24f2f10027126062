if(NOT CALVK_INSTALL)
  return()
endif()

# The DLLs' names tell x86 from x64, so one prefix can hold both.
set(libdir ${CALVK_SDK_LIBDIR})
install(TARGETS ${libraries} EXPORT calvk
  RUNTIME DESTINATION bin COMPONENT libraries
  ARCHIVE DESTINATION ${libdir} COMPONENT libraries)
foreach(name amdcalrt${CALVK_DLL_SUFFIX} amdcalcl${CALVK_DLL_SUFFIX})
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/${name}.dll DESTINATION bin COMPONENT libraries)
  install(FILES ${PROJECT_BINARY_DIR}/${libdir}/${name}.lib DESTINATION ${libdir}
    COMPONENT libraries)
endforeach()
set(docdir doc)

set(CPACK_GENERATOR ZIP)
