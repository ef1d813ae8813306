#!/usr/bin/env bash
# Builds libunwind for remote unwinding of the snapshot's architecture, then the test, and runs it.
# README says what it shows.
#
#   ./run.sh DIR [CONFIGURE_OPTION...]
#
# DIR is libunwind's source tree, which is only read. A second run rebuilds what has changed in it.
# CFLAGS is used. The status is 0 if the walk is right, 1 if it is wrong, and 125 if there is none.
# shellcheck disable=SC2154 # settings.sh sets the variables
set -euo pipefail
trap 'exit 125' ERR

(($#)) || { echo "usage: $0 DIR [CONFIGURE_OPTION...]" >&2 && false; }
tree=$(realpath -e -- "$1")
cd "$(dirname "$0")"
# shellcheck source=/dev/null
source ./tree.sh
# shellcheck source=/dev/null
source ./settings.sh

# configure takes the word size, the byte order and ucontext_t from the host. overlay/ corrects that.
configure_tree "$tree" "${options[@]}" "${@:2}"
[[ -e libunwind/build/include/target.h ]] || cp -R overlay/. libunwind/build
make -s -j"$(nproc)" -C libunwind/build/src -f "$makefile" "libunwind-$name.la" \
    CC="cc ${flags[*]} -include ../include/target.h" >libunwind/make.log

! grep -q ptrauth_insn_mask libunwind/build/include/libunwind-common.h ||
    flags+=(-DLIBUNWIND_HAS_PTRAUTH)
# shellcheck disable=SC2086 # it may be several words
cc ${CFLAGS:--g} "${flags[@]}" '-DLIBUNWIND_VERSION=""' -I. -isystem libunwind/build/include \
    -isystem libunwind/source/include main.c snapshot.c adapter.c \
    "libunwind/build/src/.libs/libunwind-$name.a" -pthread -o test
exec ./test
