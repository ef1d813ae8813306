#!/usr/bin/env bash
# Builds the test against libdw, and runs it. README says what it shows.
#
#   ./run.sh [DIR]
#
# DIR is elfutils' build tree or an installation prefix. The default is the system's libdw. CC and
# CFLAGS are used. The status is 0 if the walk is right, 1 if it is wrong, and 125 if there is none.
set -euo pipefail
trap 'exit 125' ERR

top=${1:+$(realpath -e -- "$1")}
cd "$(dirname "$0")"
flags=() libraries=()
if [[ -e $top/libdw/libdw.so.1 && -e $top/Makefile ]]; then
    source=$(cd "$top" && realpath "$(sed -n 's/^srcdir = //p' Makefile)")
    mkdir -p include
    ln -sfn "$source/libdwfl" include/elfutils
    flags=(-isystem include -isystem "$source/libdw" -isystem "$source/libelf")
    libraries=("$top"/lib{dw,elf})
elif [[ -n $top ]]; then
    flags=(-isystem "$top/include")
    for directory in "$top"/{lib64,lib,lib/*-linux-*}; do
        [[ ! -e $directory/libdw.so ]] || libraries=("$directory")
    done
    ((${#libraries[@]})) || { echo "$1 has no libdw.so" >&2 && false; }
fi
for directory in "${libraries[@]}"; do
    flags+=(-L "$directory" -Xlinker -rpath -Xlinker "$directory")
done
# shellcheck disable=SC2086 # each may be several words
${CC:-cc} -D_GNU_SOURCE ${CFLAGS:--g} main.c snapshot.c adapter.c "${flags[@]}" -ldw -lelf -o test
exec ./test
