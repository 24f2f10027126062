# The layout that users see, both in the build folder and under an installation's prefix.
# Every path from one part to another is relative, so either can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(libraries aticalrt aticalcl)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)

# AMD's SDK kept its libraries in a folder named for the processor.
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  set(sdk_libdir lib/x86)
else()
  set(sdk_libdir lib/${CMAKE_SYSTEM_PROCESSOR})
endif()
target_compile_definitions(calvk PRIVATE CALVK_SDK_LIBDIR="${sdk_libdir}")
if(NOT TARGET aticalrt)
  return()
endif()
add_dependencies(calvk ${libraries})

# Fills `folder` with links, under both old and new names, to the libraries at `relative_path`.
function(link_libraries_into folder relative_path)
  file(MAKE_DIRECTORY ${folder})
  foreach(suffix rt cl)
    foreach(name atical amdcal)
      file(CREATE_LINK ${relative_path}/libatical${suffix}.so ${folder}/lib${name}${suffix}.so
        SYMBOLIC)
    endforeach()
  endforeach()
endfunction()

link_libraries_into(${PROJECT_BINARY_DIR}/${sdk_libdir} ..)
foreach(header ${headers})
  cmake_path(GET header FILENAME name)
  configure_file(${header} ${PROJECT_BINARY_DIR}/include/${name} COPYONLY)
  configure_file(${header} ${PROJECT_BINARY_DIR}/include/CAL/${name} COPYONLY)
endforeach()

foreach(library ${libraries})
  add_library(calvk::${library} ALIAS ${library})
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
endforeach()
add_executable(calvk::calvk ALIAS calvk)

if(NOT CALVK_INSTALL)
  return()
endif()

# bin/ and include/ are fixed, as they were in the SDK. The libraries go where the system likes.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
  OUTPUT_VARIABLE libdir)
# One search path serves both places. CMake would pad another with the current folder.
set_target_properties(calvk PROPERTIES
  INSTALL_RPATH "$ORIGIN/../${libdir};$ORIGIN/../lib" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS calvk ${libraries} EXPORT calvk RUNTIME DESTINATION bin LIBRARY DESTINATION ${libdir})
install(FILES ${PROJECT_BINARY_DIR}/lib/libamdcalrt.so ${PROJECT_BINARY_DIR}/lib/libamdcalcl.so
  DESTINATION ${libdir})
install(FILES ${headers} DESTINATION include)
install(FILES ${headers} DESTINATION include/CAL)
if(NOT libdir STREQUAL sdk_libdir)
  cmake_path(RELATIVE_PATH libdir BASE_DIRECTORY ${sdk_libdir} OUTPUT_VARIABLE sdk_to_libdir)
  link_libraries_into(${CMAKE_CURRENT_BINARY_DIR}/links ${sdk_to_libdir})
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/links/ DESTINATION ${sdk_libdir})
endif()

install(EXPORT calvk NAMESPACE calvk:: FILE calvkConfig.cmake DESTINATION ${libdir}/cmake/calvk)
write_basic_package_version_file(calvkConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/calvkConfigVersion.cmake
  DESTINATION ${libdir}/cmake/calvk)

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
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${docdir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${docdir})
install(FILES ${PROJECT_SOURCE_DIR}/examples/hello.c DESTINATION ${docdir}/examples)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_VENDOR "The calvk contributors")
  set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
  set(CPACK_PACKAGE_DESCRIPTION
    "Programs written for libaticalrt and libaticalcl run unchanged on any Vulkan GPU.")
  set(CPACK_PACKAGE_FILE_NAME calvk-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The Vulkan loader is opened at run time, so no scan of the binaries finds it.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd")
  include(CPack)
endif()
