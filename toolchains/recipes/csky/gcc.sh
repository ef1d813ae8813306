# shellcheck shell=bash
# The C compiler for csky, built once, before there is a libc. Its runtime is libgcc.sh's job.

build_csky_gcc() {
    local tools=$PWD/tools/$triplet/bin sysroot=$PWD/tools/sysroot
    unpack_packaged_source gcc-14-source --exclude={'gcc/testsuite/[cgo]*',libgo,libphobos}
    # Debian's tarball has no manuals, and this patch stops the build from asking for them.
    patch -d source -p2 <package/usr/src/gcc-14/debian/patches/gcc-gfdl-build.diff
    # GCC leaves out its support for a libc unless it sees that these two exist.
    mkdir -p "$sysroot/usr/include"
    touch "$sysroot"/usr/include/{stdio,limits}.h
    mkdir build
    cd build || return
    # -O1 is the cheapest overall: at -O0 the compiler loses more on glibc than it saves here.
    ../source/configure --target="$triplet" --prefix="$csky_prefix" \
        --with-sysroot="$csky_prefix/sysroot" --with-build-sysroot="$sysroot" \
        --with-build-time-tools="$tools" --with-glibc-version=2.41 --enable-languages=c \
        --enable-shared --enable-threads=posix --enable-linker-build-id --with-system-zlib \
        --without-{isl,zstd} --disable-{bootstrap,multilib,nls,analyzer,plugin,gcov,fixincludes} \
        --disable-lib{atomic,cc1,gomp,quadmath,sanitizer,ssp} \
        CFLAGS='-O1 -pipe' CXXFLAGS='-O1 -pipe'
    make -j"$jobs" MAKEINFO=true all-gcc
    make MAKEINFO=true DESTDIR="$PWD/installed" install-strip-gcc install-strip-lto-plugin
    rm -rf "installed$csky_prefix"/{share,bin/*-lto-dump}
    cp -a "installed$csky_prefix" "$out/root"
    # What libgcc's build reads from the compiler's build tree.
    mkdir -p "$out/root/generated"
    cp gcc/*.h gcc/libgcc.mvars "$out/root/generated"
}
