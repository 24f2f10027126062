#!/bin/bash
# On a driver in which a quirk was seen, its test must fail once the workaround is off.
# The quirks that only slow a compiler down are measured by `calvk bench compile`.
# Usage: without_workarounds.sh CALVK
set -u
calvk=$1
cd "$(dirname "$0")" || exit
export CALVK_CACHE=off CALVK_LOG=off
driver=$("$calvk" info)
tried=0 status=0

# must_fail DRIVER QUIRK FILE TEST [VARIABLE=VALUE]
must_fail() {
    [[ $driver == *"$1"* ]] || return 0
    tried=$((tried + 1))
    local run=(env ${5:+"$5"} "$calvk" test --backend=vulkan --name="$4" "$3.test")
    if ! "${run[@]}" >/dev/null 2>&1; then
        echo "'$4' fails with the workaround for $2"
        status=1
    elif (CALVK_DISABLE=$2 "${run[@]}" && true) >/dev/null 2>&1; then
        echo "'$4' passes without the workaround for $2"
        status=1
    fi
}

lavapipe='llvmpipe Mesa 22.3' nvidia='NVIDIA 580'
must_fail "$lavapipe" cuts_loops limits 'a million iterations'
must_fail "$lavapipe" limits_nesting limits 'ninety ifs'
must_fail "$lavapipe" overwrites_loop_values quirks 'threads that leave early'
must_fail "$lavapipe" waits_at_fences quirks 'different numbers of fences'
must_fail "$lavapipe" waits_at_fences long_loops 'part of a group enters' CALVK_TUNING=gpu
must_fail "$lavapipe" miscounts_iterations quirks 'two exits'
must_fail "$lavapipe" trusts_abs quirks 'the least integer'
must_fail "$lavapipe" folds_zeros quirks 'zeros computed from constants'
must_fail "$lavapipe" loses_selected_zero_sign quirks 'a zero of the other sign'
must_fail "$lavapipe" hide_choices quirks 'branches choose between one'
must_fail "$lavapipe" hide_choices quirks 'arithmetic makes a choice'
must_fail "$lavapipe" hide_choices quirks 'arrays choose between one'
must_fail "$lavapipe" misreads_denormals_in_log2 quirks 'of a denormal'
must_fail "$lavapipe" mistypes_atomic_operands quirks 'an atomic takes' CALVK_TUNING=gpu
must_fail "$nvidia" mixes_signedness quirks 'within an unsigned one'
must_fail "$nvidia" drops_negations quirks 'falls to a negated limit'
must_fail "$nvidia" drops_negations quirks 'a negation in a chain'
must_fail "$nvidia" chooses_by_minimum quirks 'that it was compared with'
must_fail "$nvidia" confuses_one_with_true quirks 'negated and rounded'
must_fail "$nvidia" compares_by_sign quirks 'the signs settle'
must_fail SwiftShader overwrites_loop_values quirks 'a load in a loop is kept'
must_fail SwiftShader forgets_extended_results quirks 'the maximum of constants'
must_fail SwiftShader rounds_large_integers_twice floats conversions
((tried)) || exit 77
exit "$status"
