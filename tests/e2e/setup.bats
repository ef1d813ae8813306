#!/usr/bin/env bats
# ci/setup.sh: its stages, with toy recipes in a cache of their own, and what it asks of apt.
# shellcheck disable=SC2030,SC2031 # each test has its own variables

bats_require_minimum_version 1.5.0

fact() { "$root/ci/setup.sh" "$1" | sed -n "s/^$2=//p"; }

setup() {
    root=$(realpath "$BATS_TEST_DIRNAME/../..")
    cd "$BATS_TEST_TMPDIR" || return
    scratch_cache=$PWD/cache
    export root notes=$PWD
    # Two stages. Each notes that it ran, and the second waits for as long as ./hold exists.
    cat >toy.sh <<'SCRIPT'
set -euo pipefail
shopt -s inherit_errexit
exec {progress}>&2
source "$root/toolchains/recipes/stage.sh"
first() { echo first >>"$notes/runs"; }
second() {
    echo second >>"$notes/runs"
    echo "$PWD" >"$notes/work"
    [[ -z $(find . "$out" -mindepth 1) ]]
    touch leftover "$out/partial"
    while [[ -e $notes/hold ]]; do sleep 0.05; done
    test ! -e "$notes/fail" || ls /no-such-file
    mv "$out/partial" "$out/whole"
}
stage first "$(digest "${KEY:-}")" "the first stage" first
stage second "$(digest "${KEY:-}")" "the second stage" second
report result "$(ls "$staged")"
SCRIPT
}

teardown() { rm -f hold; }

toy() { STEPWIND_CACHE=$scratch_cache bash toy.sh; }

wait_until() {
    for _ in {1..1200}; do
        ! "$@" || return 0
        sleep 0.05
    done
    return 1
}

is_half_built() { compgen -G "$scratch_cache/second-*/partial" >/dev/null; }

runs() { paste -s -d ' ' runs; }

# An apt-get that notes its arguments, and fails to fetch anything but the index.
without_archive() {
    mkdir -p stubs
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'echo "$*" >>"$notes/requests"' '[ "$*" = "-q update" ]' \
        >stubs/apt-get
    chmod +x stubs/apt-get
    PATH=$PWD/stubs:$PATH STEPWIND_MIRROR=file:///none "$@"
}

@test "a stage runs once, and again when its key changes" {
    toy
    run -0 toy
    [[ $output == result=whole && $(runs) == 'first second' ]]
    KEY=changed toy
    [[ $(runs) == 'first second first second' ]]
}

@test "after a kill, only the interrupted stage starts again, with nothing left over" {
    touch hold
    STEPWIND_CACHE=$scratch_cache setsid bash toy.sh 3>&- &
    local group=$!
    wait_until is_half_built
    kill -KILL -- "-$group"
    wait "$group" || true
    rm hold
    run -0 --separate-stderr toy
    [[ $output == result=whole && $(runs) == 'first second second' ]]
}

@test "a failed stage shows the cause and its log, and doesn't count as done" {
    touch fail
    run -3 toy
    [[ $output == *no-such-file*"the second stage failed; the whole log is $scratch_cache/logs/"* ]]
    rm fail
    run -0 --separate-stderr toy
    [[ $output == result=whole ]]
}

@test "a second run waits for the stage that the first is building" {
    touch hold
    toy >one 3>&- &
    local one=$!
    wait_until is_half_built
    toy >two 3>&- &
    local two=$!
    wait_until grep -q -- "-> FLOCK .*:$(stat -c %i "$scratch_cache"/locks/second-*) " /proc/locks
    rm hold
    wait "$one"
    wait "$two"
    [[ $(<one) == result=whole && $(<two) == result=whole && $(runs) == 'first second' ]]
}

@test "a cache with spaces and accents in its path builds in a plain one" {
    scratch_cache="$PWD/mes outils à moi"
    run -0 --separate-stderr toy
    [[ $output == result=whole && $(<work) != *' '* ]]
    rmdir "$(dirname "$(<work)")"
}

@test "only the packages of the architecture asked for are fetched" {
    STEPWIND_CACHE=$scratch_cache run -3 without_archive "$root/ci/setup.sh" gcc:riscv64
    [[ $output == *'unpacking GCC and glibc for riscv64 failed'* ]]
    diff requests - <<'REQUESTS'
-q update
-q -y install --download-only g++-14-riscv64-linux-gnu libc6-dev-riscv64-cross
REQUESTS
}

@test "what is in the cache needs no archive" {
    "$root/ci/setup.sh" gcc:riscv64 libunwind:riscv64 | sort >online
    without_archive "$root/ci/setup.sh" gcc:riscv64 libunwind:riscv64 | sort | diff online -
    [[ -s online && ! -e requests ]]
}

@test "a wrong component, architecture or setting is named" {
    export STEPWIND_CACHE=$scratch_cache
    run -3 "$root/ci/setup.sh" gdb
    [[ $output == *'no such component: gdb'* ]]
    run -3 "$root/ci/setup.sh" libunwind:mips
    [[ $output == *"no recipe for the architecture 'mips'"* ]]
    run -3 "$root/ci/setup.sh" clang:csky
    [[ $output == *'clang has no csky target'* ]]
    STEPWIND_LIBUNWIND=$PWD run -3 "$root/ci/setup.sh" libunwind:arm64
    [[ $output == *"STEPWIND_LIBUNWIND=$PWD is not the top of libunwind's source tree"* ]]
    STEPWIND_CSKY_TOOLCHAIN=$PWD/none- run -3 "$root/ci/setup.sh" gcc:csky
    [[ $output == *"there is no program $PWD/none-gcc"* ]]
    STEPWIND_CSKY_TOOLCHAIN=/usr/bin/ run -3 "$root/ci/setup.sh" gcc:csky
    [[ $output == *"not for csky's ABIv2"* ]]
}

@test "each libunwind adapter exports the interface and nothing else" {
    local arch
    for arch in riscv64 arm64 ppc64 ppc64le loongarch64 csky; do
        run -0 nm -D --defined-only --format=just-symbols "$(fact "libunwind:$arch" adapter)"
        [[ ${lines[*]} == 'stepwind_unwinder stepwind_variants' ]]
    done
    [[ $(fact libunwind:csky version) == *" with stepwind's csky port" ]]
}

@test "options replace the variables, and reach each of several components" {
    export STEPWIND_CACHE=$scratch_cache
    STEPWIND_LIBUNWIND=other run -3 "$root/ci/setup.sh" --libunwind 'my tree' libunwind:{arm64,ppc64}
    [[ $(grep -c -e "--libunwind my tree is not the top" <<<"$output") == 2 ]]
    STEPWIND_JOBS=-9 run -3 "$root/ci/setup.sh" --jobs 1 --if-ready lld mold
    [[ -z $output && -z $(ls "$scratch_cache") ]]
    run -2 "$root/ci/setup.sh" --jobs 0 lld
    [[ $output == *'--jobs needs a positive number'* ]]
    run -2 "$root/ci/setup.sh" --fast lld
    [[ $output == *'no such option: --fast'* ]]
}

@test "the cross GCC and clang link with lld and mold" {
    local compiler linker
    echo 'int main(void) { return 0; }' >empty.c
    for compiler in gcc clang; do
        for linker in lld mold; do
            "$(fact "$compiler:riscv64" bin)/cc" -B "$(fact "$linker" bin)" -fuse-ld="$linker" empty.c
            readelf -p .comment a.out >comments
            grep -i "$linker" comments
            grep -i "$compiler" comments
        done
    done
}
