#!/usr/bin/env bash
# Builds the test against an unwinder that implements unwinder.h, and runs it. README says what it
# shows.
#
#   ./run.sh FILE.so
#
# The status is 0 if the walk is right, 1 if it is wrong, and 125 if there is none.
set -euo pipefail
trap 'exit 125' ERR

(($# == 1)) || { echo "usage: $0 FILE.so" >&2 && false; }
unwinder=$(realpath -e -- "$1")
cd "$(dirname "$0")"
# shellcheck disable=SC2086 # each may be several words
${CC:-cc} ${CFLAGS:--g} main.c snapshot.c "$unwinder" -o test
exec ./test
