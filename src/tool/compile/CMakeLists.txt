file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX /command.c$)
add_library(calvk_offline STATIC ${sources})
target_link_libraries(calvk_offline PUBLIC calvk_translate calvk_spirv_tools
  PRIVATE calvk_json calvk_spirv_headers)
