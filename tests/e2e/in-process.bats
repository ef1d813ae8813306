#!/usr/bin/env bats
# The unwinders that run on the target: libgcc, libunwind-local and llvm-libunwind.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

# build_interrupted COLUMN: with that column's library.
build_interrupted() {
    local flags=(-DRED_ZONE=0)
    [[ $arch != ppc64* ]] || flags=(-DRED_ZONE=288)
    case $1 in
    libunwind-local) flags+=(-DLIBUNWIND -isystem "$(fact "$1:$arch" include)") ;;
    llvm-libunwind) flags+=(-DLLVM) ;;
    esac
    [[ $1 == libgcc ]] || flags+=("$(fact "$1:$arch" archive)")
    compile interrupted "$guests/interrupted.c" "${flags[@]}"
}

# replays_as_signal COLUMN: at every instruction of a program and of the libc that it calls.
replays_as_signal() {
    [[ -z $(fact "$1:$arch" skip) ]] || return 0
    build_interrupted "$1"
    record interrupted.swr --from workload ./interrupted
    # It finds the worker and set-up beside itself.
    cp "$build/tests/tools/print-first-walks" . && ln -sf "$build"/{data,lib} .
    ./print-first-walks interrupted.swr "$1" >replayed
    # These options give it the addresses and the keys that it was recorded at.
    local options=(-seed 1 -s 8388608 -L "$(fact "gcc:$arch" sysroot)")
    [[ $arch == csky ]] || options+=(-R 64G)
    cut -d ' ' -f 1 replayed | (ulimit -c 0 &&
        env -i "$(fact "qemu:$arch" program)" "${options[@]}" ./interrupted each >real 2>/dev/null)
    (($(wc -l <replayed) > 100))
    # Some chain leads from the comparison through libc, and on to main.
    awk 'NF > 8 { found = 1 } END { exit !found }' real
    run -1 grep -vxFf real replayed
}

@test "libgcc's replay gives the chain that a real signal gives" {
    for_each_arch replays_as_signal libgcc
}

@test "libunwind-local's replay gives the chain that a real signal gives" {
    for_each_arch replays_as_signal libunwind-local
}

@test "llvm-libunwind's replay gives the chain that a real signal gives" {
    for_each_arch replays_as_signal llvm-libunwind
}
