#!/bin/bash
# Tests the command line, calvk run, calvk env and completion. Usage: run.sh SOURCE BUILD
# shellcheck disable=SC2016 # single quotes hold scripts for other shells
source=$1 build=$(realpath "$2")
# shellcheck source=tests/tool/checks.bash
. "$source/tests/tool/checks.bash"
calvk=$build/bin/calvk
unset LD_LIBRARY_PATH "${!CALVK_@}"

expect 0 'calvk [0-9]*.*.*' "$calvk" --version
expect 2 'Usage: calvk COMMAND*' "$calvk"
expect 2 "*no command 'rnu'*" "$calvk" rnu
expect 1 '*cannot write*' sh -c '"$0" --help >/dev/full' "$calvk"
mapfile -t commands < <(sed -n 's/^COMMAND(\([a-z]*\),.*/\1/p' "$source/src/tool/commands.def")
for command in "${commands[@]}"; do
    expect 0 "*  $command  *" "$calvk" --help
    expect 0 "Usage: calvk $command*" "$calvk" "$command" --help
done

# The program's status, signal, arguments and input pass through untouched.
expect 42 '' "$calvk" run -- sh -c 'exit 42'
expect 143 '*' sh -c '"$0" run sh -c "kill \$\$"; exit $?' "$calvk"
expect 0 '<a b><><--log=api><$HOME>' "$calvk" run printf '<%s>' 'a b' '' --log=api '$HOME'
expect 0 'typed' "$calvk" run cat <<<typed

expect 2 '*name a program*' "$calvk" run --log=api --
expect 127 '*cannot run ./absent: No such file*' "$calvk" run ./absent
echo '#!/absent/interpreter' >script
expect 126 '*cannot run ./script: Permission denied' "$calvk" run ./script
chmod +x script
expect 127 '*interpreter is missing*' "$calvk" run ./script

# Flags set variables, and outrank those already set.
expect 0 $'rv770\n2.3\non\na b' env CALVK_TARGET=cayman CALVK_VALIDATE=off "$calvk" run \
    --target rv770 --func-info=2.3 --validate --dump='a b' \
    printenv CALVK_TARGET CALVK_FUNC_INFO CALVK_VALIDATE CALVK_DUMP
expect 0 'exact' env CALVK_MATH=exact "$calvk" run printenv CALVK_MATH
expect 2 '*CALVK_TARGET=tahiti*cypress*' "$calvk" run --target=tahiti touch started
expect 2 '*CALVK_SIMDS=0*' "$calvk" run --simds=0 touch started
expect 2 '*--tagret*' "$calvk" run --tagret=rv770 touch started
expect 1 '' test -e started
while read -r variable; do
    expect 0 "*Set $variable"$'\n*' "$calvk" run --help
done < <(grep -o '"CALVK_[A-Z_]*"' "$source/src/base/options.def" | tr -d '"')

# Our libraries come first, and no empty entry puts the current folder on the path.
path=$(LD_LIBRARY_PATH='' "$calvk" run printenv LD_LIBRARY_PATH)
libraries=${path%%:*}
expect 1 '' grep -E '(^|:)(:|$)' <<<"$path"
for name in atical{rt,cl} amdcal{rt,cl}; do
    expect 0 '' test "$libraries/lib$name.so" -ef "$build/lib/libatical${name: -2}.so"
done
expect 0 "$path:/other" env LD_LIBRARY_PATH=/other "$calvk" run printenv LD_LIBRARY_PATH
ln -s "$calvk" linked
expect 0 "$path" ./linked run printenv LD_LIBRARY_PATH

# A folder's name stays text on its way through the shell.
odd="$scratch/it's \$(touch started) \"odd\""
mkdir -p "$odd/bin"
cp "$calvk" "$odd/bin"
expect 1 '*libaticalrt.so is missing*' env LD_LIBRARY_PATH="$build/lib" "$odd/bin/calvk" run true
ln -s "$build/lib" "$odd/lib"
for variable in ATISTREAMSDKROOT AMDAPPSDKROOT CALROOT; do
    expect 0 "$odd" sh -c 'eval "$("$0" env)"; printenv "$1"' "$odd/bin/calvk" "$variable"
done
expect 1 '' test -e started
expect 0 "$libraries:/a b" env LD_LIBRARY_PATH='/a b' \
    sh -c 'eval "$("$0" env)"; printenv LD_LIBRARY_PATH' "$calvk"
mv "$odd" with:colon
expect 1 '*no colon*' env LD_LIBRARY_PATH="$build/lib" with:colon/bin/calvk run true

# A 32-bit program needs libraries of its own, which then join the path.
if [[ $libraries != */x86 ]]; then
    printf '\177ELF\001%32s' '' >narrow
    chmod +x narrow
    mkdir -p both/bin both/lib/x86
    cp "$calvk" both/bin
    cp -L "$libraries"/libatical* both/lib
    ln -s . "both/lib/${libraries##*/}"
    expect 126 '*32-bit program, and */lib/x86/libaticalrt.so is missing*' both/bin/calvk run ./narrow
    expect 126 '*32-bit program*' env PATH="/absent:$scratch" both/bin/calvk run narrow
    touch both/lib/x86/libatical{rt,cl}.so
    expect 0 "*/lib/${libraries##*/}:*/lib/x86" both/bin/calvk run printenv LD_LIBRARY_PATH
fi

# shellcheck source=packaging/completion.bash
. "$source/packaging/completion.bash"
completions() {
    COMP_WORDS=("$calvk" "$@") COMP_CWORD=$#
    _calvk "$calvk"
    echo "${COMPREPLY[*]}"
}
expect 0 'run' completions ru
expect 0 '--func-info' completions run --fu
expect 0 'fast exact native' completions run --math =
expect 0 'rv670 rv770' completions run --target = rv
expect 0 '' completions run -- program --fu
