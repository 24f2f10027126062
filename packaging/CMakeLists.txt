# The layout that users see, both in the build folder and under an installation's prefix.
# Every path from one part to another is relative, so either can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(libraries aticalrt aticalcl)
add_dependencies(calvk ${libraries})

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
foreach(header ${headers})
  cmake_path(GET header FILENAME name)
  configure_file(${header} ${PROJECT_BINARY_DIR}/include/${name} COPYONLY)
  configure_file(${header} ${PROJECT_BINARY_DIR}/include/CAL/${name} COPYONLY)
endforeach()

# What calvk test runs when it is given no file.
file(GLOB kernel_tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/kernels/*.test)
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/share/calvk/tests)
foreach(file ${kernel_tests})
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/calvk/tests/${name} COPYONLY)
endforeach()

foreach(library ${libraries})
  add_library(calvk::${library} ALIAS ${library})
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
endforeach()
add_executable(calvk::calvk ALIAS calvk)

# Each installs the libraries, as a component of that name, and sets `libdir` and `docdir`.
if(WIN32)
  include(windows.cmake)
else()
  include(linux.cmake)
endif()
if(NOT CALVK_INSTALL)
  return()
endif()

# bin/ and include/ are fixed, as they were in the SDK. The tool finds the tests from bin/.
install(TARGETS calvk EXPORT calvk DESTINATION bin)
install(FILES ${headers} DESTINATION include)
install(FILES ${headers} DESTINATION include/CAL)
install(FILES ${kernel_tests} DESTINATION share/calvk/tests)

# find_package does not look in the SDK's folders.
cmake_path(GET CALVK_SDK_LIBDIR FILENAME processor)
if(libdir STREQUAL CALVK_SDK_LIBDIR)
  set(package_dir lib/cmake/calvk-${processor})
else()
  set(package_dir ${libdir}/cmake/calvk)
endif()
install(EXPORT calvk NAMESPACE calvk:: FILE calvkConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(calvkConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/calvkConfigVersion.cmake DESTINATION ${package_dir})

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${docdir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${docdir})
install(FILES ${PROJECT_SOURCE_DIR}/examples/hello.c DESTINATION ${docdir}/examples)

if(PROJECT_IS_TOP_LEVEL)
  string(TOLOWER calvk-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${processor} CPACK_PACKAGE_FILE_NAME)
  set(CPACK_PACKAGE_VENDOR "The calvk contributors")
  set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
  set(CPACK_PACKAGE_DESCRIPTION
    "Programs written for libaticalrt and libaticalcl run unchanged on any Vulkan GPU.")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
