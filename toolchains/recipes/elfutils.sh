# shellcheck shell=bash
# libelf and libdw, from source: Debian 13's binaries need a newer glibc than Debian 12 has.

build_elfutils() {
    local directory
    unpack_source source elfutils
    cd source || return
    ./configure --prefix=/ --disable-debuginfod --disable-libdebuginfod --disable-nls \
        --disable-demangler --disable-dependency-tracking --without-bzlib --without-lzma \
        --with-zstd CFLAGS='-O2 -g1 -Wno-error'
    # Only the shared libraries: the static ones would compile every file a second time.
    make -j"$jobs" -C lib
    make -j"$jobs" -C libelf libelf.so
    for directory in libcpu backends libebl libdwelf libdwfl; do
        make -j"$jobs" -C "$directory" "lib$(pic_archive "$directory")_pic.a"
    done
    make -C libdw known-dwarf.h
    make -j"$jobs" -C libdw libdw.so
    mkdir -p "$out/lib" "$out/include/elfutils"
    for directory in libelf libdw; do
        cp "$directory/$directory.so" "$out/lib/$directory.so.1"
        ln -s "$directory.so.1" "$out/lib/$directory.so"
    done
    cp libelf/{libelf,gelf}.h libdw/dwarf.h "$out/include"
    cp libdw/libdw.h libdwfl/libdwfl.h libdwelf/libdwelf.h version.h "$out/include/elfutils"
    echo "$source_version" >"$out/version"
}

pic_archive() {
    case $1 in
    backends) echo ebl_backends ;;
    *) echo "${1#lib}" ;;
    esac
}

setup_elfutils() {
    stage elfutils "$(digest -- toolchains/recipes/elfutils.sh)" "building elfutils" build_elfutils
    report prefix "$staged"
    report version "$(<"$staged/version")"
}
