#!/bin/bash
# Each library exports exactly the functions that its headers declare, and the manual names them.
# Usage: exports.sh SOURCE LIBRARY_FOLDER
set -euo pipefail
cd "$1"

check() {
    local library=$1 count=$2 exported declared name
    shift 2
    exported=$(nm -D --defined-only --format=just-symbols "$library" | sort)
    declared=$(sed -n 's/^CALAPI .*CALAPIENTRY \(cal[A-Za-z0-9]*\)(.*/\1/p' "$@" | sort)
    diff <(echo "$declared") <(echo "$exported")
    test "$(wc -l <<<"$exported")" = "$count"
    for name in $exported; do
        grep -q "\`$name\`" docs/api.md || { echo "docs/api.md lacks $name" && exit 1; }
    done
}

check "$2/libaticalrt.so" 38 include/cal.h include/cal_ext.h
check "$2/libaticalcl.so" 13 include/calcl.h include/calcl_ext.h

sed -n 's/^EXTENDED(\([A-Za-z0-9]*\),.*/\1/p' src/calls/calls.def | while read -r name; do
    grep -q "\`$name\`" docs/api.md || { echo "docs/api.md lacks $name" && exit 1; }
done
