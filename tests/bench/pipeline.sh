#!/usr/bin/env bash
# Times capture and judging on one architecture. `make bench-pipeline` calls it, and
# docs/figures.md has its results.
#
#   tests/bench/pipeline.sh STEPWIND [ARCH]
set -euo pipefail
stepwind=$(realpath -e "$1")
arch=${2:-riscv64}
cd "$(dirname "$0")/../.."

fact() { ci/setup.sh "$1" | sed -n "s/^$2=//p"; }

# measure LABEL INSTRUCTIONS COMMAND...
measure() {
    /usr/bin/time -o "$work/time" -f '%e %U %S %M' "${@:3}" >"$work/output" 2>&1 </dev/null ||
        { cat "$work/output" >&2 && return 1; }
    awk -v label="$1" -v count="$2" '{
        printf "%-28s %4d M %7.2f s %7.2f s %8.2f M/s %5d MB\n",
            label, count / 1e6, $1, $2 + $3, count / $1 / 1e6, $4 * 1024 / 1e6
    }' "$work/time"
}

# capture LABEL INSTRUCTIONS PROGRAM ARGUMENT...: records on one core, and reads the last snapshot.
capture() {
    measure "$1" "$2" taskset -c 0 "$stepwind" show "$3" --max-instructions "$2" \
        --snapshot $(($2 - 1)) "${@:4}"
}

judge() {
    measure "check with cached, Duktape" "$1" "$stepwind" check "$work/duktape" --unwinder cached \
        --max-instructions "$1" --timeout 0 "${tour[@]}"
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$stepwind" setup --arch "$arch" >/dev/null
build=("$(fact "gcc:$arch" bin)/cc" -O2 -w -fasynchronous-unwind-tables '-Wl,-z,now')
duktape=$(fact duktape source)
"${build[@]}" "$duktape"/{duktape,duk_cmdline}.c targets/bench/clock.c -lm -o "$work/duktape"
"${build[@]}" -Itargets/include tests/e2e/stub/deep.c -o "$work/deep"
{ echo 'for (;;) (function () {' && cat targets/bench/tour.js && echo '})();'; } >"$work/endless.js"
tour=(--stdin "$work/endless.js" -- --run-stdin)

printf '%-22s %12s %9s %9s %12s %8s\n' "$arch" instructions elapsed processor rate peak
capture "capture, 1 call deep" 10000000 "$work/deep" -- 1
capture "capture, 1,000 calls deep" 10000000 "$work/deep" -- 1000
capture "capture, Duktape" 10000000 "$work/duktape" "${tour[@]}"
capture "capture, Duktape" 100000000 "$work/duktape" --timeout 0 "${tour[@]}"
judge 10000000
judge 100000000

"$stepwind" check "$work/duktape" --unwinder cached --max-instructions 1000000 \
    --save "$work/million.swr" "${tour[@]}" >/dev/null 2>&1
echo "A million instructions of Duktape, with its ELF files: $(stat -c %s "$work/million.swr") bytes"

echo
tests/bench/default-check.sh "$stepwind" "$arch"
