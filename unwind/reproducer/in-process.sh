#!/usr/bin/env bash
# Builds the replayer for the target, with the library in it, and has it walk the snapshot. README
# says what it shows, and what the arguments are.
#
# TARGET_CC is the target's compiler, and QEMU its qemu-user. The status is 0 if the walk is right,
# 1 if it is wrong, and 125 if there is none.
# shellcheck disable=SC2154 # settings.sh sets the variables
set -euo pipefail
trap 'exit 125' ERR

# shellcheck source=/dev/null
source "$(dirname "$0")/settings.sh"
[[ $library == libgcc ]] || (($#)) || { echo "README says what $0 needs" >&2 && false; }
given=${1:+$(realpath -e -- "$1")}
compiler=${TARGET_CC:-$triplet-gcc}
export QEMU=${QEMU:-$emulator}
cd "$(dirname "$0")"

case $library in
libgcc) parts=(backtrace.c -DLIBGCC=1) ;;
llvm-libunwind) parts=(backtrace.c -DLIBGCC=0 '-Wl,--whole-archive' "$given" '-Wl,--no-whole-archive') ;;
libunwind-local)
    # shellcheck source=/dev/null
    source ./tree.sh
    configure_tree "$given" --host="$triplet" CC="$compiler" --disable-{coredump,ptrace,setjmp} "${@:2}"
    make -s -j"$(nproc)" -C libunwind/build/src libunwind.la >libunwind/make.log
    parts=(local.c -DREADS_DEBUG_FRAME=0 -isystem libunwind/build/include
        -isystem libunwind/source/include libunwind/build/src/.libs/libunwind.a)
    ;;
esac
# shellcheck disable=SC2086 # each may be several words
$compiler ${CFLAGS:--O2 -g} '-DLIBRARY_VERSION=""' replayer.c modules.c "${parts[@]}" @flags -o replayer
cc -g -D_GNU_SOURCE main.c snapshot.c saved.c adapter.c -o test
exec ./test
