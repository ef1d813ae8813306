#!/usr/bin/env bats
# Core files as input: those of three real kernels, of qemu-user and of gdb, and stepwind's own.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load imports

read_kernel_core() {
    local unwinder
    xzcat "$kernel/core.xz" >core
    for unwinder in libdw+ libunwind+ cached; do
        folded core --sysroot "$kernel/root" --unwinder "$unwinder" | diff - <(
            echo '_start;start;main;crash_with_threads;take_signal;interrupted;SIGRETURN;crashing_handler;crash 1'
            echo 'start_thread;thread;park 2'
        )
    done
    run -0 stepwind check core --sysroot "$kernel/root" --unwinder libunwind+,cached --json result.json
    says "There is no truth"
    holds result.json "all(.cells[]; .arch == \"$arch\" and .agreeing == 3)"
    run -0 stepwind explain core --sysroot "$kernel/root" --unwinder cached
    says "Code of crash,"
}

@test "a kernel's core has every thread, and leads out of an alternate stack" {
    for_each_kernel read_kernel_core
}

@test "a core is read from a pipe, and names its signal and a binary of another build" {
    kernel=$root/fixtures/kernel/arm64
    run -0 stepwind show <(xzcat "$kernel/core.xz") --sysroot "$kernel/root"
    [[ ${lines[0]} == "guest "*" snapshot 0: signal 11" ]]
    xzcat "$kernel/core.xz" >core
    refuses 0 "core: missing /guest, with build id " show core
    cp "$kernel/root/[vdso]" guest
    refuses 0 "guest has the wrong build id" show core
}

@test "a core's program is taken from the command line, or found beside it by its build id" {
    kernel=$root/fixtures/kernel/arm64
    mkdir dump
    xzcat "$kernel/core.xz" >dump/core
    folded dump/core --sysroot "$kernel/root" >expected
    cp "$kernel/root/guest" 'my prögram'
    folded dump/core 'my prögram' | diff expected -
    folded 'my prögram' dump/core | diff expected -
    folded - 'my prögram' <dump/core | diff expected -
    refuses 2 'core: it is a core of /guest, with build id ' show dump/core "$kernel/root/[vdso]"
    refuses 2 'expected: not an ELF file' show dump/core expected
    refuses 2 'only a core is given with its program' show "$kernel/dwarf.data" 'my prögram'
    # A debug file and a stripped copy have the same id.
    arch=arm64 cross objcopy --only-keep-debug 'my prögram' dump/a.debug
    refuses 0 'a.debug has no code' show dump/core
    arch=arm64 cross objcopy --strip-all 'my prögram' dump/b.stripped
    mv 'my prögram' dump
    folded dump/core | diff expected -
}

@test "a core that is cut short gives the offset, after the threads that could be read" {
    kernel=$root/fixtures/kernel/riscv64
    xzcat "$kernel/core.xz" >whole
    head -c -8192 whole >core
    run -2 stepwind show core --sysroot "$kernel/root" --folded
    says "start_thread;thread;park 2"
    says "core: damaged at offset $(stat -c %s core): the file is cut short"
    refuses 2 "core: damaged at offset" check core --sysroot "$kernel/root"
    refuses 2 "core: damaged at offset" explain core --sysroot "$kernel/root"
    head -c 100 whole >core
    refuses 2 "core: damaged at offset 100" show core
}

# Builds $arch/crash, goes there, and sets $sysroot and $emulator.
build_crash() {
    mkdir "$BATS_TEST_TMPDIR/$arch"
    cd "$BATS_TEST_TMPDIR/$arch" || return
    cross cc -O2 -fasynchronous-unwind-tables -shared -fPIC "$BATS_TEST_DIRNAME/cores/fault.c" \
        -o libfault.so
    compile crash "$BATS_TEST_DIRNAME/cores/crash.c" -L. -lfault "-Wl,-rpath,$PWD"
    sysroot=$(fact "gcc:$arch" sysroot)
    emulator=("$(fact "qemu:$arch" program)" -L "$sysroot" -s 262144)
}

has_all_chains() {
    local unwinder
    for unwinder in libdw+ libunwind+ cached; do
        folded "$@" --unwinder "$unwinder" | tee stacks
        grep -Eq '__libc_start_main;.*;main;g?(raise|signal);.*;handler;fault 1$' stacks
        grep -Eq ';thread;park 2$' stacks
    done
}

read_emulator_core() {
    # QEMU 10.0 writes no core for riscv64.
    [[ $arch != riscv64 ]] || return 0
    build_crash
    run -139 bash -c 'ulimit -S -c unlimited && exec "$@"' dump "${emulator[@]}" ./crash
    mv qemu_crash_*.core dumped
    refuses 0 "libc.so.6: not found" show dumped
    refuses 0 "missing [vdso]: it was not dumped" show dumped --sysroot "$sysroot"
    # An export brings the emulator's vDSO, which the signal frame can't be crossed without.
    stepwind export "$arch/signal/O2" --perf exported
    cp exported.root/lib/linux-vdso.so.1 .
    has_all_chains dumped --sysroot "$sysroot"
    # It has no build id to find a renamed program by.
    mv crash renamed
    folded dumped renamed --sysroot "$sysroot" | grep ';handler;fault 1$'
    compile crash "$BATS_TEST_DIRNAME/cores/"{crash,fault}.c -static
    refuses 2 "crash is another program, or another build" show dumped crash
    refuses 0 "another build" show dumped --sysroot "$sysroot"
}

@test "qemu-user's core lists no files, so they are found through the dynamic linker" {
    [[ $(ulimit -H -c) == unlimited ]] || skip "this user may not dump core"
    for_each_arch read_emulator_core
}

read_debugger_core() {
    # Debian's gdb can't write a core for these. loongarch64's gets the host's room for registers.
    [[ $arch != csky && $arch != loongarch64 ]] || return 0
    build_crash
    timeout 600 "${emulator[@]}" -g socket ./crash 3>&- &
    until [[ -S socket ]]; do sleep 0.1 && kill -0 $!; done
    "$(fact core-readers bin)/gdb-multiarch" -nx -batch -iex "set sysroot $sysroot" ./crash \
        -ex 'target remote ./socket' -ex 'handle SIGUSR1 nostop pass' -ex continue \
        -ex 'gcore dumped' -ex kill || kill $!
    wait $! || true
    has_all_chains dumped
}

@test "gdb's core is read, with its libraries" {
    for_each_arch read_debugger_core
}

round_trip() {
    local number
    stepwind check "$arch/signal/O2" --unwinder cached --save signal.swr >/dev/null
    number=$(stepwind show signal.swr |
        awk '!/^\t/ && NF { number = $4 + 0; depth = 0 }
             /^\t/ && ++depth > most { most = depth; deepest = number } END { print deepest }')
    stepwind export signal.swr --snapshot "$number" --core out.core
    frames signal.swr --snapshot "$number" | grep . >expected
    (($(wc -l <expected) > 4))
    frames out.core | head -n "$(wc -l <expected)" | diff expected -
}

@test "an export is read back with no flag, and unwinds to the truth, on every target" {
    for_each_arch round_trip
}
