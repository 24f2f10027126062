# Assertions for the shell tests, and a scratch folder that is removed afterwards.
# shellcheck shell=bash
set -euo pipefail

scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect STATUS PATTERN COMMAND...: the command exits so, and all its output matches the glob.
expect() {
    local wanted=$1 pattern=$2 status=0 output
    shift 2
    output=$("$@" 2>&1) || status=$?
    # shellcheck disable=SC2053
    if [[ $status != "$wanted" || $output != $pattern ]]; then
        printf 'line %s: %s\nwanted status %s and: %s\ngot status %s and: %s\n' \
            "${BASH_LINENO[0]}" "$*" "$wanted" "$pattern" "$status" "$output" >&2
        exit 1
    fi
}
