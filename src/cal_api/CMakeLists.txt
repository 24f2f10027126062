include(library.cmake)
