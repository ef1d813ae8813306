#!/usr/bin/env bash
# Checks that Csmith's programs print the same checksum under qemu-csky as when they are built for
# i686 and run on the host, which has to be x86.
#
#   ci/csky-csmith.sh all|slice|SEED...
#
# The seed also chooses among -O0, -O2 and -Os for csky. Csmith doesn't promise that a program
# ends, so one that runs for a second on the host is skipped.
set -euo pipefail
# shellcheck source=tests/qemu-csky/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

# judge SEED
judge() {
    local levels=(-O0 -O2 -Os) flags=(-w -static -I "$include" random.c) level expected actual
    level=${levels[$1 % 3]}
    if ! { "$csmith" --seed "$1" >random.c && "$host_cc" "${flags[@]}" -o host; }; then
        echo "FAIL seed $1 doesn't build for the host"
    elif ! expected=$(limited 1 ./host 2>errors); then
        echo "skip seed $1 doesn't finish on the host"
    elif ! "$cc" "$level" "${flags[@]}" -o guest; then
        echo "FAIL seed $1 $level doesn't build for csky"
    elif actual=$(limited 120 "$qemu" ./guest 2>&1) &&
        [[ $actual == "$expected" && $actual == 'checksum = '* ]]; then
        echo "pass seed $1 $level"
    else
        echo "FAIL seed $1 $level prints '${actual//$'\n'/ }', not '$expected';" \
            "repeat it with: ci/csky-csmith.sh $1"
    fi
}

if [[ $* == all ]]; then
    seeds=({1..240}) least=200
elif [[ $* == slice ]]; then
    seeds=({1..9}) least=7
elif [[ $* =~ ^[1-9][0-9]{0,8}( [1-9][0-9]{0,8})*$ ]]; then
    seeds=("$@") least=1
else
    usage 'all|slice|SEED...'
fi
if [[ $(uname -m) != x86_64 ]]; then
    echo "$0: the reference programs are for i686, and this host is $(uname -m)" >&2
    exit 3
fi
csmith=$(fact csmith program)
include=$(fact csmith include)
host_cc=$(fact gcc:i686 bin)/cc
export csmith include host_cc
find_csky_tools

printf '%s\n' "${seeds[@]}" | judge_all "$least"
