#!/usr/bin/env bats
# Each reproducer in docs/findings.md shows a fault, with the blame that its section implies.
# shellcheck disable=SC2154 # core.bash sets the variables

load core

# reproduce HEADING BLAME
reproduce() {
    local commands command
    mapfile -t commands < <(sed -n "/^## $1/,/^## /p" "$root/docs/findings.md" |
        grep -o 'stepwind explain [^`]*')
    ((${#commands[@]} > 0))
    for command in "${commands[@]}"; do
        echo "$command"
        run -0 bash -c "$command"
        says "Blame: $2"
    done
}

@test "perf's findings reproduce" { reproduce perf perf; }
@test "libunwind's findings reproduce" { reproduce libunwind unwinder; }
@test "libdw's findings reproduce" { reproduce libdw unwinder; }
@test "the rare forms of CFI reproduce" { reproduce Rare unwinder; }
@test "the in-process findings reproduce" { reproduce In-process unwinder; }
@test "GCC's findings reproduce" { reproduce GCC tables; }
@test "clang's findings reproduce" { reproduce clang tables; }
@test "glibc's findings reproduce" { libc=$(fact real-programs:arm64 sysroot) reproduce glibc tables; }
@test "Linux's findings reproduce" { reproduce Linux tables; }
@test "QEMU's findings reproduce" { reproduce QEMU emulator; }
@test "the missing tables reproduce" { reproduce Missing no-tables; }
@test "the frame-pointer findings reproduce" { reproduce Frame method; }

@test "the compilers' faults of the survey reproduce" {
    cd "$root"
    run -1 bash -c "$(sed -n '/^## The survey/,/^## /s/^    //p' docs/findings.md)"
    says 'wrong-cfa in frame_address: 1 instruction '
    says 'wrong-cfa in merged_store'
    says 'wrong-cfa in smallest'
}
