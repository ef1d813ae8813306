#!/usr/bin/env bash
# Plants one-line faults in a copy of a library, one at a time, and runs the suite on each.
# docs/mutants.md has the method. The verdicts go to BUILD/mutation/LIBRARY/verdicts, as lines of
# NAME, OLD TEXT, NEW TEXT, VERDICT, and for one that is caught the CELL and its ENTRY.
#
#   tests/mutants/mutants.sh BUILD libdw|libunwind [OPTION...]
#
#   --seed N      draws another sample
#   --count N     stops when N mutants have compiled
#   --faults F    plants the faults in this file, such as named.tsv, and not a sample
#   --arch A,..   only these targets
#   --part P,..   only these parts of the suite; see suite.sh
#   --most N      at most N batches for each mutant, for a first look at the survivors
#   --resume      keeps what the last run found, and goes on with its survivors
#
# shellcheck disable=SC2034,SC2154 # the files that it reads share these variables
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
unset MAKEFLAGS MFLAGS MAKELEVEL
here=$(dirname "$(realpath "$0")")
root=${here%/tests/mutants}
# shellcheck source=tests/mutants/libraries.sh
source "$here/libraries.sh"
# shellcheck source=tests/mutants/suite.sh
source "$here/suite.sh"

# A survivor that survivors.tsv explains is tried on this many batches, and others on all.
EXPLAINED_BATCHES=3

die() {
    [[ ! -s ${work:-}/log ]] || tail -n 20 "$work/log" >&2
    echo "$0: $*" >&2
    exit 2
}

read_options() {
    seed=1 count=150 most=99 faults='' resume=''
    arches=(riscv64 ppc64 arm64 csky loongarch64 ppc64le)
    while (($#)); do
        case $1 in
        --seed) seed=$2 ;;
        --count) count=$2 ;;
        --most) most=$2 ;;
        --faults) faults=$2 ;;
        --arch) IFS=, read -ra arches <<<"$2" ;;
        --part) IFS=, read -ra parts <<<"$2" ;;
        --resume) resume=yes && set -- "$1" "$@" ;;
        *) die "no such option: $1" ;;
        esac
        shift 2
    done
    [[ $seed$count$most =~ ^[0-9]+$ ]] || die "--seed, --count and --most take numbers"
}

# Puts back the files that differ from the pinned ones, and leaves the others' times alone.
restore() {
    local file
    for file in "${files[@]}"; do
        cmp -s "$pinned/$file" "$tree/$file" || cp "$pinned/$file" "$tree/$file"
    done
}

# Prints NAME, OLD TEXT and NEW TEXT of every fault that can be made, in the order that the seed gives.
all_faults() {
    local file
    for file in "${files[@]}"; do
        awk -v file="$file" '$1 == file { print $2 }' "$work"/coverage/*/* |
            awk -v name="$file" -v seed="$seed" -f "$here/faults.awk" - "$pinned/$file"
    done | sort -n | cut -f 2-
}

is_explained() {
    [[ -n $(awk -f "$here/reason.awk" -v name="$1" -v reached=1 "$here/survivors.tsv") ]]
}

# plant FILE LINE COLUMN OLD_TEXT NEW_TEXT
plant() {
    local text
    restore
    text=$(sed -n "$2p" "$pinned/$1")
    text=${text//$'\t'/ }
    [[ ${text:$3-1} == "$4"* ]] || die "$1 has no '$4' at $2:$3"
    {
        head -n "$(($2 - 1))" "$pinned/$1"
        printf '%s\n' "${text:0:$3-1}$5${text:$3-1+${#4}}"
        tail -n "+$(($2 + 1))" "$pinned/$1"
    } >"$tree/$1"
}

# try NAME OLD_TEXT NEW_TEXT: prints its line of the verdicts.
try() {
    local file line column through
    IFS=: read -r file line column _ <<<"$1"
    plant "$file" "$line" "$column" "$2" "$3"
    mapfile -t through < <(batches_through "$file" "$line" | sed -n "1,${most}p")
    ! is_explained "$1" || through=("${through[@]:0:EXPLAINED_BATCHES}")
    if ((${#through[@]})); then
        try_batches "$1" "${through[@]}"
    else
        # No case runs the line, so the mutant is only compiled, for a target that has the line.
        through=("$(grep -rlP "^$file\t$line\t" "$work/coverage" | sort | head -n 1)")
        try_batches "$1" "$(basename "${through[0]%/*}")/none"
        [[ $verdict != survived ]] || verdict=unreached
    fi
    "${library}_forget"
    printf '%s\t%s\t%s\t%s\n' "$@" "$verdict"
}

# try_all FILE: tries those of its faults that have no final verdict, file by file, so that
# little is recompiled.
try_all() {
    local name old new
    while IFS=$'\t' read -r -u 3 name old new; do
        awk -F '\t' -v name="$name" '$1 == name && $4 ~ /caught|uncompiled/ { print; found = 1; exit }
            END { exit !found }' "$work/earlier" >"$work/verdict" ||
            try "$name" "$old" "$new" >"$work/verdict"
        tee -a "$work/earlier" <"$work/verdict" >>"$work/verdicts"
        cut -f 1,4- "$work/verdict"
    done 3< <(sort -V "$1")
}

try_sample() {
    local drawn=0 wanted
    all_faults >"$work/faults"
    while wanted=$((count - $(sed '/\tuncompiled$/d' "$work/verdicts" | wc -l))) && ((wanted)); do
        sed -n "$((drawn + 1)),$((drawn + wanted))p" "$work/faults" >"$work/drawn"
        [[ -s $work/drawn ]] || break
        try_all "$work/drawn"
        drawn=$((drawn + wanted))
    done
    echo "$seed" >"$work/seed"
}

[[ ${2:-} == libdw || ${2:-} == libunwind ]] || die "name a build directory, and libdw or libunwind"
build=$(realpath -e "$1") library=$2
read_options "${@:3}"
tree=$build/mutation/$library-tree work=$build/mutation/$library${faults:+-named}
mkdir -p "$work"
exec {lock}>"$tree.lock"
flock "$lock"
"${library}_open"
restore
trap restore EXIT
[[ -n $resume ]] || rm -rf "$work"/{earlier,passed}
touch "$work/earlier"
: >"$work/verdicts"
survey
if [[ -n $faults ]]; then
    sed -n "s/^$library\t//p" "$faults" >"$work/drawn"
    try_all "$work/drawn"
else
    try_sample
fi
