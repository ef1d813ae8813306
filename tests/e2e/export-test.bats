#!/usr/bin/env bats
# export --test: each test is built and run with no stepwind, fails as the column did, and passes
# once the fault is gone.
# shellcheck disable=SC2154,SC2030,SC2031 # core.bash sets the variables; each test has its own

load core
load reproducers

# alone COMMAND...: with no stepwind on the PATH.
alone() { PATH=${PATH#"$build:"} "$@"; }

libdw_fails_and_passes() {
    local prefix
    prefix=$(fact elfutils prefix)
    stepwind export "$arch/no-cfi/O2" -u libdw --cause no-cfi --test "$arch wrong"
    run -1 alone "$arch wrong/run.sh" "$prefix"
    says WRONG
    stepwind export "$arch/qsort/O2" -u libdw --snapshot 200 --test "$arch right"
    run -0 alone "$arch right/run.sh" "$prefix"
    says 'The walk is right.'
    [[ $output == *'main+0x'* ]]
}

@test "libdw's test fails where the column does, and passes where it is exact" {
    for_each_arch libdw_fails_and_passes
}

@test "libunwind's test builds the user's tree, and passes once that is mended" {
    cp -R "$(fact libunwind:ppc64 tree)" 'my tree'
    find 'my tree' | sort >before
    stepwind export ppc64/cfi-register/O2 -u libunwind --cause register-rule --test 'à envoyer'
    grep -F 'register-rule' 'à envoyer/README'
    run -1 grep -rF -e "$root" -e "$(fact libunwind:ppc64 overlay)" --exclude-dir=files 'à envoyer'
    run -1 alone 'à envoyer/run.sh' 'my tree'
    says WRONG
    mend_libunwind 'my tree'
    run -0 alone 'à envoyer/run.sh' 'my tree'
    echo '#error not yet' >>'my tree/src/dwarf/Gparser.c'
    run -125 alone 'à envoyer/run.sh' 'my tree'
    find 'my tree' | sort | diff before -
}

# shows FAULT TEXT OPTION...: the test of a planted fault prints this, and passes without the fault.
shows() {
    PLANTED_FAULT=$1 stepwind export guest.swr -u "$unwinders/planted.so" --walk-timeout 1 \
        --test "$1" "${@:3}"
    PLANTED_FAULT=$1 run -1 "$1/run.sh" "$unwinders/planted.so"
    says "$2"
    run -0 "$1/run.sh" "$unwinders/planted.so"
}

@test "a test shows each kind of mismatch" {
    record_for_planting
    shows change 'WRONG: it should be 0x'
    shows stop 'WRONG: the walk ends as if that were all, before 0x'
    shows crash 'WRONG: the unwinder crashes'
    shows read 'WRONG: the unwinder hangs'
}

@test "a test shows each kind of flaw, in a walk whose chain is right" {
    local arch=arm64
    record_for_planting
    shows sp 'WRONG: sp is 0x' --kind wrong-sp
    shows registers 'WRONG: x29 is 0x' --kind wrong-register
    shows float 'WRONG: d8 is 0x' --kind wrong-float
    shows mark 'WRONG: it is taken for a signal trampoline' --kind wrong-mark
    shows outer 'WRONG: the walk ends with an error, before' --kind outer-frames
    shows end-error 'WRONG: the walk ends with an error, though it is complete' --kind error-at-end
    shows overrun 'WRONG: the stack ends at' --kind loop
}

@test "a fault that needs warm caches brings the snapshot that fills them" {
    record_for_planting
    shows stale WRONG
    grep 'snapshot_count = 2' stale/snapshot.c
    grep 'warm caches' stale/README
}

@test "a test has only the stack that the unwinder was given" {
    stepwind export "$arch/recursion/O2" -u libdw --stack-size 64 --cause outside-stack-copy --test cut
    run -1 cut/run.sh "$(fact elfutils prefix)"
    (($(cat cut/files/memory-* | wc -c) == 64))
}

@test "what can't be a test is refused, and nothing is overwritten or left behind" {
    local recording=$root/fixtures/replay/arm64/leaf.swr
    mkdir mine empty
    echo precious >mine/main.c
    refuses 2 'mine exists, and is not an empty directory' export "$recording" --test mine
    refuses 2 'is not an empty directory' export "$recording" --test mine/main.c
    refuses 2 "can't create" export "$recording" --test absent/new
    refuses 2 "libdw+ has stepwind's own code in it" export "$recording" -u libdw+ --test new
    refuses 2 'no walk is wrong' export "$recording" -u libdw --test new
    refuses 2 "no mismatch has the cause 'hang'" export "$recording" -u libdw --cause hang --test new
    refuses 2 'has no true chain' export "$root/fixtures/kernel/arm64/dwarf.data" -u libdw \
        --snapshot 0 --test new
    [[ $(ls -A) == $'empty\nmine\ntemporary' && $(<mine/main.c) == precious ]]
    stepwind export "$recording" -u libdw --snapshot 0 --test empty/
    [[ -x empty/run.sh ]]
}

@test "perf's test has the sample and the true chain, and fails where the column does" {
    local perf
    perf=$(fact perf:arm64 program)
    [[ -n $perf ]] || skip "$(fact perf:arm64 skip)"
    stepwind export arm64/qsort/O2 -u perf-libdw --test 'signé'
    run -1 alone 'signé/run.sh' "$perf"
    says WRONG
    stepwind export riscv64/qsort/O2 -u perf-libunwind --snapshot 200 --test right
    run -0 alone right/run.sh "$(fact perf:riscv64 program)"
    [[ $output == *'main+0x'*'The chain is right.' ]]
    sed -i '3s/^0x[^ ]* 0x[^ ]*/0x10 0x10/' right/expected.txt
    run -1 alone right/run.sh "$(fact perf:riscv64 program)"
    says 'WRONG: it should be 0x10'
    run -125 alone right/run.sh ./absent
}

# in_process ARCH DIRECTORY ARGUMENT...: runs a test with set-up's compiler and QEMU.
in_process() {
    ln -sf "$(fact "gcc:$1" bin)/cc" "$BATS_TEST_TMPDIR/target-cc"
    PATH=$BATS_TEST_TMPDIR:$PATH TARGET_CC=target-cc QEMU=$(fact "qemu:$1" program) \
        "$2/run.sh" "${@:3}"
}

@test "an in-process library's test is built for the target, and walks as the column does" {
    stepwind export riscv64/plt/O2 -u libgcc --cause plt-stub --test wrong
    run -1 in_process riscv64 wrong
    says 'WRONG: the walk ends'
    stepwind export ppc64/qsort/O2 -u llvm-libunwind --snapshot 200 --test big-endian
    run -0 in_process ppc64 big-endian "$(fact llvm-libunwind:ppc64 archive)"
    [[ $output == *'main+0x'*'The walk is right.' ]]
    # Linux's addresses are beyond those that QEMU can give.
    stepwind export arm64/signal/kernel -u libgcc --snapshot 40 --test moved
    run -0 in_process arm64 moved
    [[ $output == *'main+0x'* ]]
}

@test "libunwind-local's test builds the user's tree for the target, and shows either way to walk" {
    stepwind export arm64/noreturn/O2 -u libunwind-local --cause stale-cache --test stale
    run -1 in_process arm64 stale "$(fact libunwind-local:arm64 tree)"
    says WRONG
    stepwind export arm64/qsort/O2 -u libunwind-local --cause fast-path-signature --test fast
    mv stale/libunwind fast
    run -1 in_process arm64 fast "$(fact libunwind-local:arm64 tree)"
    says WRONG
    sed -i 's/fast_path = true/fast_path = false/' fast/saved.c
    run -0 in_process arm64 fast "$(fact libunwind-local:arm64 tree)"
}
