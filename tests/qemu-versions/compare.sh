#!/usr/bin/env bash
# Records the same guests with the plugin under the pinned QEMU and under another, and fails unless
# the chains and the registers of their frames agree. `make qemu-versions` calls it.
#
#   tests/qemu-versions/compare.sh STEPWIND ARCH [QEMU]
#
# With no QEMU named, it builds the one in Debian's backports.
set -euo pipefail
stepwind=$(realpath -e "$1")
arch=$2
other=${3:+$(realpath -e "$3")}
root=$(realpath "$(dirname "$0")/../..")

fact() { "$root/ci/setup.sh" "$1" | sed -n "s/^$2=//p"; }

# observe OPTION...: prints the true stacks of ./guest, and how its walks and its registers fared.
observe() {
    "$stepwind" check guest --capture plugin --unwinder libdw+ --save guest.swr --json result.json \
        "$@" -- "${arguments[@]}" >/dev/null 2>&1 || (($? == 1))
    "$stepwind" show guest.swr --folded 2>&1
    jq '.cells[0] | {status, snapshots, exact, unjudged, frames, guest}' result.json
}

# compare SOURCE ARGUMENT...
compare() {
    local arguments=("${@:2}")
    "$cc" -O2 -g -fasynchronous-unwind-tables -Wl,-z,now -I "$root/targets/include" \
        "$root/tests/guests/$1" -o guest
    observe >pinned
    observe --qemu "$other" >found
    diff pinned found
    echo "$*: the same $(jq .cells[0].snapshots result.json) snapshots"
}

other=${other:-$(fact "newer-qemu:$arch" program)}
[[ -n $other ]] || {
    echo "$0: the mirror has no QEMU in Debian's backports; name one" >&2
    exit 3
}
cc=$(fact "gcc:$arch" bin)/cc
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$other" --version | sed -n 1p
echo 'int in_library(int value) { return value + 1; }' |
    "$cc" -O2 -fasynchronous-unwind-tables -fPIC -shared -x c - -o library.so
compare calls.c
compare signals.c
compare jumps.c
compare processes.c
compare unruly.c load-memfd exec ./guest load limits close busy crash
