#!/usr/bin/env bash
# Copies what stepwind is compiled against from the cache: libdw, libelf and QEMU's plugin header.
# A file that is the same is left alone, so that a change to the lock file compiles no more than it must.
#
#   toolchains/build-inputs.sh BUILD_DIRECTORY
set -euo pipefail

facts=$("$(dirname "$0")/../ci/setup.sh" elfutils qemu-header)
prefix=$(sed -n 's/^prefix=//p' <<<"$facts")
include=$(sed -n 's/^include=//p' <<<"$facts")
substituted=$(sed -n '/^\[elfutils\]/,/^\[/s/^substituted=//p' <<<"$facts")

# install_if_changed FILE DESTINATION
install_if_changed() {
    mkdir -p "${2%/*}"
    cmp -s "$1" "$2" || cp -P --remove-destination "$1" "$2"
}

while IFS= read -r -d '' file; do
    install_if_changed "$prefix/$file" "$1/$file"
done < <(cd "$prefix" && find lib include ! -type d -print0)
install_if_changed "$include/qemu-plugin.h" "$1/include/qemu-plugin.h"
# An installed stepwind has this libdw for good, whatever its user's cache holds.
echo "#define LIBDW_SUBSTITUTED \"$substituted\"" >"$1/libdw-substituted"
install_if_changed "$1/libdw-substituted" "$1/include/libdw-substituted.h"
rm "$1/libdw-substituted"
