# shellcheck shell=bash
# GCC's runtime for csky. It and glibc need each other, so a part of it is built before glibc,
# and all of it afterwards.

# Ends in the build directory.
configure_csky_libgcc() {
    local top=$PWD
    unpack_packaged_source gcc-14-source --wildcards --no-wildcards-match-slash --exclude=testsuite \
        '*/'{'config*',gcc,include,install-sh,libgcc,mkinstalldirs,move-if-change}
    mkdir -p "build/$triplet/libgcc"
    mv tools/generated build/gcc
    mkdir build/gcc/include
    cd "build/$triplet/libgcc" || return
    "$top/source/libgcc/configure" --build="$("$top/source/config.guess")" --host="$triplet" \
        --with-target-subdir="$triplet" --prefix="$csky_prefix" --with-cross-host=yes \
        --with-glibc-version=2.41 --disable-{multilib,gcov} CFLAGS='-O2 -g1 -pipe'
}

# install_csky_libgcc FILE...: beside the compiler's own files.
install_csky_libgcc() {
    install -D -m 644 -t "$out/root/lib/gcc/$triplet/$("$triplet-gcc" -dumpversion)" "$@"
}

build_csky_early_libgcc() {
    local files=(libgcc.a crt{begin,beginS,beginT,end,endS}.o)
    # Only so that configure finds a preprocessor that works.
    mkdir -p tools/sysroot/usr/include
    touch tools/sysroot/usr/include/{assert,limits}.h
    configure_csky_libgcc
    make -j"$jobs" INHIBIT_LIBC_CFLAGS=-Dinhibit_libc "${files[@]}"
    install_csky_libgcc "${files[@]}"
}

build_csky_libgcc() {
    local tools=$PWD/tools
    # Links in configure's tests name the two libraries that aren't built yet.
    "$triplet-ar" rc "$tools/sysroot/usr/lib/libgcc_eh.a"
    "$triplet-ar" rc "$tools/sysroot/usr/lib/libgcc_s.a"
    configure_csky_libgcc
    make -j"$jobs"
    install_csky_libgcc libgcc.a libgcc_eh.a libgcc_s.so crt{begin,beginS,beginT,end,endS}.o
    install -D -m 644 unwind.h \
        "$out/root/lib/gcc/$triplet/$("$triplet-gcc" -dumpversion)/include/unwind.h"
    install -D -t "$out/root/sysroot/lib" libgcc_s.so.1
}
