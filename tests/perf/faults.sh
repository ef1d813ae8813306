#!/usr/bin/env bash
# Plants faults in a copy of perf's source, and shows that each turns a run with --linux red, in
# both of perf's columns and on every architecture.
#
#   tests/perf/faults.sh BUILD_DIRECTORY [--arch A,..] [--fault link,frame-pointer,pc,sp]
#
# A column that takes no step can't be broken further. So the copy is first mended where that takes
# a word, and the baselines are those of that copy.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/perf/tree.sh
source "$root/tests/perf/tree.sh"

stepwind=$(realpath "$1")/stepwind
arches=all faults=link,frame-pointer,pc,sp
for (( ; $# > 1; )); do
    case $2 in
    --arch) arches=$3 ;;
    --fault) faults=$3 ;;
    esac
    shift 2
done
[[ ,$faults =~ ^(,(link|frame-pointer|pc|sp))+$ ]] || {
    echo "$0: the faults are link, frame-pointer, pc and sp" >&2
    exit 2
}
pinned=$("$root/ci/setup.sh" linux-source | sed -n 's/^source=//p')
[[ -n $pinned ]] || {
    echo "$0: the mirror has no source of perf" >&2
    exit 3
}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# judge NAME OPTION...: leaves NAME.json, and prints the status.
judge() {
    local status=0
    "$stepwind" run --linux linux --arch "$arches" --case alloca,leaf,recursion --profile O2 \
        --unwinder perf-libdw,perf-libunwind --baseline baselines --json "$1.json" "${@:2}" \
        >/dev/null || status=$?
    echo "$status"
}

fresh_tree() {
    copy_perf_tree "$pinned" linux
    mend_perf linux
}

fresh_tree
[[ $(judge mended --update-baseline) == 0 && $(judge mended) == 0 ]]

# Red isn't enough: some cell must have failed, and for something that is blamed on perf.
# shellcheck disable=SC2016 # jq has the $s
table='def columns: [.cells[] | select(.status != "skip")] | group_by([.arch, .unwinder]);
    def exact: map(.exact) | add;
    ($mended[0] | columns) as $before | columns | to_entries[] | $before[.key] as $old | .value
    | [.[] | select(.status == "fail") | .mismatches[] | select(.blame == "perf").cause] as $causes
    | [$fault, .[0].arch, .[0].unwinder, "\($old | exact) -> \(exact) of \(map(.snapshots) | add)",
       if ($old | exact) == 0 then "untested: it takes no step even when mended"
       elif exact < ($old | exact) and $causes != [] then "red: " + ($causes | unique | join(", "))
       else "NOT NOTICED" end] | @tsv'
failed=0
for fault in ${faults//,/ }; do
    fresh_tree
    plant_in_perf linux "$fault"
    status=$(judge "$fault")
    jq -r --arg fault "$fault" --slurpfile mended mended.json "$table" "$fault.json" |
        expand -t 15,28,44,64 | tee rows
    [[ $status == 1 ]] && ! grep -q 'NOT NOTICED' rows || failed=1
done
exit "$failed"
