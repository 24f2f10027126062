# Fills `folder` with links, under both old and new names, to the libraries at `relative_path`.
function(link_libraries_into folder relative_path)
  file(MAKE_DIRECTORY ${folder})
  foreach(suffix rt cl)
    foreach(name atical amdcal)
      file(CREATE_LINK ${relative_path}/libatical${suffix}.so ${folder}/lib${name}${suffix}.so
        SYMBOLIC)
    endforeach()
  endforeach()
  file(CREATE_LINK ${relative_path}/libaticalrt.so ${folder}/libaticaldd.so SYMBOLIC)
endfunction()

link_libraries_into(${PROJECT_BINARY_DIR}/${CALVK_SDK_LIBDIR} ..)
# AMD's libaticaldd was the back end of the other two. Some makefiles link it, but nothing calls it.
file(CREATE_LINK libaticalrt.so ${PROJECT_BINARY_DIR}/lib/libaticaldd.so SYMBOLIC)
# With this copy, the build folder also runs on a machine that has only a Vulkan driver.
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  find_library(CALVK_CJSON_LIBRARY libcjson.so.1 REQUIRED)
  configure_file(${CALVK_CJSON_LIBRARY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcjson.so.1 COPYONLY)
endif()
if(NOT CALVK_INSTALL)
  return()
endif()

# The libraries go where the system likes, and the SDK's folder links to them.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
  OUTPUT_VARIABLE libdir)
install(TARGETS ${libraries} EXPORT calvk DESTINATION ${libdir} COMPONENT libraries)
install(FILES ${PROJECT_BINARY_DIR}/lib/libamdcalrt.so ${PROJECT_BINARY_DIR}/lib/libamdcalcl.so
  ${PROJECT_BINARY_DIR}/lib/libaticaldd.so
  DESTINATION ${libdir} COMPONENT libraries)
if(NOT libdir STREQUAL CALVK_SDK_LIBDIR)
  cmake_path(RELATIVE_PATH libdir BASE_DIRECTORY ${CALVK_SDK_LIBDIR} OUTPUT_VARIABLE sdk_to_libdir)
  link_libraries_into(${CMAKE_CURRENT_BINARY_DIR}/links ${sdk_to_libdir})
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/links/ DESTINATION ${CALVK_SDK_LIBDIR}
    COMPONENT libraries)
endif()
# One search path serves the build folder and a prefix. CMake would pad another with the current
# folder.
set_target_properties(calvk PROPERTIES
  INSTALL_RPATH "$ORIGIN/../${libdir};$ORIGIN/../lib" BUILD_WITH_INSTALL_RPATH ON)

string(REGEX REPLACE "[^/]+" ".." pkgconfig_to_prefix ${libdir}/pkgconfig)
configure_file(calvk.pc.in calvk.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/calvk.pc DESTINATION ${libdir}/pkgconfig)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT calvk.1 DEPENDS calvk manual.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DTOOL=$<TARGET_FILE:calvk> -DOUTPUT=calvk.1
      -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake)
  add_custom_target(calvk_manual ALL DEPENDS calvk.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/calvk.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES completion.bash RENAME calvk
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
set(docdir ${CMAKE_INSTALL_DATADIR}/doc/calvk)

set(CPACK_GENERATOR TGZ)
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The Vulkan loader is opened at run time, so no scan of the binaries finds it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd")
