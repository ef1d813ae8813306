# shellcheck shell=bash
# The assembler, the linker and the ELF tools for csky.

build_csky_binutils() {
    local parts=(gas ld binutils)
    unpack_packaged_source binutils-source --exclude='*/testsuite/*/*'
    mkdir build
    cd build || return
    # Unoptimised, since compiling these tools takes far longer than all that they are used for.
    ../source/configure --target="$triplet" --prefix="$csky_prefix" \
        --with-sysroot="$csky_prefix/sysroot" --disable-nls --disable-werror --disable-gprofng \
        --disable-libctf --disable-dependency-tracking --with-system-zlib --without-zstd \
        --without-debuginfod --without-msgpack CFLAGS='-O0 -pipe'
    make -j"$jobs" MAKEINFO=true "${parts[@]/#/all-}"
    make MAKEINFO=true DESTDIR="$PWD/installed" "${parts[@]/#/install-}"
    rm -rf "installed$csky_prefix/share"
    cp -a "installed$csky_prefix" "$out/root"
}
