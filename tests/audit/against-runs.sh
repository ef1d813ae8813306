#!/usr/bin/env bash
# Holds `stepwind audit` against execution: at no instruction that ran may it accuse a row that the
# cfi column found right, or pass one that it found wrong. Prints the counts of each architecture.
#
#   tests/audit/against-runs.sh BUILD [--arch A,..] [--profile P,..] [--every N] [--random N]
#
#   --every N    only every Nth pair of a case and a profile
#   --random N   N Csmith programs too, from seed 1 (100)
set -euo pipefail
build=$(realpath -e "$1")
root=$(dirname "$(realpath "$0")")/../..
arches='' profiles='' every=1 random=100
for (( ; $# > 2; )); do
    case $2 in
    --arch) arches=$3 ;;
    --profile) profiles=$3 ;;
    --every) every=$3 ;;
    --random) random=$3 ;;
    *) echo "no such option: $2" >&2 && exit 2 ;;
    esac
    shift 2
done
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

listed() { "$build/stepwind" list --json - | jq -r ".$1[].name"; }

# record NAME ARGUMENT...: prints the recording's path. A cell that is skipped has none.
record() {
    local status=0
    "$build/stepwind" check "${@:2}" --unwinder cfi --jobs 1 --save "$scratch/$1.swr" \
        >"$scratch/log" 2>&1 || status=$?
    if ((status <= 1)); then
        echo "$scratch/$1.swr"
    elif ! grep -q 'is skipped: \|has no recording' "$scratch/log"; then
        cat "$scratch/log" >&2
        return "$status"
    fi
}

record_cases() {
    local profile name cases count=0
    cases=$(listed cases)
    for profile in ${profiles//,/ }; do
        for name in $cases; do
            ((count++ % every)) || record "$name.$profile" "$arch/$name/$profile" || return
        done
    done
}

record_random() {
    local facts seed levels=(-O2 -O0 -Os -O3 '-O2 -fno-omit-frame-pointer')
    ((random)) || return 0
    facts=$("$root/ci/setup.sh" csmith)
    for ((seed = 1; seed <= random; seed++)); do
        (cd "$scratch" && "$(sed -n 's/^program=//p' <<<"$facts")" --seed $seed --no-checksum -o random.c)
        record "csmith-$seed" "$scratch/random.c" --arch "$arch" --max-instructions 20000 --cflags \
            "${levels[seed % ${#levels[@]}]} -w -fno-inline -fasynchronous-unwind-tables \
             -I '$(sed -n 's/^include=//p' <<<"$facts")'" || return
    done
}

[[ $profiles ]] || profiles=$(listed profiles)
[[ $arches ]] || arches=$(listed architectures)
status=0
for arch in ${arches//,/ }; do
    { record_cases && record_random; } | "$build/tests/tools/audit-against-runs" |
        sed "s/^/$arch: /" || status=1
done
exit $status
