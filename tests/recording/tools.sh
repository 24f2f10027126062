#!/bin/bash
# Tests calvk info, trace, capture and replay. Usage: tools.sh SOURCE BUILD SUBJECT
# shellcheck disable=SC2016 # single quotes hold scripts for other shells
source=$1 build=$(realpath "$2") subject=$3
# shellcheck source=tests/tool/checks.bash
. "$source/tests/tool/checks.bash"
calvk=$build/bin/calvk
unset LD_LIBRARY_PATH "${!CALVK_@}"
export CALVK_VALIDATE=on CALVK_CACHE=off

expect 0 '*would find no libaticalrt*0: *In use as CAL device 0*the result is right' "$calvk" info
expect 0 '*would load the same*CALVK_DEVICES=0,0*CAL device 1*1: target 5*is right' \
    "$calvk" run --devices=0,0 --target=rv770 "$calvk" info
mkdir other
{ cat "$build/lib/libaticalrt.so" && echo; } >other/libaticalrt.so
expect 0 "*would load ANOTHER library: $scratch/other/libaticalrt.so*" \
    env LD_LIBRARY_PATH="$scratch/other" "$calvk" info
expect 1 '*Vulkan devices: none*no Vulkan driver*mesa-vulkan-drivers*' \
    env VK_DRIVER_FILES=/absent.json VK_ICD_FILENAMES=/absent.json "$calvk" info
expect 1 '*Not in use; CALVK_DEVICES=0*absent card*' env CALVK_DEVICES='absent card' "$calvk" info

# Two processes, one of which changes its folder.
expect 0 '*Top kernels*16 *groups of*Copies*Compiles*Stalls*cal*wrote a b.json' \
    "$calvk" trace -o 'a b.json' sh -c '"$0" odd-name && cd / && "$0" odd-name' "$subject"
expect 0 '' python3 "$source/tests/recording/check_trace.py" 'a b.json' 2
expect 3 '*Top kernels*wrote calvk-trace.json' "$calvk" trace "$subject" crash
expect 0 '*calResFree*' python3 -m json.tool calvk-trace.json

# Captured on two devices as an RV770 with exact math, and replayed on one with staged maps.
expect 0 '*wrote calvk.capture' \
    env CALVK_DEVICES=0,0 CALVK_TARGET=rv770 CALVK_MATH=exact "$calvk" capture "$subject"
expect 0 '*8 launches, 2 copies: * ms*8 outputs compared*: 0 differences' \
    env CALVK_STAGING=always "$calvk" replay calvk.capture
expect 3 '*wrote crashed*wrote crashed.1' \
    "$calvk" capture -o crashed sh -c '"$0" crash; "$0" crash' "$subject"
expect 0 '*2 launches*: 0 differences*2 launches*: 0 differences' "$calvk" replay -r 2 crashed.1

expect 0 '*wrote stale' "$calvk" capture -o stale "$subject" stale-pointer
expect 0 '*10 launches*: 0 differences' "$calvk" replay stale

# However often a program polls, each launch costs at most one flush and one wait.
expect 0 '*' "$calvk" capture -o few "$subject" poll 2
expect 0 '*' "$calvk" capture -o many "$subject" poll 20000
expect 0 '' test "$(stat -c %s many)" -lt "$(($(stat -c %s few) + 1000))"
expect 0 '*: 0 differences' "$calvk" replay many

# interrupt SIGNAL ARGUMENT...: signals the tool alone, while its program waits.
interrupt() {
    rm -f lingering
    env --default-signal "$calvk" "${@:2}" "$subject" linger &
    while [[ ! -e lingering ]] && kill -0 $!; do sleep 0.02; done
    kill -s "$1" $!
    wait $!
}
ulimit -c 0
for signal in HUP INT QUIT TERM; do
    expect $((128 + $(kill -l $signal))) "*wrote $signal" interrupt $signal capture -o $signal
    expect 0 '*2 launches*: 0 differences' "$calvk" replay $signal
done
expect 143 '*Top kernels*wrote ended.json' interrupt TERM trace -o ended.json
expect 0 '*calResFree*' python3 -m json.tool ended.json
expect 143 '*' interrupt TERM run

for command in run trace capture; do
    CALVK_MAHT=exact "$calvk" $command "$subject" crash 2>warnings || true
    expect 0 1 grep -c 'CALVK_MAHT is not an option' warnings
done

# A file that cannot grow ends the capture, but not the program. Newer lavapipes keep their memory in
# a file, and cannot run under the limit at all.
limited='trap "" XFSZ; ulimit -f 12; MESA_SHADER_CACHE_DISABLE=true exec "$0"'
if { sh -c "$limited" "$subject"; } 2>&1 | cat >/dev/null; then
    expect 0 '*The capture ends here*wrote short' "$calvk" capture -o short sh -c "$limited" "$subject"
    expect 0 '*: 0 differences' "$calvk" replay short
else
    echo "Skipped the capture under a file size limit, which this driver does not survive."
fi

head -c 1000 calvk.capture >halved
expect 1 '*halved: the capture is truncated: it has 1000 of its * bytes' "$calvk" replay halved
expect 1 '*this is not a capture*' "$calvk" replay 'a b.json'
expect 1 '*absent: No such file*' "$calvk" replay absent
expect 2 "*--tolerance takes a number*'big'" "$calvk" replay --tolerance=big calvk.capture
expect 2 '*name one capture*' "$calvk" replay

# Nothing is overwritten or left behind when there is nothing to write.
echo precious >kept
mkfifo pipe
for command in trace capture; do
    expect 1 '*true did not use calvk*' "$calvk" "$command" -o kept true
    expect 127 '*cannot run ./absent*' "$calvk" "$command" -o kept ./absent
    expect 143 '*' "$calvk" "$command" -o kept sh -c 'kill $$'
    expect 1 '*absent/file*No such file*' "$calvk" "$command" -o absent/file touch started
    expect 1 '*other: it is a folder*' "$calvk" "$command" -o other touch started
    expect 1 '*pipe: it is a folder, pipe*' "$calvk" "$command" -o pipe touch started
    expect 1 '*name of the file to write is empty' "$calvk" "$command" -o '' touch started
    expect 2 '*name a program*' "$calvk" "$command"
done
expect 0 precious cat kept
expect 0 '' find . -name '*.part-*' -o -name started
