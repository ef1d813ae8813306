#!/usr/bin/env bash
# Puts tools in the cache, and prints where they are as a key file with a group for each.
#
#   ci/setup.sh COMPONENT...
#   ci/setup.sh --if-ready COMPONENT   builds nothing, and fails if it is not in the cache
#
# The components are elfutils, qemu-header, lld, mold, csmith and torture, and for each architecture
# gcc:ARCH, clang:ARCH, qemu:ARCH and libunwind:ARCH. docs/setup.md says what each one prints.
# Progress goes to standard error. The exit status is 3 if a tool can't be had.
#
# shellcheck disable=SC2034,SC2154 # the recipes share these variables
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
# The recipes run their own make and compilers, whatever the caller was building.
unset MAKEFLAGS MFLAGS MAKELEVEL ARCH CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS

root=$(dirname "$(dirname "$(realpath "$0")")")
exec {progress}>&2
for recipe in "$root"/ci/setup/{stage,*}.sh; do
    # shellcheck source=/dev/null
    source "$recipe"
done

# Prints the group in one write, since components are set up side by side.
setup_component() {
    local name=${1%%:*} facts
    # An architecture may have a recipe of its own.
    ! declare -F "setup_${1/:/_}" >/dev/null || name=${1/:/_}
    declare -F "setup_${name//-/_}" >/dev/null || die "no such component: $1"
    facts=$("setup_${name//-/_}" "${1#*:}")
    printf '[%s]\n%s\n' "$1" "$facts" | cat
}

if [[ ${1:-} == --if-ready ]]; then
    export STEPWIND_IF_READY=1
    shift
fi
if (($# == 1)); then
    [[ -n ${STEPWIND_IF_READY:-} ]] || mkdir -p "$cache" ||
        die "can't create the cache, $cache; STEPWIND_CACHE names another"
    setup_component "$1"
else
    printf '%s\0' "$@" | xargs -0 -r -n 1 -P "$((jobs + 1))" bash "$0" || exit 3
fi
