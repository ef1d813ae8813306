#!/usr/bin/env bash
# Puts tools in the cache, and prints where they are as a key file with a group for each.
#
#   ci/setup.sh [--jobs N] [--libunwind DIR] [--cc COMMAND] [--if-ready] [--lock] COMPONENT...
#   ci/setup.sh --renew-lock
#
#   --jobs N          parallel jobs in each build; the default is STEPWIND_JOBS, or all processors
#   --libunwind DIR   the libunwind source to build; the default is STEPWIND_LIBUNWIND, or Debian's
#   --cc COMMAND      the compiler whose libgcc is tested; the default is the pinned one
#   --linux DIR       the Linux source whose perf is built; the default is STEPWIND_LINUX, or Debian's
#   --perf-program PATH   a ready perf, in place of that; the default is STEPWIND_PERF_PROGRAM
#   --if-ready        builds nothing, and fails if a component is not in the cache
#   --lock            writes the packages that the components were built from to the lock file
#   --renew-lock      moves every package in the lock file to the mirror's newest version
#
# The components are elfutils, qemu-header, lld, mold, csmith and torture, and for each architecture
# gcc:ARCH, clang:ARCH, qemu:ARCH, libunwind:ARCH and perf:ARCH. docs/setup.md says what each one prints,
# and their recipes are in toolchains/recipes/.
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
for recipe in "$root"/toolchains/recipes/{stage,*}.sh; do
    # shellcheck source=/dev/null
    source "$recipe"
done

# Components are set up side by side, so a group must go out in one write. Bash writes line by line,
# and cat passes on whatever has arrived; dd waits for the end.
setup_component() {
    local name=${1%%:*} facts
    # An architecture may have a recipe of its own.
    ! declare -F "setup_${1/:/_}" >/dev/null || name=${1/:/_}
    declare -F "setup_${name//-/_}" >/dev/null || die "no such component: $1"
    facts=$(
        "setup_${name//-/_}" "${1#*:}"
        report_departures "$departed"
    )
    printf '[%s]\n%s\n' "$1" "$facts" | dd bs=1M iflag=fullblock status=none
}

usage() {
    say "$1"
    say "usage: $0 [--jobs N] [--libunwind DIR] [--cc COMMAND] [--if-ready] [--lock] COMPONENT..."
    say "       $0 --renew-lock"
    exit 2
}

check_lock_file
if [[ ${1:-} == --renew-lock ]]; then
    (($# == 1)) || usage "--renew-lock takes nothing else"
    locked lock-file renew_lock_file
    exit
fi

options=()
while [[ ${1:-} == -* ]]; do
    words=2
    case $1 in
    --jobs)
        [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || usage "--jobs needs a positive number"
        jobs=$2
        ;;
    --libunwind)
        [[ -n ${2:-} ]] || usage "--libunwind needs a directory"
        libunwind_tree=$2 libunwind_setting="--libunwind $2"
        ;;
    --cc)
        [[ -n ${2:-} ]] || usage "--cc needs a command"
        own_compiler=$2
        ;;
    --linux)
        [[ -n ${2:-} ]] || usage "--linux needs a directory"
        linux_tree=$2 linux_setting="--linux $2" perf_program=''
        ;;
    --perf-program)
        [[ -n ${2:-} ]] || usage "--perf-program needs a path"
        perf_program=$2 perf_program_setting="--perf-program $2"
        ;;
    --if-ready) if_ready=yes words=1 ;;
    --lock) locking=yes words=1 ;;
    *) usage "no such option: $1" ;;
    esac
    options+=("${@:1:words}")
    shift "$words"
done
(($#)) || usage "name a component"

if (($# == 1)); then
    [[ -n $if_ready ]] || mkdir -p "$cache" ||
        die "can't create the cache, $cache; STEPWIND_CACHE names another"
    setup_component "$1"
else
    printf '%s\0' "$@" | xargs -0 -n 1 -P "$((jobs + 1))" bash "$0" "${options[@]}" || exit 3
fi
