#!/usr/bin/env bats
# Status 0 means that what was asked for was judged, and no command loses a user's file.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables
# shellcheck disable=SC2030,SC2031 # each test may choose its own $arch

load core

one_cell=(--arch "$arch" --profile O2 --case leaf --unwinder libdw)

refuses_libraries() {
    compile libplain.so -shared -fPIC "$guests/calls.c" -Dmain=start
    refuses 2 'libplain.so is a shared library' check libplain.so
    # This one has a loader and an entry, like a program.
    refuses 2 'is a shared library' check "$(realpath "$(cross cc -print-file-name=libc.so.6)")"
}

@test "a shared library is refused as a program, and a static PIE isn't" {
    for_each_arch refuses_libraries
    arch=arm64
    compile program "$root/targets/leaf.c" -static-pie
    stepwind check program --unwinder libdw
}

@test "a selection or a result in which nothing is judged is refused" {
    refuses 2 'every cell is skipped, as riscv64/dlopen/static is: the case ' \
        run --arch riscv64 --profile static --case dlopen
    # With no compiler for csky in the cache, its fixtures would be replayed.
    STEPWIND_CACHE=$PWD/empty refuses 2 'every cell is skipped' \
        run --profile O2 --case push-pop --unwinder fp
    echo '{"format": 1, "cells": []}' >empty.json
    refuses 2 'empty.json: nothing was judged, since there are no cells' report empty.json
    stepwind run "${one_cell[@]}" --json one.json
    jq '.cells[0] |= . + {status: "skip", reason: "no", snapshots: 0, exact: 0}' one.json >skipped.json
    refuses 2 'every cell is skipped' report skipped.json --tap out.tap
    [[ ! -e out.tap ]]
}

@test "an option that the input would ignore is refused" {
    build_tiny
    record tiny.swr tiny
    local command
    for command in check show explain bench; do
        refuses 2 'tiny.swr has run already, so --from would have no effect' "$command" tiny.swr --from main
    done
    refuses 2 'so --sysroot would' export tiny.swr --sysroot . --save out.swr
    refuses 2 'so an argument after -- would' check tiny.swr -- one
    refuses 2 'tiny is built already, so --cflags would' check tiny --cflags -O3
    refuses 2 'so --every would' check "$arch/leaf/O2" --every 3
    refuses 2 'so --cflags would' bench --cflags -O3
    refuses 2 'none of these unwinders uses libdw' check tiny.swr --unwinder cached --libdw "$build/lib"
}

@test "runs with different settings don't merge, unless they are of other columns" {
    stepwind run "${one_cell[@]}" --json plain.json
    local other=(--arch "$arch" --profile O2 --case recursion)
    stepwind run "${other[@]}" --unwinder libdw --stack-size 8192 --json cut.json
    refuses 2 "settings for libdw on $arch: plain.json has no options, and cut.json has --stack-size 8192" \
        report plain.json cut.json
    stepwind run "${other[@]}" --unwinder libdw,cached --libdw "$build/lib" --json own.json
    refuses 2 'own.json has --libdw' report plain.json own.json
    jq '.cells |= map(select(.unwinder == "cached"))' own.json >cached.json
    stepwind run --arch "$arch" --profile O2 --case leaf --unwinder libdw,cached --json both.json
    stepwind report both.json cached.json
}

@test "no output replaces an input, another output, a source or an ELF file" {
    cp "$root/targets/leaf.c" "a é.c"
    cp "a é.c" b.c
    build_tiny
    record tiny.swr tiny
    stepwind run "${one_cell[@]}" --json one.json
    ln -s tiny.swr link.swr
    echo notes >notes.txt
    sha256sum ./*.c tiny tiny.swr one.json notes.txt >sums
    refuses 2 'a é.c is an input' check "a é.c" --arch "$arch" --save "a é.c"
    refuses 2 'b.c is a source' check --json b.c "a é.c" --arch "$arch"
    refuses 2 'is named for two outputs' check tiny --json new --save ./new
    refuses 2 'link.swr is an input' show tiny.swr --json link.swr
    refuses 2 'notes.txt is an input' check tiny --stdin notes.txt --json notes.txt
    refuses 2 'tiny is an ELF file' export tiny.swr --snapshot 0 --core tiny
    refuses 2 'tiny is an ELF file' run "${one_cell[@]}" --json tiny
    refuses 2 'tiny is an ELF file' list --json tiny
    refuses 2 'one.json is an input' report one.json --json one.json
    refuses 2 'one.json is an input' diff one.json one.json --json one.json
    refuses 2 'one.json is an input' bench --compare one.json --json one.json
    sha256sum --check --quiet sums
    # What stepwind wrote, it may write again.
    stepwind export tiny.swr --snapshot 0 --core tiny.core
    stepwind export tiny.swr --snapshot 1 --core tiny.core
}

@test "shards that update one directory side by side lose no entry and no comment" {
    local selection=(run --arch "$arch" --profile O2 --case 'frame-*,leaf*' --unwinder fp --update-baseline)
    stepwind "${selection[@]}" --baseline whole
    mkdir -p "parts/$arch"
    printf '%s\r\n' '# Ours.' '@format 2' '# Before one that goes.' 'leaf fp a b truncated no-cfi 1' \
        "leaf fp 'c #d' b truncated no-cfi 1 # Beside one." '# The last.' >"parts/$arch/O2.txt"
    local shard runs=()
    for shard in 1 2 3; do
        stepwind "${selection[@]}" --baseline parts --shard "$shard/3" &
        runs+=($!)
    done
    for shard in "${runs[@]}"; do wait "$shard"; done
    diff <(grep -v '^#' "whole/$arch/O2.txt") <(grep -v '^#' "parts/$arch/O2.txt")
    grep '^#' "parts/$arch/O2.txt" | sed 1d |
        diff - <(printf '%s\n' '# Ours.' '# Beside one.' '# Before one that goes.' '# The last.')
}

@test "a cached case is built again when a header or a response file changes" {
    mkdir "my files"
    local common='cflags=-O2 -fasynchronous-unwind-tables' profile
    printf '%s\n' '[header]' "$common -include 'my files/extra.h'" \
        '[response]' "$common '@my files/flags'" >profiles.ini
    printf '%s\n' '#include "inner.h"' >"my files/extra.h"
    echo "-DUNUSED '@my files/more'" >"my files/flags"
    : >"my files/inner.h"
    : >"my files/more"
    for profile in header response; do
        stepwind check "$arch/leaf/$profile" --profiles profiles.ini --unwinder fp --json - >"$profile.1" || true
    done
    echo '#pragma GCC optimize("O0")' >"my files/inner.h"
    echo -O0 >"my files/more"
    for profile in header response; do
        stepwind check "$arch/leaf/$profile" --profiles profiles.ini --unwinder fp --json - >"$profile.2" || true
        holds "$profile.2" ".cells[0].snapshots > $(jq '.cells[0].snapshots' "$profile.1")"
    done
}

@test "with compressed tables, each column is exact whichever others are chosen" {
    local flags='-gz -fno-asynchronous-unwind-tables -fno-unwind-tables' columns
    for columns in libdw libdw+ libunwind+ cached libdw,libdw+,libunwind+,cached; do
        stepwind check "$root/targets/recursion.c" --arch "$arch" --cflags "$flags" --unwinder "$columns"
    done
}
