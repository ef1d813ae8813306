#!/usr/bin/env bash
# Unpacks Debian's packages for another architecture, with all that they depend on, for
# `stepwind sysroot`. Nothing of theirs is run. Prints `PACKAGE VERSION` for each.
#
#   toolchains/sysroot.sh ARCH DIRECTORY PACKAGE...
#
# The exit status is 2 if the mirror lacks the architecture or a package, and 3 if it can't be read.
#
# shellcheck disable=SC2034,SC2154 # the recipes share these variables
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
root=$(dirname "$(dirname "$(realpath "$0")")")
exec {progress}>&2
for recipe in "$root"/toolchains/recipes/{stage,debian,targets}.sh; do
    # shellcheck source=/dev/null
    source "$recipe"
done

refuse() {
    echo "stepwind: $*" >&2
    exit 2
}

# An absolute link would lead to the host's file.
make_links_relative() {
    local link
    while IFS= read -r -d '' link; do
        ln -sfnr "$1$(readlink "$link")" "$link"
    done < <(find "$1" -type l -lname '/*' -print0)
}

# unpack DIRECTORY PACKAGE...
unpack() {
    local name offered
    locked apt refresh_index >log 2>&1 || die "can't read the index of $(index_name): $(<log)"
    [[ $(offered_versions libc6) ]] || refuse "the mirror has no $suite for $debian_arch"
    offered=$(offered_versions "${@:2}" 2>/dev/null)
    for name in "${@:2}"; do
        grep -qxF "$name" < <(cut -d ' ' -f 1 <<<"$offered") ||
            refuse "the mirror has no package $name in $(index_name)"
    done
    for name in bin sbin lib lib64; do
        mkdir -p "$1/usr/$name"
        [[ -e $1/$name ]] || ln -s "usr/$name" "$1/$name"
    done
    unpack_closure "$@" >log
    make_links_relative "$1"
    sed 's/_/ /g; s/%3a/:/' packages.txt | cut -d ' ' -f 1,2 | sort
}

describe_target "$1"
directory=$(realpath -e -- "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
for_architecture "$debian_arch" unpack "$directory" "${@:3}"
