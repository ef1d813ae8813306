# shellcheck shell=bash
# Stages: the unit of work in the cache.
#
# A stage is a directory NAME-KEY, where KEY is a digest of its recipe and inputs, so a changed
# recipe never meets an old result. It counts only once it holds `.done`. A lock for each stage
# lets several runs share the cache, and an interrupted stage starts again on its own.

cache=${STEPWIND_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stepwind}
cache=$(realpath -m -- "$cache")
# The options of ci/setup.sh replace these.
jobs=${STEPWIND_JOBS:-$(nproc)}
if_ready=''

say() { printf 'setup: %s\n' "$*" >&"$progress"; }

die() {
    say "$*"
    exit 3
}

# digest WORD... -- FILE_OR_DIRECTORY...: paths are relative to the project's root.
digest() {
    {
        while (($#)) && [[ $1 != -- ]]; do
            printf '%s\n' "$1"
            shift
        done
        if (($# > 1)); then
            (cd "$root" && find "${@:2}" -type f -print0 | sort -z | xargs -0 sha256sum)
        fi
    } | sha256sum | cut -c1-12
}

# locked NAME COMMAND...
locked() (
    mkdir -p "$cache/locks"
    exec {lock}>"$cache/locks/$1"
    flock "$lock"
    "${@:2}"
)

# Prints the directory that holds build trees. Autotools and QEMU refuse paths with spaces or
# shell characters, so a cache with such a path builds in a private temporary directory.
work_root() {
    local directory=$cache/work
    if [[ $cache == *[^A-Za-z0-9_./+-]* ]]; then
        directory=/tmp/stepwind-$EUID-$(digest "$cache")
    fi
    (umask 077 && mkdir -p "$directory")
    [[ -O $directory && ! -L $directory ]] || die "$directory belongs to another user"
    echo "$directory"
}

# stage NAME KEY DESCRIPTION COMMAND...: runs COMMAND unless the stage is done, and sets $staged
# to the stage's directory. COMMAND starts in an empty scratch directory and fills $out.
stage() {
    staged=$cache/$1-$2
    [[ -e $staged/.done || -z $if_ready ]] || exit 1
    [[ -e $staged/.done ]] || locked "$1-$2" build_stage "$1-$2" "${@:3}"
}

build_stage() {
    local name=$1 description=$2 out=$cache/$1 log=$cache/logs/$1.log started=$SECONDS work status
    [[ ! -e $out/.done ]] || return 0
    work=$(work_root)/$name
    say "$description ..."
    rm -rf "$out" "$work"
    mkdir -p "$out" "$work" "$cache/logs"
    # Not `( ... ) || ...`, which would switch errexit off inside the recipe.
    set +e
    (
        set -e
        cd "$work"
        "${@:3}"
    ) >"$log" 2>&1 </dev/null
    status=$?
    set -e
    if ((status)); then
        tail -n 15 "$log" >&"$progress"
        die "$description failed; the whole log is $log"
    fi
    rm -rf "$work"
    touch "$out/.done"
    say "$description: done in $((SECONDS - started)) s"
}

# report KEY VALUE: one fact about the component, for the caller of setup.sh.
report() { printf '%s=%s\n' "$1" "${2//\\/\\\\}"; }
