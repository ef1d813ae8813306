#!/usr/bin/env bash
# Copies what stepwind is compiled against from the cache: libdw, libelf and QEMU's plugin header.
#
#   toolchains/build-inputs.sh BUILD_DIRECTORY
set -euo pipefail

facts=$("$(dirname "$0")/../ci/setup.sh" elfutils qemu-header)
prefix=$(sed -n 's/^prefix=//p' <<<"$facts")
include=$(sed -n 's/^include=//p' <<<"$facts")
mkdir -p "$1/include"
cp -RP --remove-destination "$prefix/lib" "$prefix/include" "$1"
cp "$include/qemu-plugin.h" "$1/include"
