#!/usr/bin/env bash
# Runs the rebuilt programs of one architecture, and prints its figures as lines of JSON.
#
#   tests/frame-pointers/measure.sh BUILD_DIRECTORY ARCH
#
# The recordings and whole results stay in BUILD_DIRECTORY/frame-pointers/ARCH.
set -euo pipefail
build=$(realpath -e "$1") arch=$2
cd "$(dirname "$0")/../.."
out=$build/frame-pointers/$arch
# A prime, so that it doesn't keep step with a loop.
stride=5003
perf_stack=8192
records=fp,fp+ tables=libdw,libunwind,cached

facts=$(ci/setup.sh "gcc:$arch" "rebuilt:$arch")
fact() { sed -n "/^\[${2:-rebuilt}:/,/^\[/s/^$1=//p" <<<"$facts"; }

# stepwind STEM COMMAND...: status 1 is a mismatch, and figures.jq refuses results that aren't whole.
stepwind() {
    "$build/stepwind" "${@:2}" >>"$1.txt" 2>>"$1.log" || (($? == 1)) ||
        { echo "frame-pointers: stepwind $2 failed; see $1.log" >&2 && return 3; }
}

# measure BUILD PROGRAM INPUT ARGUMENT...: `mixed` is the programs of `with` on the pinned glibc.
measure() {
    local stem=$out/$1-$2 sysroot timed=$records judged=$records,libdw
    echo "frame-pointers: $2 on $arch, $1" >&2
    sysroot=$(fact "$1_sysroot")
    [[ $1 != without ]] || timed=$tables judged=$records,$tables
    stepwind "$stem" check "$(fact "${1/mixed/with}_programs")/$2" --every $stride --stdin "$3" \
        --sysroot "${sysroot:-$(fact sysroot gcc)}" --unwinder $judged --whole-walks --timeout 900 \
        --save "$stem.swr" --json "$stem.whole.json" -- "${@:4}"
    [[ $1 != without ]] || stepwind "$stem" check "$stem.swr" --stack-size $perf_stack \
        --unwinder $tables,perf-libdw --whole-walks --json "$stem.cut.json"
    [[ $1 == mixed ]] ||
        stepwind "$stem" bench "$stem.swr" --unwinder $timed --samples 1024 --json "$stem.bench.json"
}

# The bytes in the executable sections of the programs, the loader, libc and libm.
code_size() {
    local size total=0
    for size in $("$(fact bin gcc)/objdump" -hw "$(fact "$1_programs")"/* \
        "$(fact "$1_sysroot")"/lib/*.so.[0-9] | awk '/ CODE/ { print $3 }'); do
        total=$((total + 16#$size))
    done
    echo $total
}

rm -rf "$out"
mkdir -p "$out"
for kind in with without mixed; do
    measure $kind bzip2 COPYING --compress --stdout
    measure $kind duktape targets/bench/tour.js --run-stdin
    measure $kind lua COPYING tests/frame-pointers/workload.lua
done

jq -cn -f tests/frame-pointers/figures.jq --arg arch "$arch" --arg facts "$facts" \
    --argjson registers "$("$build/tests/tools/describe-arch" "$arch" "$(fact with_programs)/lua" |
        sed -n 's/^sampled_registers //p')" \
    --argjson code "{\"with\": $(code_size with), \"without\": $(code_size without)}" "$out"/*.json
