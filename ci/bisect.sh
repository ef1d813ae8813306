#!/usr/bin/env bash
# For `git bisect run`, in the tree of the library or compiler under test. It is installed as
# stepwind-bisect.
#
#   ci/bisect.sh [--build SHELL_COMMAND] STEPWIND_ARGUMENT...
#
# A commit is good if the results are as expected, and bad if they aren't. It is skipped if the build
# command fails, or if stepwind can't build or load it. Bad usage stops the search.
set -uo pipefail
readonly good=0 bad=1 skip=125 stop=128

build=true
if [[ ${1:-} == --build && $# -gt 1 ]]; then
    build=$2
    shift 2
fi
if [[ ${1:--} == -* ]]; then
    echo "usage: git bisect run $0 [--build SHELL_COMMAND] run|check OPTION..." >&2
    exit "$stop"
fi

here=$(dirname "$(realpath "$0")")
stepwind=$(PATH=$here:$here/../build:$PATH type -P stepwind) || {
    echo "$0: can't find stepwind; build it with make" >&2
    exit "$stop"
}

if ! bash -c "$build"; then
    echo "$0: skipping this commit, which doesn't build" >&2
    exit "$skip"
fi
"$stepwind" "$@"
case $? in
0) exit "$good" ;;
1) exit "$bad" ;;
3)
    echo "$0: skipping this commit, which stepwind can't test" >&2
    exit "$skip"
    ;;
*) exit "$stop" ;;
esac
