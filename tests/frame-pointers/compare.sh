#!/usr/bin/env bash
# Measures each architecture in turn, and publishes it at once, so that a run can be interrupted.
#
#   tests/frame-pointers/compare.sh BUILD_DIRECTORY DIRECTORY [ARCH,..]
set -euo pipefail
here=$(dirname "$0")
all=(riscv64 arm64 loongarch64 ppc64le ppc64 csky)
IFS=', ' read -ra chosen <<<"${3:-${all[*]}}"
for arch in "${chosen[@]}"; do
    [[ " ${all[*]} " == *" $arch "* ]] || { echo "$0: '$arch' is not one of: ${all[*]}" >&2 && exit 2; }
done
for arch in "${chosen[@]}"; do
    figures=$("$here/measure.sh" "$1" "$arch")
    "$here/publish.sh" "$2" "${all[@]}" <<<"$figures"
    grep -F -- "- **$arch:**" "$2/frame-pointers.md"
done
