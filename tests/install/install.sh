#!/bin/bash
# Installs calvk, moves the installation, then builds and runs hello against it in each
# way. Usage: install.sh SOURCE BUILD, with CC, CFLAGS and CMAKE set as in the build.
source=$1 build=$2
# shellcheck source=tests/tool/checks.bash
. "$source/tests/tool/checks.bash"
unset LD_LIBRARY_PATH DESTDIR
export CALVK_CACHE=off
read -ra cc <<<"$CC $CFLAGS"

"$CMAKE" --install "$build" --prefix first >/dev/null
mv first moved
prefix=$scratch/moved
calvk=$prefix/bin/calvk
hello=$prefix/share/doc/calvk/examples/hello.c

expect 1 '' grep -rIlF -e "$source/" -e "$build/" -e "$scratch" "$prefix"
expect 0 '' find -L "$prefix" -type l
expect 0 '*.SS run*CALVK_DEVICES*' cat "$prefix/share/man/man1/calvk.1"
expect 0 '' test -s "$prefix/share/bash-completion/completions/calvk"
expect 0 '*bug report*Device: *Driver: *2 passed, 0 failed' "$calvk" test --name='nested ifs'

# pkg-config
PKG_CONFIG_PATH=$(find "$prefix" -name pkgconfig)
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs calvk)
"${cc[@]}" "$hello" "${flags[@]}" -o by_pkg_config
expect 0 '*passed: *' "$calvk" run ./by_pkg_config
expect 0 "*libaticalrt.so => $prefix/*" "$calvk" run ldd ./by_pkg_config

# A CMake package
"$CMAKE" -S "$source/tests/install/consumer" -B by_cmake -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
"$CMAKE" --build by_cmake >/dev/null
expect 0 '*passed: *' by_cmake/hello
expect 0 "*libaticalrt.so => $prefix/*" ldd by_cmake/hello

# AMD's SDK, with the libraries' older names
eval "$("$calvk" env)"
sed 's|<cal|<CAL/cal|' "$hello" >old.c
"${cc[@]}" old.c -I"$ATISTREAMSDKROOT/include" -L"$LD_LIBRARY_PATH" -lamdcalrt -lamdcalcl -o by_sdk
expect 0 '*passed: *' ./by_sdk
expect 0 "$prefix/lib/*" printenv LD_LIBRARY_PATH

# A makefile that expects CAL on the compiler's own paths
"${cc[@]}" "$hello" -laticalrt -laticalcl -laticaldd -o by_paths
expect 0 '*passed: *' ./by_paths
