#!/usr/bin/env bash
# Runs the end-to-end tests: all of tests/e2e, or those that are named. Files run side by side, and
# each one's output is printed when it ends. The tests find the build in STEPWIND_BUILD.
#
#   tests/e2e/run.sh BUILD_DIRECTORY [NAME...]
set -euo pipefail
STEPWIND_BUILD=$(realpath -e "$1")
export STEPWIND_BUILD
cd "$(dirname "$0")/../.."
# A test that runs make is not part of the make that started it.
unset MAKEFLAGS MFLAGS MAKELEVEL

# run_file FILE: a file that breaks outside any test counts as one failed test.
run_file() {
    local log=$logs/${1##*/}.tap
    bats --tap --print-output-on-failure "$1" >"$log" 2>&1 </dev/null ||
        grep -q '^not ok ' "$log" || echo "not ok $1 doesn't run" >>"$log"
    echo "# $1 took $SECONDS s" >>"$log"
    flock "$logs" cat "$log"
}

files=(tests/e2e/*.bats)
(($# == 1)) || files=()
for name in "${@:2}"; do
    files+=("tests/e2e/$name.bats")
done
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
export logs
export -f run_file
printf '%s\0' "${files[@]}" |
    xargs -0 -n 1 -P "${STEPWIND_JOBS:-$(nproc)}" bash -c 'run_file "$@"' run_file

awk '/^not ok / { failed++; print "FAILED:", substr($0, 8) }
     /^ok / { if (/ # skip/) skipped++; else passed++ }
     END {
         printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
         exit failed || !passed
     }' "$logs"/*.tap
