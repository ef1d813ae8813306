# shellcheck shell=bash
# A libunwind source tree, the pinned one or the user's, built by its own configure and make.
#
# A user's tree is built from a copy (copy.sh). The copy and the build directories outlast a stage.

# The user's own source tree, if any, and how it was named. `--libunwind` replaces both.
libunwind_tree=${STEPWIND_LIBUNWIND:-}
libunwind_setting=STEPWIND_LIBUNWIND=$libunwind_tree
libunwind_cflags=${STEPWIND_LIBUNWIND_CFLAGS:--O2 -g}
libunwind_options=${STEPWIND_LIBUNWIND_CONFIGURE:-}

# Prints the files of the tree in the working directory that a build reads, each with its checksum.
# What a build in that tree left there is for another target, and must not shadow ours.
list_libunwind_inputs() {
    local file
    {
        find -L . -maxdepth 2 -type f \( -name '*.a[cm]' -o -name '*.in' -o -name '*.m4' \) \
            -printf '%P\n'
        find -L include src -name '.*' -prune -o -type f -print
    } | grep -vE '\.(l?[ao]|so|gc..|orig|rej)$|~$|(^|/)(Makefile\.in|config\.h\.in|stamp-h1)$' |
        grep -vE '^(aclocal\.m4|m4/l(ibtool|t.*)\.m4)$' | sort -u |
        while IFS= read -r file; do
            [[ -e $file.in ]] || printf '%s\0' "$file"
        done | xargs -0 sha256sum
}

# Sets $tree to the source, $own_tree to `yes` if it is the user's, and $tree_digest to a digest of
# its content and of the user's flags, for the key of a stage that builds it.
find_libunwind_tree() {
    local recipe=toolchains/recipes/libunwind-tree.sh
    own_tree=${libunwind_tree:+yes} tree_inputs=''
    if [[ -n $own_tree ]]; then
        tree=$(realpath -m -- "$libunwind_tree")
        [[ -f $tree/configure.ac && -f $tree/include/libunwind.h.in && -d $tree/src ]] ||
            die "$libunwind_setting is not the top of libunwind's source tree"
        tree_inputs=$(cd "$tree" && list_libunwind_inputs)
    else
        stage libunwind-source "$(digest 1)" "fetching libunwind" fetch_libunwind
        tree=$staged/source
    fi
    tree_work=libunwind-tree-$(digest "$tree" -- "$recipe")
    tree_digest=$(digest "$tree_work" "$tree_inputs" "$libunwind_cflags" "$libunwind_options")
}

fetch_libunwind() { unpack_source "$out/source" libunwind; }

# A digest of the files that autoreconf and configure read.
libunwind_build_files() { digest "$(grep -E '\.(a[cm]|in|m4)$' <<<"$tree_inputs")"; }

# is_stamped FILE VALUE
is_stamped() { [[ -e $1 && $(<"$1") == "$2" ]]; }

prepare_own_libunwind() {
    local stamp=$tree_source.generated
    update_copy "$tree" "$tree_source" "$tree_inputs" ||
        die "$libunwind_setting changed while it was being copied"
    ! is_stamped "$stamp" "$(libunwind_build_files)" || return 0
    "$root/ci/host-packages.sh" autotools 2>&"$progress"
    rm -f "$stamp"
    # The copy has no NEWS or README, which automake would otherwise insist on.
    (cd "$tree_source" && mkdir -p m4 && AUTOMAKE='automake --foreign' autoreconf -fi -W none)
    libunwind_build_files >"$stamp"
}

# A release's tarball comes with its configure, and with headers that it made for x86-64.
prepare_pinned_libunwind() {
    [[ ! -e $tree_source.generated ]] || return 0
    rm -rf "$tree_source"
    cp -a "$tree" "$tree_source"
    find "$tree_source/include" -name '*.h.in' | sed 's/\.in$//' | xargs rm -f
    touch "$tree_source.generated"
}

# locate_libunwind_build NAME: sets $tree_source to the copy, and $tree_build to the directory of
# the build called NAME. Each set of the user's flags has its own.
locate_libunwind_build() {
    tree_source=$(work_root)/$tree_work/source
    tree_build=${tree_source%/*}/$1-$(digest "$libunwind_cflags" "$libunwind_options")
}

# configure_libunwind NAME ARGUMENT...: for a stage, after find_libunwind_tree. Brings the copy up
# to date, and configures $tree_build with the arguments and then the user's, unless it already is.
# The directory is locked until the stage ends. NAME must change with whatever else goes into it.
configure_libunwind() {
    local options setting lock prepare=prepare_pinned_libunwind
    [[ -z $own_tree ]] || prepare=prepare_own_libunwind
    locate_libunwind_build "$1"
    mkdir -p "${tree_build%/*}"
    exec {lock}>"$tree_build.lock"
    flock "$lock"
    locked "$tree_work" "$prepare"
    # xargs splits words as a shell would, and expands nothing.
    xargs -r printf '%s\n' <<<"$libunwind_options" >options ||
        die "STEPWIND_LIBUNWIND_CONFIGURE has an unmatched quote"
    mapfile -t options <options
    options=(--disable-{tests,documentation,shared,minidebuginfo,zlibdebuginfo} --with-pic CXX=no
        "${@:2}" "CFLAGS=$libunwind_cflags" "${options[@]}")
    setting=$(digest "$(libunwind_build_files)" "${options[@]}")
    ! is_stamped "$tree_build.configured" "$setting" || return 0
    rm -rf "$tree_build" "$tree_build.configured"
    mkdir "$tree_build"
    (cd "$tree_build" && CONFIG_SHELL=/bin/sh sh "$tree_source/configure" --quiet "${options[@]}")
    echo "$setting" >"$tree_build.configured"
}

# make_libunwind ARGUMENT...: runs make in $tree_build/src. Errors name the files of $tree.
make_libunwind() {
    local line
    make -j"$jobs" -C "$tree_build/src" --no-print-directory V=0 "$@" 2>&1 |
        while IFS= read -r line; do
            printf '%s\n' "${line//"$tree_source"/"$tree"}"
        done
    [[ -z $own_tree ]] || is_stamped "$tree_source.inputs" "$tree_inputs" ||
        die "$libunwind_setting changed while it was being built"
}

libunwind_version() { sed -n "s/^PACKAGE_VERSION = //p" "$tree_build/Makefile"; }
