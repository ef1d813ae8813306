#!/usr/bin/env bash
# Has perf unwind perf.data, and holds the last sample's chain against expected.txt. README says
# what it shows.
#
#   ./run.sh [[EMULATOR OPTION...] PERF]
#
# The status is 0 if the chain is right, 1 if it is wrong, and 125 if perf can't be run.
# shellcheck disable=SC2154 # settings.sh sets the variables
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=/dev/null
source "$here/settings.sh"
(($#)) || set -- perf
export PERF_CONFIG=/dev/null DEBUGINFOD_URLS='' LC_ALL=C

"$@" version || exit 125
options=(--input "$here/perf.data" --symfs "$here/root" --fields 'time,ip' --no-inline --force)
# A perf that lacks this option has one path, which was chosen when it was built.
[[ $("$@" script -h 2>&1) != *--unwind-style* ]] || options+=(--unwind-style "$style")
status=0
printed=$("$@" --no-pager script "${options[@]}") || status=$?
if ((status > 128 && status < 192)); then
    echo "     WRONG: perf crashes"
    exit 1
fi
((status == 0)) || exit 125
# Each sample starts with its time and a colon.
mapfile -t chain < <(sed -n "/ $time:/,\$p" <<<"$printed" | sed 's/.*://' | grep -o '[0-9a-f]\+')

depth=0 faults=0
wrong() { echo "     WRONG: $*" && faults=$((faults + 1)); }

# perf prints an address, or in older versions an offset in the binary; and a caller's less one.
matches() { ((0x${chain[depth]} == $1 || (depth > 0 && 0x${chain[depth]} == $1 - 1))); }

while read -r address offset place; do
    if [[ $address == '#'* ]]; then
        continue
    elif [[ $address == end ]]; then
        ((depth == ${#chain[@]})) || wrong "the stack ends here, and perf goes on to 0x${chain[depth]}"
        break
    elif ((depth == ${#chain[@]})); then
        wrong "the chain ends before $address $place"
        break
    elif matches "$address" || matches "$offset"; then
        printf '#%-3d %s %s\n' "$depth" "$address" "$place"
    else
        printf '#%-3d 0x%s\n' "$depth" "${chain[depth]}"
        wrong "it should be $address $place"
    fi
    depth=$((depth + 1))
done <"$here/expected.txt"
((faults == 0)) || { echo 'The chain is wrong.' && exit 1; }
echo 'The chain is right.'
