#!/usr/bin/env bash
# Runs the end-to-end tests: all of tests/e2e, or those that are named.
#
#   ci/end-to-end.sh BUILD_DIRECTORY [NAME...]
set -euo pipefail
cd "$(dirname "$0")/.."
files=()
for name in "${@:2}"; do
    files+=("tests/e2e/$name.bats")
done
bats --tap "${files[@]:-tests/e2e}"
