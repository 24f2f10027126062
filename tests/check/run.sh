#!/bin/bash
# Tests calvk run --check through the libraries, with calvk test as the program.
# Usage: run.sh SOURCE BUILD
source=$1 build=$(realpath "$2")
# shellcheck source=tests/tool/checks.bash
. "$source/tests/tool/checks.bash"
calvk=$build/bin/calvk
export CALVK_LOG=error CALVK_CACHE=off

check() {
    "$calvk" run --check "${@:2}" -- "$calvk" test --backend=vulkan --math=fast "$1"
}

cat >faults.test <<'END'
test faults
kernel
    il_cs_2_0
    mov g[vTidInGrpFlat.x + 1].x, vAbsTidFlat
    end
grid 2 of 64
grid 2 of 64
resource g[] unsigned_int32_4 64
expect g[] 0
END
# A finding is shown once, under the name that its kernel has in a dump.
check faults.test --dump=dump >/dev/null 2>report
kernel=$(basename dump/*.il .il)
expect 0 "calvk check: kernel $kernel, launch 1: out of range: on line 2, thread (63,0,0) *
     2 | mov g*
calvk check: kernel $kernel, launch 1: race: on line 2, thread (64,0,0) of group 1 *
     2 | mov g*
calvk check: incomplete: no result was compared.
calvk check: findings: 4. Launches: 2 (0 sampled, 0 not checked). Values: 0 compared, *" cat report
expect 0 2 grep -c 'check: kernel' report
expect 0 '1 passed, 0 failed' "$calvk" run -- "$calvk" test --backend=vulkan --math=fast faults.test

cat >array.test <<'END'
test the second kernel of an array reads what the first wrote
kernel
    il_cs_2_0
    dcl_raw_uav_id(0)
    mov g[vAbsTidFlat.x].x, vAbsTidFlat
    end
grid 64 of 64
kernel
    il_cs_2_0
    dcl_raw_uav_id(0)
    dcl_literal l0, 0, 7, 0, 0
    mov r0.x, g[2000]
    mov r0.y, l0
    uav_raw_store_id(0) mem.xy, l0.x, r0
    end
grid 1 of 1 chained
resource g[] unsigned_int32_4 64x64 global
resource uav0 unsigned_int32_1 64 remote
expect uav0
    2000 7
END
for staging in auto always; do
    expect 0 '*findings: 0. Launches: 2 (0 sampled, 0 not*: 4097 compared, 1 left open.*' \
        check array.test --staging="$staging"
done
expect 0 '*incomplete: *; only * of 65 groups were run.*findings: 0. Launches: 2 (1 sampled, *' \
    check array.test --check-steps=40

cat >long.test <<'END'
test a long loop
kernel
    il_cs_2_0
    dcl_literal l0, 1, 1000, 0, 0
    whileloop
        iadd r0, r0, l0.x
        ieq r1, r0, l0.y
        break_logicalnz r1.x
    endloop
    mov g[0], r0
    end
grid 1 of 1
resource g[] unsigned_int32_4 64
expect g[]
    1000
END
expect 0 '*not checked from here on: line *after 100 instructions*nothing was checked*1 passed*' \
    check long.test --check-steps=1

# Kernels whose results are known to be right, and are the least exact.
for name in transcendentals products quotients; do
    expect 0 '*findings: 0. *' check "$source/tests/kernels/$name.test"
done
