# shellcheck shell=bash
# libgcc.a and GCC's start files, with no GCC to build first.

# gcc_build_tree DIRECTORY: what libgcc reads from the tree in which its compiler was built. Debian
# ships those headers for plugins, and the csky toolchain keeps its own.
gcc_build_tree() {
    if [[ $arch == csky ]]; then
        local -A parts=()
        csky_part binutils binutils recipes/csky/binutils.sh
        csky_part gcc GCC recipes/csky/gcc.sh binutils
        cp -a "$staged/root/generated" "$1"
        return
    fi
    unpack_packages plugin "gcc-14-plugin-dev-${triplet//_/-}"
    mkdir "$1"
    cp plugin/usr/lib/gcc-cross/*/*/plugin/include/*.h "$1"
    printf '%s\n' '#ifndef USED_FOR_TARGET' '#define USED_FOR_TARGET' '#endif' \
        '#include "auto-host.h"' '#include "ansidecl.h"' >"$1/tconfig.h"
    echo 'GCC_CFLAGS = -DIN_GCC -DCROSS_DIRECTORY_STRUCTURE' >"$1/libgcc.mvars"
}

rebuild_libgcc() {
    local top=$PWD files=(libgcc.a crt{begin,end}S.o)
    cp -a "$sources/gcc" source
    mkdir -p "build/$triplet/libgcc"
    gcc_build_tree build/gcc
    cd "build/$triplet/libgcc" || return
    "$top/source/libgcc/configure" --build="$("$top/source/config.guess")" --host="$triplet" \
        --with-target-subdir="$triplet" --with-cross-host=yes --with-glibc-version=2.41 \
        --disable-{multilib,gcov} CFLAGS="$cflags"
    make -j"$jobs" LIBGCC2_DEBUG_CFLAGS= decimal_float=no "${files[@]}"
    cp "${files[@]}" "$out"
}
