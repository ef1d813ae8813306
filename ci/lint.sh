#!/usr/bin/env bash
# Runs the linters on every file, or on those in FILES. `make lint` and `make format` call it.
#
#   ci/lint.sh COMPILER_FLAG...   checks, with the flags that host code is compiled with
#   ci/lint.sh --format           rewrites C and C++ files in the project's format
set -euo pipefail
cd "$(dirname "$0")/.."

list_files() {
    if [[ -n ${FILES:-} ]]; then
        xargs -n 1 realpath -e --relative-to=. <<<"$FILES"
    else
        find . \( -name .git -o -path './build*' \) -prune -o -type f -printf '%P\n' | sort
    fi
}

fact() { ci/setup.sh "$1" | sed -n "s/^$2=//p"; }

# lint_host_code FILE FLAG...
lint_host_code() {
    local status=0 host_cc
    read -ra host_cc <<<"${CC:-cc}"
    "${host_cc[@]}" "${@:2}" -O2 -Werror -S -o /dev/null "$1" || status=1
    clang-tidy --quiet "$1" -- "${@:2}" 2>&1 | sed '/^[0-9]* warnings\? generated\.$/d'
    ((PIPESTATUS[0] == 0 && status == 0))
}

# The cases do on purpose what clang-tidy is there to prevent, so they get the compiler's warnings.
lint_case() {
    local compiler=cc
    [[ $1 == *.c ]] || compiler=c++
    "$(fact gcc:arm64 bin)/$compiler" -march=armv9-a -Itargets/include -Wall -Wextra -Werror \
        -fsyntax-only "$1"
}

# lint_file FILE FLAG...: what isn't host code is compiled by the recipe or the test that uses it.
lint_file() {
    local status=0
    case $1 in
    *.c | *.cc | *.h) clang-format --dry-run --Werror "$1" || status=1 ;;
    *.sh | *.bash | *.bats | .ci/run) shellcheck --external-sources "$1" || status=1 ;;
    esac
    case $1 in
    unwind/libunwind.c)
        lint_host_code "$@" -isystem "$(fact libunwind:arm64 include)" -DUNW_REMOTE_ONLY \
            -DLIBUNWIND_HAS_PTRAUTH '-DLIBUNWIND_VERSION=""' || status=1
        ;;
    unwind/replayer/*.c)
        "$(fact gcc:arm64 bin)/cc" -I. -isystem "$(fact libunwind:arm64 include)" -D_GNU_SOURCE \
            -DLIBGCC=1 -DREADS_DEBUG_FRAME=1 '-DLIBRARY_VERSION=""' -Wall -Wextra -Werror \
            -fsyntax-only "$1" || status=1
        ;;
    arch/*.c | unwind/*.c | harness/*.c | examples/*.c) lint_host_code "$@" || status=1 ;;
    tests/unit/*.c | tests/tools/*.c | tests/unwinders/*.c | tests/fuzz/*.c)
        lint_host_code "$@" || status=1
        ;;
    targets/*.c | targets/*.cc | tests/guests/*.c | tests/guests/*.cc) lint_case "$1" || status=1 ;;
    esac
    ((status == 0)) || echo "lint: $1 fails" >&2
    return "$status"
}

files=$(list_files)
if [[ ${1:-} == --format ]]; then
    sed -n '/\.\(c\|cc\|h\)$/p' <<<"$files" | xargs -r -d '\n' clang-format -i
    exit
fi
ci/check-layers.sh
export -f fact lint_host_code lint_case lint_file
xargs -d '\n' -P "${STEPWIND_JOBS:-$(nproc)}" -I '{}' bash -c 'lint_file "$@"' lint '{}' "$@" \
    <<<"$files" || exit 1
echo "lint: no complaints"
