#!/usr/bin/env bats
# The unwinders that run on the target: libgcc, libunwind-local and llvm-libunwind.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

# build_interrupted COLUMN: with that column's library.
build_interrupted() {
    local flags=()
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
        timeout 300 env -i "$(fact "qemu:$arch" program)" "${options[@]}" ./interrupted each >real 2>/dev/null)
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

# judge ARCH CASE PROFILE COLUMN ARGUMENT...: leaves ./result.json, whatever the baselines say of it.
judge() {
    stepwind run --arch "$1" --case "$2" --profile "$3" --unwinder "$4" --json result.json "${@:5}" \
        >/dev/null || (($? == 1))
}

# has KIND BLAME CAUSE
has() {
    holds result.json "any(.cells[].mismatches[]?; [.kind, .blame, .cause] == [\"$1\", \"$2\", \"$3\"])"
}

@test "a library that has no port for a target is skipped there, with the reason" {
    judge csky leaf O2 libgcc,libunwind-local,llvm-libunwind
    holds result.json '[.cells[] | select(.status != "skip") | .unwinder] == ["libgcc"]'
    holds result.json '[.cells[].reason | strings | test("no port for csky")] == [true, true]'
}

@test "a crash that wrong tables lead to is a result, and is blamed on them" {
    judge riscv64 lazy-binding O2 libgcc,libdw
    has crash tables wrong-cfa
    holds result.json '.cells[0].exact == .cells[1].exact and .cells[0].exact > 0'
}

@test "unw_backtrace's fast path is judged, and its hang is a result" {
    judge arm64 signal O2 libunwind-local
    has hang unwinder fast-path
    has wrong-frame unwinder fast-path-signature
}

@test "signatures are checked with the recording's keys, and taken on trust from a kernel" {
    judge arm64 signed-return pac-b-leaf libgcc,libdw,llvm-libunwind
    holds result.json '.cells[0].exact == .cells[1].exact and .cells[0].exact > 0'
    has crash unwinder interrupted-frame-step
    # Its stack lies above what QEMU can map, too.
    judge arm64 signal-leaf kernel libgcc,cached
    holds result.json '.cells[1].exact - .cells[0].exact | . >= 0 and . < 5'
}

@test "the library runs with the recording's length of vectors" {
    judge arm64 scalable-vector sve-128 libgcc
    holds result.json '.cells[0] | .exact > 0 and all(.mismatches[]; .blame != "unwinder")'
}

@test "libgcc has the tables that a static program registers" {
    compile plain "$root/targets/recursion.c" -static -fno-pie -no-pie -Wl,--no-eh-frame-hdr
    stepwind check plain --unwinder libgcc --json result.json >/dev/null || (($? == 1))
    holds result.json '.cells[0] | .exact == .snapshots and .exact > 0'
}

@test "libgcc is that of --cc" {
    local cc
    cc=$(fact "gcc:$arch" bin)/cc
    # This compiler's libgcc finds no tables for any program but the replayer.
    cat >blind.c <<'END'
const void *__real__Unwind_Find_FDE(void *pc, void *bases);
const void *__wrap__Unwind_Find_FDE(void *pc, void *bases)
{
    return (unsigned long)pc >> 28 == 7 ? __real__Unwind_Find_FDE(pc, bases) : 0;
}
END
    judge "$arch" recursion O2 libgcc
    holds result.json '.cells[0] | .exact == .snapshots'
    judge "$arch" recursion O2 libgcc --cc "'$cc' '$PWD/blind.c' -Wl,--wrap=_Unwind_Find_FDE"
    holds result.json '.cells[0] | .exact == 0 and .snapshots > 0'
}

@test "the quick set is green for an in-process unwinder, and says which cells it leaves out" {
    run -0 stepwind run --arch "$arch" --unwinder libgcc --shard 1/24 --json result.json
    holds result.json 'any(.cells[]; .snapshots > 0)
        and any(.cells[]; .status == "skip" and (.reason | test("is slow")))'
}

@test "every profile brings every column, and the slow ones run where a profile asks" {
    stepwind run --arch "$arch" --case leaf --profile all --json result.json >/dev/null || (($? == 1))
    holds result.json '[.cells[] | select(.unwinder == "libgcc" and .status != "skip") | .profile]
        | index("O2") and (index("O0") | not)'
}
