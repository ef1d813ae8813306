#!/usr/bin/env bash
# The last job of a pipeline: merges what matrix-job.sh left for each architecture, and writes
# matrix.html, junit.xml, summary.md and results.json in DIRECTORY/report, with the manual that
# the page links to.
#
#   ci/matrix-merge.sh DIRECTORY ARCH...
#
# The exit status is 1 if a result is unexpected, and 2 if a job left none. The reports then hold
# the other jobs' results.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
if (($# < 2)); then
    echo "usage: $0 DIRECTORY ARCH..." >&2
    exit 2
fi

report=$1/report results=() missing=() status=0
for arch in "${@:2}"; do
    if [[ -e $1/$arch.json ]]; then
        results+=("$1/$arch.json")
    else
        missing+=("$arch")
    fi
done
rm -f -- "$report"/{matrix.html,junit.xml,summary.md,results.json}
mkdir -p -- "$report"

if ((${#results[@]})); then
    "$root/ci/host-packages.sh" build
    make -s -C "$root" || exit 3
    cp -RT -- "$root/docs" "$report/manual"
    "$root/build/stepwind" report "${results[@]}" --html "$report/matrix.html" --manual manual \
        --junit "$report/junit.xml" --markdown "$report/summary.md" --json "$report/results.json" ||
        status=$?
fi
if ((${#missing[@]})); then
    echo "stepwind: no results from the job for: ${missing[*]}" >&2
    printf '\n**No results from the job for: %s**\n' "${missing[*]}" >>"$report/summary.md"
    status=2
fi
if [[ -n ${GITHUB_STEP_SUMMARY:-} && -e $report/summary.md ]]; then
    cat "$report/summary.md" >>"$GITHUB_STEP_SUMMARY"
fi
exit "$status"
