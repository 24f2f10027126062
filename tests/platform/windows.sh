#!/bin/bash
# Tests the Windows zip as a user unpacks it.
# Usage: windows.sh SOURCE BUILD SUFFIX, with CC, OBJDUMP and CMAKE set as in the build.
source=$1 build=$2 suffix=$3
# shellcheck source=tests/tool/checks.bash
. "$source/tests/tool/checks.bash"
export CALVK_CACHE=off

"${CMAKE%cmake}cpack" --config "$build/CPackConfig.cmake" -B . >/dev/null
"$CMAKE" -E tar xf calvk-*.zip
rm -r calvk-*.zip _CPack_Packages
mv calvk-* 'un zipped'
root="$scratch/un zipped"

imports() {
    "$OBJDUMP" -p "$1" | sed -n 's/.*DLL Name: //p' | sort | xargs
}
stray_exports() {
    "$OBJDUMP" -p "$1" | sed -n '/^\[Ordinal\/Name Pointer\]/,/^$/s/.*[0-9]\] //p' |
        grep -vE '^cal(cl)?[A-Z][A-Za-z0-9]*$'
}
for library in rt cl; do
    expect 0 'KERNEL32.dll msvcrt.dll' imports "$root/bin/atical$library$suffix.dll"
    expect 1 '' stray_exports "$root/bin/atical$library$suffix.dll"
done

# Installing is copying two files beside the program.
mkdir program
"$CC" "$root/doc/examples/hello.c" -I"$root/include" -o program/hello.exe \
    "$root"/lib/*/atical{rt,cl}"$suffix.lib"
cp "$root"/bin/atical{rt,cl}"$suffix.dll" program
expect 0 '*passed: *' wine program/hello.exe

"$CC" "$source/tests/platform/arguments.c" -I"$root/include" -o arguments.exe \
    "$root"/lib/*/"amdcalcl$suffix.lib"
expect 0 "*amdcalcl$suffix.dll*" imports arguments.exe
run=(wine "$root/bin/calvk.exe" run)
# shellcheck disable=SC1003 # the backslashes are meant
expect 6 'No Error:<a b><><"><c:\\d\\><\\"><%PATH%>' \
    "${run[@]}" arguments.exe 'a b' '' '"' 'c:\d\' '\"' '%PATH%'
expect 127 '*cannot run absent.exe*' "${run[@]}" absent.exe
