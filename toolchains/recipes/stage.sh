# shellcheck shell=bash
# Stages: the unit of work in the cache.
#
# A stage is a directory NAME-KEY, where KEY is a digest of its recipe, its inputs and its locked
# packages, so a changed recipe never meets an old result. It counts only once it holds `.done`.
# Runs that share the cache wait for each other, and an interrupted stage starts again on its own.

# shellcheck source=toolchains/recipes/lock.sh
source "${BASH_SOURCE[0]%/*}/lock.sh"

cache=${STEPWIND_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stepwind}
cache=$(realpath -m -- "$cache")
# The options of ci/setup.sh replace these.
jobs=${STEPWIND_JOBS:-$(nproc)}
if_ready='' locking=''
# What the stages of one component didn't take as it is locked, as `departures` prints it.
departed=''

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
    local name target
    name=$1-$(key_with "$2" "$(lock_lines "$1")")
    [[ -e $cache/$name/.done || -z $if_ready ]] || exit 1
    [[ -e $cache/$name/.done ]] || locked "$name" build_stage "$name" "$@"
    if [[ -L $cache/$name ]]; then
        target=$(readlink "$cache/$name")
        [[ $target == */* ]] || name=$target
    fi
    staged=$cache/$name
    [[ -z $locking ]] || locked lock-file lock_stage "$1" "$staged"
    departed+=$(departures "$1" "$staged")$'\n'
}

# link_by_packages NAME KEY: a stage that didn't take what is locked gets a second name, the one
# that it will be asked for by once the lock file says what it took.
link_by_packages() {
    local link
    link=$cache/$1-$(key_with "$2" "$(<"$out/.packages")")
    [[ -e $link || ! -s $out/.packages ]] || ln -sfnT "${out##*/}" "$link" 2>/dev/null || true
}

# build_stage DIRECTORY_NAME NAME KEY DESCRIPTION COMMAND...
build_stage() {
    local name=$1 description=$4 out=$cache/$1 log=$cache/logs/$1.log started=$SECONDS work status
    local building=$2 taken_file=$cache/logs/$1.packages
    [[ ! -e $out/.done ]] || return 0
    work=$(work_root)/$name
    say "$description ..."
    rm -rf "$out" "$work"
    mkdir -p "$out" "$work" "$cache/logs"
    : >"$taken_file"
    # Not `( ... ) || ...`, which would switch errexit off inside the recipe.
    set +e
    (
        set -e
        cd "$work"
        "${@:5}"
    ) >"$log" 2>&1 </dev/null
    status=$?
    set -e
    if ((status)); then
        tail -n 15 "$log" >&"$progress"
        die "$description failed; the whole log is $log"
    fi
    LC_ALL=C sort -u "$taken_file" >"$out/.packages"
    rm -rf "$work" "$taken_file"
    touch "$out/.done"
    link_by_packages "$2" "$3"
    say_departures "$2" "$out"
    say "$description: done in $((SECONDS - started)) s"
}

# report KEY VALUE: one fact about the component, for the caller of setup.sh.
report() { printf '%s=%s\n' "$1" "${2//\\/\\\\}"; }
