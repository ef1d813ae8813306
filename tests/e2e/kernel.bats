#!/usr/bin/env bats
# Capture through gdbserver on Debian's kernel, held against capture by the plugin. One machine is
# booted, of the architecture in KERNEL_ARCH. `make kernel-test` boots each in turn.
# shellcheck disable=SC2154 # core.bash sets the variables

load core
load ../../fixtures/kernel/machine.sh

arch=${KERNEL_ARCH:-arm64}
scratch=$BATS_FILE_TMPDIR
tree=$scratch/tree

setup_file() {
    local source
    mkdir "$tree"
    for source in "$BATS_TEST_DIRNAME"/stub/{one-signal,endings,stores}.c \
        "$root"/targets/{own-clone,vdso}.c; do
        compile "$tree/$(basename "$source" .c)" "$source" "${inline_atomics[@]}"
    done
    compile "$tree/static" "$BATS_TEST_DIRNAME/stub/one-signal.c" -fno-pie -no-pie -static
    compile "$tree/lazy" "$BATS_TEST_DIRNAME/stub/one-signal.c" -Wl,-z,lazy
    start_gdbserver_machine "$arch" "$tree"
    export machine_id
}

teardown_file() { stop_machine; }

inline_atomics=()
[[ $arch != arm64 ]] || inline_atomics=(-mno-outline-atomics)

# on_kernel 'PROGRAM ARGUMENT...' OPTION...: leaves kernel.{swr,json,places,log}.
on_kernel() {
    serve "/$1"
    stepwind check "$tree/${1%% *}" --remote "$scratch/serial" --sysroot "$tree" --timeout 900 \
        --unwinder fp --save kernel.swr --json kernel.json "${@:2}" >kernel.log 2>&1 || true
    end_serving >>kernel.log
    cat kernel.log
    holds kernel.json '.cells[0] | .snapshots > 0 and .losses == null'
    "$build/tests/tools/print-truth" --places kernel.swr >kernel.places 2>head.txt
    grep -q 'capture=gdb emulated=0' head.txt
}

# The trampoline's own code differs, and so does its name. On ppc64 Linux, kill has `scv` for `sc`.
without_trampoline() {
    sed -E '/^thread=[0-9]+ [^ ]*(sigtramp|sigreturn)/d; s| [^ ]+/1 | trampoline |g' "$1" |
        sed -E 's| kill\+[0-9a-f]+| kill|' | sort -u
}

# as_under_qemu 'PROGRAM ARGUMENT...' OPTION...: each instruction has the same true chain.
as_under_qemu() {
    local words
    read -ra words <<<"$1"
    on_kernel "$@"
    record plugin.swr "$tree/${words[0]}" "${@:2}" -- "${words[@]:1}"
    "$build/tests/tools/print-truth" --places plugin.swr >plugin.places 2>/dev/null
    diff <(without_trampoline plugin.places) <(without_trampoline kernel.places)
}

ended() { holds kernel.json ".cells[0].guest == $1"; }

@test "the chain crosses the kernel's trampoline, in a static and in a dynamic program" {
    for program in static one-signal; do
        as_under_qemu "$program" --from work
        ended '{"ended": "exit", "status": 0}'
        sed -E 's|\+[0-9a-f]+/[0-9]||g' kernel.places |
            grep -xE 'thread=0 note handler __(kernel|vdso)_(rt_sigreturn|sigtramp_rt64) kill work main'
    done
    holds kernel.json '.tools.linux | startswith("6.")'
}

@test "the vDSO is a module of its own, though arm64's lies between the loader's segments" {
    on_kernel lazy --from work --unwinder libdw+,libunwind+
    grep -qE ' __(kernel|vdso)_(rt_sigreturn|sigtramp_rt64)' kernel.places
    holds kernel.json '[.cells[] | select(.unwinder != "fp") | all(.mismatches[]?; .module != "[vdso]")]
        == [true, true]'
}

@test "an exclusive sequence succeeds, with a snapshot at each instruction" {
    as_under_qemu stores --from swap
    ended '{"ended": "exit", "status": 0}'
}

@test "a new thread is followed" {
    as_under_qemu own-clone
    grep -q '^thread=1 twice' kernel.places
    ended '{"ended": "exit", "status": 0}'
}

@test "a step gets out of the vDSO's loop, though the clock ticks faster" {
    on_kernel vdso --from read_clock
    grep -E '__(kernel|vdso)_clock_gettime.* read_clock' kernel.places >/dev/null
    ended '{"ended": "exit", "status": 0}'
}

@test "a guest that dies says so" {
    as_under_qemu 'endings crash'
    ended '{"ended": "signal", "signal": "SIGSEGV"}'
    grep -q 'killed by SIGSEGV' kernel.log
}

@test "the guest's own SIGTRAP reaches it, and none of ours does" {
    on_kernel 'endings trap' --from raise
    grep -q '^thread=0 on_trap' kernel.places
    ended '{"ended": "exit", "status": 0}'
}

@test "a forked child is let go with no breakpoint in it, or is followed" {
    on_kernel 'endings fork' --from _Fork
    ended '{"ended": "exit", "status": 0}'
    as_under_qemu 'endings fork' --from in_child --follow-child
}

@test "an exec ends the recording, and at a limit the guest is let go" {
    on_kernel 'endings exec' --from execve
    holds kernel.json '.cells[0].guest.ended == "exec"'
    on_kernel one-signal --from work --max-instructions 3
    ended '{"ended": "limit", "limit": 3}'
    grep -q Detaching kernel.log
}
