# shellcheck shell=bash
# glibc for csky, static and shared. GCC puts most of its CFI in .debug_frame, hence -g1 and no
# stripping.

build_csky_glibc() {
    local directory
    unpack_packaged_source glibc-source
    patch -d source -p1 <"$root/toolchains/patches/glibc-csky-syscall-cancel.patch"
    # Character sets, locales, translations, the manual and the test library: no guest uses them.
    for directory in iconvdata localedata po manual support; do
        printf '%s\n' "subdir := $directory" 'include ../Makeconfig' 'include ../Rules' \
            >"source/$directory/Makefile"
    done
    # GCC names this library in every link, but nothing built here takes anything from it.
    "$triplet-ar" rc "$(dirname "$("$triplet-gcc" -print-libgcc-file-name)")/libgcc_eh.a"
    mkdir build
    cd build || return
    echo 'build-programs = no' >configparms
    ../source/configure --build="$(../source/scripts/config.guess)" --host="$triplet" \
        --prefix=/usr --with-headers="$PWD/../tools/sysroot/usr/include" \
        --disable-{werror,nscd,build-nscd,timezone-tools} --without-selinux \
        CXX=no-cxx CFLAGS='-O2 -g1 -pipe'
    make -j"$jobs"
    make -j"$jobs" install_root="$PWD/installed" install
    rm -rf installed/{etc,var,usr/share}
    mkdir "$out/root"
    cp -a installed "$out/root/sysroot"
}
