#!/bin/bash
# Tests calvk compile. Usage: compile.sh SOURCE CALVK
source=$1 calvk=$2
# shellcheck source=tests/tool/checks.bash
. "$source/tests/tool/checks.bash"
unset "${!CALVK_@}"
compile() { "$calvk" compile "$@"; }

cat >pixel.il <<'END'
il_ps_2_0
dcl_cb cb0[1]
dcl_cb cb1[1]
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)
sample_resource(0)_sampler(0) r0, vWinCoord
mad o0, r0, r0, cb0[0]
end
END
printf 'il_cs\ndcl_max_thread_per_group 128\nfma g[vTid.x], g[0], g[1], g[2]\nend' >compute.il
printf 'il_cs\nmov r0, cb0[1]\nend\n' >wrong.il
printf 'il_cs\nend\nnop\n' >odd.il

expect 0 'A pixel kernel; instructions: 2; *valid*cb0 *read*cb1 *need not be bound*o0 *written' \
    compile pixel.il
expect 0 '*SPIR-V: * bytes'$'\n''*' compile --no-validate pixel.il
expect 1 "wrong.il:2:9: error: 'cb0' is not declared*mov r0, cb0*^" compile wrong.il
expect 0 'odd.il:3:1: warning: the kernel has ended*' compile odd.il
expect 1 '*absent.il*No such file*' compile absent.il
expect 2 '*name one file*' compile
expect 2 "*'rv870' is none of: rv670 rv770 cypress cayman" compile -t rv870 pixel.il
expect 1 "*'fma' needs an Evergreen*" compile --target=rv770 compute.il
CALVK_TARGET=rv770 expect 1 "*'fma' needs an Evergreen*" compile compute.il

# The IR can be seen after any pass, and passes can be turned off by name.
expect 0 '; after lower*legacy_mad*; line 6*' compile --print-ir=lower pixel.il
expect 0 '*OpLine %* 6 0*' compile -S pixel.il
expect 0 '; after lower*; after addresses*' compile --print-ir pixel.il
expect 0 '; after hoist, which changed nothing*' compile --print-ir=hoist pixel.il
expect 1 "*'hoists' is not a pass. The passes are: lower *" compile --print-ir=hoists pixel.il
CALVK_DISABLE=addresses expect 1 "*'addresses' is not a quirk or a pass that*" compile pixel.il

# Emulation is never silent, and floats need no 64-bit type.
printf 'il_cs\ndmad g[vTid.x].xy, g[0].xy, g[1].xy, g[2].xy\nend' >dmad.il
described() { compile --export=described "$@" && python3 -m json.tool --no-indent described.json; }
expect 0 'dmad.il: note: *dmad is emulated*"emulated": ?"dmad"?*' described dmad.il
expect 0 '*doubles are emulated*"features": ?"bufferDeviceAddress"?, "emulated": ?"doubles"?*' \
    described --device=minimal dmad.il
expect 0 '{*"emulated": ??, *' described --device=capable dmad.il
expect 0 '{*"features": ?"bufferDeviceAddress"?, "emulated": ??, *' \
    described --device=minimal --math=exact compute.il

expect 0 '*OpEntryPoint GLCompute*LocalSize 96 1 1*' compile -S --group=8,12 compute.il
expect 2 '*more than the 128 threads*' compile -g 16,16 compute.il
expect 2 '*is not one to three numbers*' compile -g 1,2,3,4 compute.il
expect 2 '*this is a pixel kernel' compile -g 64 pixel.il
expect 2 '*--bind=i1=float32_1: the kernel has no such name*' compile -b i1=float32_1 pixel.il
expect 2 "*'tiled' is not*" compile -b i0=tiled pixel.il
expect 2 '*a sampler takes*' compile -b s0=edge,edge,edge pixel.il
expect 2 '*cannot be empty' compile --export= pixel.il
cp pixel.il own.json
expect 1 "*./own.json is the kernel's own file*" compile -o ./own.json own.json
expect 1 "*own.json is the kernel's own file*" compile --export=own own.json
expect 0 '' cmp pixel.il own.json
expect 1 '*cannot write /dev/full*' compile -o /dev/full pixel.il

