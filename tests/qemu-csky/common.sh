# shellcheck shell=bash
# What torture.sh and csmith.sh share. Each defines `judge WORD...`, which tries one
# program in the current directory and prints a line that starts with pass, FAIL or skip.

shopt -s inherit_errexit
export LC_ALL=C
setup=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../../ci/setup.sh

usage() {
    echo "usage: $0 $1" >&2
    exit 2
}

# fact COMPONENT KEY
fact() { "$setup" "$1" | sed -n "s/^$2=//p" | sed 's/\\\\/\\/g'; }

# STEPWIND_QEMU_CSKY names another emulator to try.
find_csky_tools() {
    qemu=${STEPWIND_QEMU_CSKY:-$(fact qemu:csky program)}
    qemu=$(type -P "$qemu") || usage "... with STEPWIND_QEMU_CSKY unset, or naming a program"
    qemu=$(realpath -s -- "$qemu")
    cc=$(fact gcc:csky bin)/cc
    export qemu cc
}

# limited SECONDS COMMAND...: the limit is on processor time, which a busy machine doesn't change.
# The subshell outlives the command, so that its notice of a signal goes where the caller says.
limited() (
    ulimit -c 0 -t "$1"
    "${@:2}" </dev/null || exit
)

judge_in_scratch() {
    local directory
    directory=$(mktemp -d -p "$scratch")
    (cd "$directory" && judge "$@")
    rm -rf "$directory"
}

# judge_all LEAST: judges each line of standard input, and prints all but the passes. Succeeds if
# none failed and at least LEAST passed, so that a broken compiler can't turn all into skips.
judge_all() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    export scratch
    export -f judge judge_in_scratch limited
    xargs -r -L 1 -P "${STEPWIND_JOBS:-$(nproc)}" bash -c 'judge_in_scratch "$@"' judge |
        awk -v least="$1" '
            { count[$1]++ }
            $1 != "pass" { print; fflush() }
            END {
                printf "%d passed, %d failed, %d skipped\n", count["pass"], count["FAIL"], count["skip"]
                if (count["pass"] < least) printf "at least %d have to pass\n", least
                exit count["FAIL"] || count["pass"] < least
            }'
}
