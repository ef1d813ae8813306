# shellcheck shell=bash
# A build tree of the pinned elfutils, for `make mutants` to copy, edit and make again.

build_elfutils_tree() {
    local directory
    unpack_source source elfutils
    cd source || return
    ./configure --disable-{debuginfod,libdebuginfod,nls,demangler,dependency-tracking} \
        --disable-maintainer-mode --without-{bzlib,lzma} --with-zstd CFLAGS='-O0 -pipe -w'
    make -j"$jobs" -C lib
    make -j"$jobs" -C libelf libelf.so
    for directory in libcpu backends libebl libdwelf libdwfl; do
        make -j"$jobs" -C "$directory" "lib$(pic_archive "$directory")_pic.a"
    done
    make -C libdw known-dwarf.h
    make -j"$jobs" -C libdw libdw.so
    rm -r tests/*.bz2 po/*.po
    cp -a . "$out/tree"
}

setup_elfutils_tree() {
    stage elfutils-tree "$(digest -- toolchains/recipes/elfutils{,-tree}.sh)" \
        "building a tree of elfutils" build_elfutils_tree
    report tree "$staged/tree"
}
