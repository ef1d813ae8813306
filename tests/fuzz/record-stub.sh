#!/usr/bin/env bash
# Records conversations with QEMU's stub as inputs for stub.c. They follow the order of stepwind's
# requests, so they go stale when that changes. The corpus has only csky's, in which the target
# description and the vDSO are ours.
#
#   tests/fuzz/record-stub.sh BUILD_DIRECTORY ARCH OUTPUT_DIRECTORY
set -euo pipefail
build=$(realpath "$1") arch=$2 out=$(realpath "$3")
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fact() { "$root/ci/setup.sh" "$1" | sed -n "s/^$2=//p"; }

# record FIXTURE [--board]: the guest is the one inside a recording of fixtures/replay.
record() {
    local input=$out/$arch-$1 port
    "$build/stepwind" export "$root/fixtures/replay/$arch/$1.swr" --snapshot 0 --core core 2>/dev/null
    install core.root/bin/* guest
    { cat guest && printf '\nthe stub says:\n'; } >"$input"
    rm -f socket
    env -i "$(fact "qemu:$arch" program)" -g ./socket ./guest &
    until [[ -S socket ]]; do sleep 0.1; done
    read -r port < <(exec "$build/tests/tools/relay-stub" "${@:2}" ./socket "$input")
    "$build/stepwind" check guest --remote "127.0.0.1:$port" --unwinder fp >/dev/null || (($? == 1))
    wait
}

record leaf --board
record recursion --board
record signal
