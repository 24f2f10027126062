# Toolchain for 64-bit Arm Linux. scripts/install-packages linux-aarch64 unpacks its libraries.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build/packages/linux-aarch64)
set(root_libraries ${root}/usr/lib/aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH ${root})
set(CMAKE_EXE_LINKER_FLAGS_INIT -L${root_libraries})
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${root})
set(ENV{PKG_CONFIG_LIBDIR} ${root_libraries}/pkgconfig)

# qemu looks for every path under the root first.
set(CMAKE_CROSSCOMPILING_EMULATOR env CALVK_VALIDATE=off
  VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/lvp_icd.aarch64.json qemu-aarch64 -L ${root})
