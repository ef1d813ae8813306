# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # the tests and bats share these variables
# What the tests of capture, judging and the commands share. ARCH= narrows the list of targets.

bats_require_minimum_version 1.5.0

root=$(realpath "$BATS_TEST_DIRNAME/../..")
guests=$root/tests/guests
build=${STEPWIND_BUILD:-$root/build}
unwinders=$build/tests/unwinders
all_arches=${ARCH:-riscv64 arm64 ppc64 ppc64le loongarch64 csky}
read -ra arches <<<"${all_arches//,/ }"
# For the tests where the target makes no difference.
arch=${arches[0]}
PATH=$build:$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir temporary
    export TMPDIR=$PWD/temporary
}

# for_each_arch COMMAND...: runs it with each $arch in turn.
for_each_arch() {
    local arch
    for arch in "${arches[@]}"; do
        echo "on $arch:"
        "$@"
    done
}

fact() { "$root/ci/setup.sh" "$1" | sed -n "s/^$2=//p"; }

# cross TOOL ARGUMENT...: runs a tool of $arch's toolchain.
cross() { "$(fact "gcc:$arch" bin)/$1" "${@:2}"; }

# compile OUTPUT ARGUMENT...: as the O2 profile does.
compile() {
    cross cc -O2 -g -fasynchronous-unwind-tables -fPIE -pie -Wl,-z,now -I "$root/targets/include" \
        -o "$@"
}

tiny_flags=(-nostdlib -static -fno-pie -no-pie '-Wl,--eh-frame-hdr')
build_tiny() { compile tiny "$guests/tiny.c" "${tiny_flags[@]}"; }

# Makes ./failing, which is $arch's QEMU until it is given a guest.
make_failing_qemu() {
    printf '#!/bin/sh\n[ $# -lt 5 ] && exec "%s" "$@"\n' "$(fact "qemu:$arch" program)" >failing
    chmod +x failing
}

# record FILE ARGUMENT...: saves a recording, whatever the verdict.
record() {
    stepwind check --arch "$arch" --unwinder fp --save "$@" >/dev/null || (($? == 1))
}

# holds FILE FILTER: the jq filter is true of the file.
holds() {
    jq -e "$2" "$1" >/dev/null || {
        echo "not true: $2"
        jq -c '.cells[]? // .' "$1"
        return 1
    }
}

# says TEXT: the last `run` printed it.
says() {
    [[ $output == *"$1"* ]] || {
        printf 'expected: %s\nprinted: %s\n' "$1" "$output"
        return 1
    }
}

# refuses STATUS TEXT ARGUMENT...: stepwind ends with this status and this on standard error.
refuses() {
    status=0
    output=$(stepwind "${@:3}" 2>&1 >/dev/null) || status=$?
    says "$2" || return
    ((status == $1)) || {
        echo "stepwind ${*:3}: status $status, not $1"
        return 1
    }
}

# await COMMAND...: for as long as a very busy machine could need.
await() {
    for _ in {1..1200}; do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 0.05
    done
    return 1
}

# A limit on the size of files stands in for a disk with this many KiB left.
with_room() { (ulimit -f "$1" && "${@:2}"); }

# capped MEBIBYTES COMMAND...: with that much data, and ten seconds of processor time.
capped() { (ulimit -d $(($1 << 10)) -t 10 && "${@:2}"); }
