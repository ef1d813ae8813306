#!/usr/bin/env bash
# One job of a pipeline: builds stepwind, and runs the cases of one architecture. It leaves
# DIRECTORY/ARCH.json, and a reproducer for each unexpected result in DIRECTORY/reproducers.
#
#   ci/matrix-job.sh DIRECTORY ARCH [RUN_OPTION...]
#
# Paths are relative to the caller's directory. The exit status is that of `stepwind run`.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
if (($# < 2)) || [[ ! $2 =~ ^[[:alnum:]][[:alnum:]_-]*$ ]]; then
    echo "usage: $0 DIRECTORY ARCH [RUN_OPTION...]" >&2
    exit 2
fi

# The merge must not take an earlier pipeline's result for this one's.
rm -f -- "$1/$2.json"
mkdir -p -- "$1"
"$root/ci/host-packages.sh" build
make -s -C "$root" || exit 3
exec "$root/build/stepwind" run --arch "$2" --json "$1/$2.json" --keep "$1/reproducers" "${@:3}"
