#!/usr/bin/env bats
# What a hostile recording can't do, and what outlasts a run that is killed or fills the disk.
# shellcheck disable=SC2016,SC2154 # scripts have the $s, and core.bash sets the variables

load core

# read_every_way RECORDING: writes only in ./out.
read_every_way() {
    mkdir -p out
    stepwind show "$1" >/dev/null
    stepwind check "$1" --json out/result.json >/dev/null || (($? == 1))
    stepwind explain "$1" --unwinder fp --snapshot 0 >/dev/null || (($? == 1))
    stepwind export "$1" --snapshot 0 --core out/core
    stepwind export "$1" --perf out/perf.data
    stepwind export "$1" --snapshot 0 --save out/small.swr
}

@test "a guest can write your files, but reading its recording doesn't run it" {
    printf '#include <fcntl.h>\nint main(void) { return creat("%s", 0666) < 0; }\n' "$PWD/ran" >creates.c
    record creates.swr creates.c
    rm ran
    read_every_way creates.swr
    [[ ! -e ran ]]
}

@test "the name of a file in a recording is never a path or a command" {
    build_tiny
    mkdir -p one/two
    cd one/two
    for name in "$BATS_TEST_TMPDIR/planted" ../../../planted .. '$(touch planted); touch planted'; do
        "$build/tests/tools/make-oversized" modules 1 ../../tiny ../../named.swr "$name"
        read_every_way ../../named.swr
        [[ $(ls out/core.root/*) == *"$(tr / _ <<<"${name:1}")"* ]]
        rm -r out
        [[ $(find "$BATS_TEST_TMPDIR" -mindepth 1 -printf '%P\n' | sort | xargs) == \
            'named.swr one one/two temporary tiny' ]]
    done
}

@test "a guest whose stack or chain is beyond the limits is refused in bounded time and memory" {
    for guest in huge-stack deep-chain; do
        compile guest -pthread "$guests/$guest.c"
        capped 1500 refuses 2 "beyond stepwind's limits of 256 MiB, 1048576 frames" \
            check guest --from deepest --unwinder fp --jobs 1
    done
}

# build_with_cfi DIRECTIVES FLAG...: makes ./guest, whose main starts with them.
build_with_cfi() {
    printf 'int main(void) { __asm__("%s"); }\n' "$1" >main.c
    compile guest main.c "${@:2}"
}

@test "CFI with a rule for a register beyond the limit is refused, wherever it is" {
    local message="has a rule for register 80000000, beyond stepwind's limit of 16383"
    for rule in '.cfi_offset 80000000, -8' '.cfi_undefined 80000000' '.cfi_register 80000000, 1'; do
        build_with_cfi "$rule"
        capped 1500 refuses 2 "of .eh_frame $message" check guest
    done
    cross objcopy --strip-section-headers guest
    capped 1500 refuses 2 "of .eh_frame $message" check guest
    build_with_cfi '.cfi_same_value 80000000' -fno-asynchronous-unwind-tables -fno-unwind-tables
    capped 1500 refuses 2 "of .debug_frame $message" check guest

    # Large numbers that are not columns: an offset, and the bytes of an expression.
    build_with_cfi '.cfi_offset 16383, -80000000\n.cfi_escape 0x16, 99, 5, 0x0c, 7, 255, 255, 127'
    stepwind check guest --unwinder libdw
}

# prepare_run: leaves a baseline and results, with copies. The profile `new` builds nothing that is
# in the cache yet, and its linker runs ./trouble, if there is one, once it has written the program.
prepare_run() {
    printf '#!/bin/sh\n"$@" || exit\ncase $1 in *collect2) [ ! -e "%s" ] || . "%s" ;; esac\n' \
        "$PWD/trouble" "$PWD/trouble" >wrapper
    chmod +x wrapper
    printf '[new]\ncflags=-O2 -wrapper %s\n' "$PWD/wrapper" >profiles.ini
    selection=(run --arch "$arch" --profiles profiles.ini --profile new --unwinder fp --jobs 1
        --baseline baselines --json result.json --update-baseline)
    stepwind "${selection[@]}" --case leaf
    baseline=baselines/$arch/new.txt
    cp "$baseline" earlier.txt
    cp result.json earlier.json
}

all_is_usable() {
    cmp earlier.txt "$baseline"
    cmp earlier.json result.json
    stepwind "${selection[@]}" --case leaf,tail-call
    holds result.json '[.cells[] | select(.snapshots > 0)] | length == 2'
}

@test "a run that is killed as it builds leaves results, baselines and the cache usable" {
    prepare_run
    cat >trouble <<SCRIPT
while [ "\$1" != -o ]; do shift; done
truncate -s 100 "\$2"
dirname "\$2" >"$PWD/half-built"
while [ -e "$PWD/trouble" ]; do sleep 0.05; done
exit 1
SCRIPT
    stepwind "${selection[@]}" --case leaf,tail-call >log 2>&1 3>&- &
    await test -s half-built
    kill -KILL $!
    wait $! || (($? == 137))
    rm trouble
    all_is_usable
    rm -r "$(<half-built)"
}

@test "a disk that fills as a case is built leaves them usable" {
    prepare_run
    with_room 4 run -3 stepwind "${selection[@]/result.json//dev/null}" --case leaf,tail-call
    all_is_usable
}

@test "a disk that fills as the baseline is written leaves the earlier one" {
    prepare_run
    seq -f 'plt libdw plt f%g truncated plt-stub 3' 1000 >>"$baseline"
    cp "$baseline" earlier.txt
    # This shard has only a case that skips the profile, so nothing else that is large is written.
    with_room 16 refuses 3 'new.txt: File too large' "${selection[@]}" --case dlopen,leaf,no-cfi \
        --shard 2/2
    cmp earlier.txt "$baseline"
    [[ $(ls "baselines/$arch") == new.txt ]]
}
