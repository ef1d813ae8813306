#!/usr/bin/env bash
# Times `check` with its default unwinders, with reuse and without. `make bench-pipeline` calls it,
# and docs/figures.md has its results.
#
#   tests/bench/default-check.sh STEPWIND [ARCH]
set -euo pipefail
stepwind=$(realpath -e "$1")
arch=${2:-riscv64}
cd "$(dirname "$0")/../.."

# judge COMMAND...: status 1 is a verdict on the raw libraries.
judge() {
    "$@" >"$work/output" 2>&1 || (($? == 1)) || { cat "$work/output" >&2 && exit 1; }
}

# seconds SOURCE DEPTH INSTRUCTIONS OPTION...: the processor time to judge a recording of them.
seconds() {
    judge "$stepwind" check "$1" --arch "$arch" --cflags -Itargets/include --unwinder cached \
        --max-instructions "$3" --save "$work/part.swr" -- "$2"
    judge /usr/bin/time -qo "$work/time" -f '%U %S' "$stepwind" check "$work/part.swr" --jobs 1 \
        "${@:4}"
    awk '{ print $1 + $2 }' "$work/time"
}

# row LABEL SOURCE DEPTH
row() {
    local start reused whole
    start=$(seconds "$2" "$3" 1)
    reused=$(seconds "$2" "$3" 100000)
    whole=$(seconds "$2" "$3" 10000 --whole-walks)
    awk -v label="$1" -v depth="$3" -v start="$start" -v reused="$reused" -v whole="$whole" 'BEGIN {
        printf "%-12s %5d %7.2f s %7.0f s %7.0f s\n",
            label, depth, start, (reused - start) * 10, (whole - start) * 100
    }'
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$stepwind" setup --arch "$arch" >/dev/null
echo 'Processor time of check with its default unwinders: to start, and for a million instructions'
printf '%-12s %5s %9s %9s %9s\n' "$arch" depth start reused whole
for depth in 20 200; do
    row 'a short loop' tests/e2e/stub/deep.c "$depth"
    row "libc's work" tests/bench/at-depth.c "$depth"
done