# Each choice of variant changes the code, and the way that the text was saved does not.
expect 0 '' compile -o usual.spv pixel.il
expect 0 '' spirv-val --target-env vulkan1.2 usual.spv
for option in -mexact -dcapable -bi0=unorm_int8_4 -bo0=float16_2 -bs0=linear -bs0=edge,repeat \
    -bcb0=memory; do
    expect 0 '' compile -o other.spv "$option" pixel.il
    expect 1 '' cmp -s usual.spv other.spv
done
{
    printf '\xef\xbb\xbf; caf\xe9\r\n'
    tr ' [:lower:]' '\t[:upper:]' <pixel.il | sed 's/$/\r/' | head -c -2
} >saved.il
expect 0 '' compile -o saved.spv saved.il
expect 0 '' cmp usual.spv saved.spv

expect 0 '' compile --export=exported pixel.il
expect 0 '' cmp usual.spv exported.spv
expect 0 '*"kind": "pixel"*"group": ?32, 8, 1?*"name": "o0"*"element_bytes": 16*"domain_extent"*' \
    python3 -m json.tool --no-indent exported.json

# Each vendor's profile. Only AMD's and NVK's products need an extension.
printf 'il_cs\nmad g[vTid.x], g[0], g[1], g[2]\nend' >mad.il
expect 0 '' compile -o capable.spv --device=capable mad.il
expect 0 '' compile -o nvidia.spv --device=nvidia mad.il
expect 0 '' cmp capable.spv nvidia.spv
expect 0 '*"shaderFloatControls2"*' described --device=amd mad.il
expect 0 '*"shaderFloatControls2"*' described --device=nvk mad.il
expect 0 'OpCapability FloatControls2*FPFastMathMode NSZ*' compile -S --device=amd mad.il
expect 0 '' compile -o intel.spv --device=intel mad.il
expect 0 '' spirv-val --target-env vulkan1.2 intel.spv
expect 0 '*"emulated": ?"doubles"?*' described --device=intel dmad.il
expect 0 '*"emulated": [[]]*' described --device=amd dmad.il

# Past a limit, the refusal comes before memory runs out. A sanitizer cannot run under a cap.
capped() (
    grep -q __asan_init "$calvk" || ulimit -v $((1024 * 1024))
    compile "$@"
)
repeat() { awk -v count="$1" -v line="$2" 'BEGIN { while (count--) print line }'; }
{ echo il_cs && repeat 600000 nop; } >large.il
expect 1 '*:500002:1: error: *more than 500000 instructions*' capped large.il
{ echo il_cs && repeat 600000 whileloop; } >large.il
expect 1 '*:202:1: error: *nested more than 200*' capped large.il
{
    echo il_cs && repeat 199 whileloop
    seq 20000 | sed 's/.*/inot r&, r&/'
    repeat 199 'break_logicalz g[0]\nendloop' && echo end
} >large.il
expect 1 '*more than the 4194303 operations*' capped large.il
truncate --size=33M large.il
expect 1 '*limit of 32 MiB' capped large.il
truncate --size=4G large.il
expect 1 '*large.il*67108864*' capped large.il

# An image in AMD's format: three sections, their names, and the tokens of il_cs, nop and end.
words() {
    for word; do
        printf '%b' "$(printf '\\x%02x' $((word & 255)) $((word >> 8 & 255)) \
            $((word >> 16 & 255)) $((word >> 24)))"
    done
}
{
    words 0x464c457f 0x64010101 1 0 0x7d0002 1 0 0 52 1 52 0x280000 0x10003
    words 0 0 0 0 0 0 0 0 0 0 0 3 0 0 172 8 0 0 0 0 1 1 0 0 180 16 0 0 0 0
    printf '\0.text\0\0'
    words 0 0x30200 75 40
} >amd.elf
expect 0 $'il_cs_2_0\nnop\nend' compile amd.elf
expect 1 'amd.elf: the image is for target 4*' compile -t rv670 amd.elf
head -c 190 amd.elf >short.elf
expect 1 'short.elf: *truncated*' compile short.elf
expect 1 '*not a CAL image*' compile "$(command -v cmp)"
