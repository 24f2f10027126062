add_subdirectory(capture)
add_subdirectory(check)
