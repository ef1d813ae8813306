#!/usr/bin/env bash
# Makes sure that the host has the packages for a purpose, installing only missing ones.
#
#   ci/host-packages.sh [--list|--missing] build|autotools|csky|deb|test|reports|runners|lint|fuzz|bench|kernel|kernel_ARCH ...
#
# With an option it installs nothing, and prints all of the packages or the missing ones.
set -euo pipefail

# Each entry is a Debian package and a command that succeeds where its content is present.
# shellcheck disable=SC2034 # read through a name reference
declare -A build=(
    [gcc]='command -v cc'
    [libc6-dev]='test -e /usr/include/elf.h'
    [make]='command -v make'
    [pkgconf]='command -v pkg-config'
    [libglib2.0-dev]='pkg-config --exists glib-2.0 gio-unix-2.0'
    [libjansson-dev]='pkg-config --exists jansson'
    [libiberty-dev]='test -e /usr/include/libiberty/demangle.h'
    [libzstd-dev]='pkg-config --exists libzstd'
    [zlib1g-dev]='pkg-config --exists zlib'
    [apt]='command -v apt-get'
    [dpkg]='command -v dpkg-deb'
    [debian-archive-keyring]='test -e /usr/share/keyrings/debian-archive-keyring.gpg'
    [util-linux]='command -v flock'
    [bzip2]='command -v bzip2'
    [xz-utils]='command -v xz'
    [patch]='command -v patch'
    [patchelf]='command -v patchelf'
    [m4]='command -v m4'
    [bison]='command -v bison'
    [flex]='command -v flex'
    [ninja-build]='command -v ninja'
    [python3-venv]='/usr/bin/python3 -c "import ensurepip"'
)
# For a source tree of the user's, which may have no configure.
# shellcheck disable=SC2034
declare -A autotools=(
    [autoconf]='command -v autoreconf'
    [automake]='command -v automake'
    [libtool]='command -v libtoolize'
)
# shellcheck disable=SC2034
declare -A csky=(
    [gawk]='command -v gawk'
    [g++]='command -v g++'
    [python3]='command -v python3'
    [libgmp-dev]='cc -E -include gmp.h -x c /dev/null'
    [libmpfr-dev]='cc -E -include mpfr.h -x c /dev/null'
    [libmpc-dev]='cc -E -include mpc.h -x c /dev/null'
)
# shellcheck disable=SC2034
declare -A test=(
    [check]='pkg-config --exists check'
    [jq]='command -v jq'
    [bats]='command -v bats'
    [procps]='command -v pgrep'
    [bsdutils]='command -v script'
    [zstd]='command -v zstd'
    [git]='command -v git'
    [groff-base]='command -v groff'
    [yq]='command -v yq'
)
# The real readers of the reports. Their tests ask for them, so that no other waits for a browser.
# shellcheck disable=SC2034
declare -A reports=(
    [chromium]='command -v chromium'
    [perl]='command -v prove'
    [libxml2-utils]='command -v xmllint'
    [cmark-gfm]='command -v cmark-gfm'
)
# shellcheck disable=SC2034
declare -A runners=(
    [cmake]='command -v ctest'
)
# shellcheck disable=SC2034
declare -A deb=(
    [dpkg-dev]='command -v dpkg-shlibdeps'
)
# shellcheck disable=SC2034
declare -A lint=(
    [clang-format]='command -v clang-format'
    [clang-tidy]='command -v clang-tidy'
    [shellcheck]='command -v shellcheck'
)
# shellcheck disable=SC2034,SC2016
declare -A fuzz=(
    [clang]='command -v clang'
    [libclang-rt-dev]='test -e "$(clang -print-runtime-dir)/libclang_rt.fuzzer-$(uname -m).a"'
)
# shellcheck disable=SC2034
declare -A bench=(
    [time]='test -x /usr/bin/time'
)
# shellcheck disable=SC2034
declare -A kernel=(
    [cpio]='command -v cpio'
    [socat]='command -v socat'
)
# shellcheck disable=SC2034
declare -A kernel_arm64=(
    [qemu-system-arm]='command -v qemu-system-aarch64'
)
# shellcheck disable=SC2034
declare -A kernel_riscv64=(
    [qemu-system-misc]='command -v qemu-system-riscv64'
)
# shellcheck disable=SC2034
declare -A kernel_ppc64le=(
    [qemu-system-ppc]='command -v qemu-system-ppc64'
)

find_missing() {
    local purpose package
    for purpose in "$@"; do
        local -n probes=$purpose
        for package in "${!probes[@]}"; do
            if [[ $option == --list ]] || ! eval "${probes[$package]}" >/dev/null 2>&1; then
                echo "$package"
            fi
        done
    done | sort -u
}

option=$1
if [[ $option == --* ]]; then
    find_missing "${@:2}"
    exit
fi

mapfile -t missing < <(find_missing "$@")
((${#missing[@]})) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
if [[ ! -e /etc/debian_version ]] || ! command -v "${as_root[@]:-apt-get}" >/dev/null; then
    echo "stepwind: this machine lacks what these Debian packages provide: ${missing[*]}" >&2
    echo "stepwind: install them, or their equivalents, and run the command again" >&2
    exit 3
fi

echo "stepwind: installing missing host packages with apt: ${missing[*]}" >&2
apt_get=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
# An unrelated repository that can't be reached must not stop the installation.
"${apt_get[@]}" update >&2 || true
if ! "${apt_get[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null; then
    echo "stepwind: as root, run: apt-get install ${missing[*]}" >&2
    exit 3
fi
