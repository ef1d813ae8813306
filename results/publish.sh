#!/usr/bin/env bash
# Writes matrix.html, matrix.md and matrix.svg in DIRECTORY. `make publish` calls it.
#
#   [RESULTS=FILE.json] [BENCH=FILE.json] results/publish.sh BUILD_DIRECTORY DIRECTORY
#
# What isn't given is measured, and kept in BUILD_DIRECTORY. Unexpected results are published as
# such, and the exit status is then 1.
set -euo pipefail
stepwind=$1/stepwind

# Status 1 still leaves whole results.
measure() { "$stepwind" "$@" || (($? == 1)); }

if [[ -z ${RESULTS:-} ]]; then
    RESULTS=$1/results.json
    measure run --arch all --profile all --excerpts --json "$RESULTS"
fi
if [[ -z ${BENCH:-} ]]; then
    BENCH=$1/bench.json
    measure bench --arch all --json "$BENCH"
fi
mkdir -p -- "$2"
# The page is read in a clone, where the manual is beside results/.
"$stepwind" report "$RESULTS" "$BENCH" --manual ../docs \
    --html "$2/matrix.html" --markdown "$2/matrix.md" --svg "$2/matrix.svg"
