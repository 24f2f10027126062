#!/bin/bash
# Tests calvk bench: every workload is right on every side, and the outputs have their form. No
# speed is judged. Usage: run.sh SOURCE CALVK CMAKE
source=$1 calvk=$2 cmake=$3
# shellcheck source=tests/tool/checks.bash
. "$source/tests/tool/checks.bash"
export CALVK_CACHE=$scratch/cache

expect 2 "*no name holds 'sgem_'*" "$calvk" bench sgem_
expect 2 '*from 1 to 99*' "$calvk" bench --rounds=0
expect 1 '*cannot write absent/chart.svg*' "$calvk" bench --svg=absent/chart.svg
expect 0 '; transpose*il_ps_2_0*vWinCoord0.yx*end' "$calvk" bench --print-il transpose
expect 0 '*1/1] hash*hash *Grot/s*geometric mean*' "$calvk" bench --quick --rounds=1 --svg=chart.svg hash
expect 0 '<svg *>hash</text>*</svg>' cat chart.svg

# A driver may run an invalid shader rightly, where another would crash.
for shader in "$source"/src/tool/bench/glsl/*.comp; do
    for form in -UBY_ADDRESS -DBY_ADDRESS; do
        expect 0 '' glslangValidator --quiet --target-env vulkan1.2 "$form" -o shader.spv "$shader"
        expect 0 '' spirv-val --target-env vulkan1.2 shader.spv
    done
done

# Only shapes that compile quickly are run. No driver compiles 20 loops in a millisecond.
expect 0 '*compile_branches *100 branches *[0-9].[0-9]' "$calvk" bench --time-limit=200000 compile_branches
expect 0 '*compile_loops *20 loops *>1 *- *-' "$calvk" bench --time-limit=1 compile_loops

"$calvk" bench --quick --rounds=1 --json >results.json
"$cmake" -P "$source/tests/bench/json.cmake"
