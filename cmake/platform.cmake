# What differs between the systems and processors that calvk is built for.

# AMD's SDK kept its libraries in a folder named for the processor.
string(REGEX REPLACE "^i.86$" x86_64 processor ${CMAKE_SYSTEM_PROCESSOR})
set(CALVK_SDK_LIBDIR_64 lib/${processor})
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(CALVK_SDK_LIBDIR ${CALVK_SDK_LIBDIR_64})
  set(CALVK_DLL_SUFFIX 64)
else()
  set(CALVK_SDK_LIBDIR lib/x86)
  # The x87 would round twice, and MSVC's and old GCCs' programs align the stack to only 4 bytes.
  add_compile_options(-msse2 -mfpmath=sse -mstackrealign)
  # Short of registers, GCC suspects variables that nothing reads after a longjmp.
  add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-clobbered>)
  add_compile_definitions(_FILE_OFFSET_BITS=64)
endif()

if(WIN32)
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1 WIN32_LEAN_AND_MEAN)
  # MinGW's isnan() and its kin name a conversion to float that they never make.
  add_compile_options(-Wno-float-conversion)
  # MinGW's own libraries go inside, so that only the system's DLLs are needed.
  add_link_options(-static)
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    add_link_options(LINKER:--large-address-aware)
  endif()
endif()
