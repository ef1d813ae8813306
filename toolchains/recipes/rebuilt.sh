# shellcheck shell=bash
# A small distribution, built with frame pointers and without: libgcc, glibc and three programs.
# Each part is a stage, with its recipe in rebuilt/.
#
# shellcheck disable=SC2034 # those recipes use the variables

unpack_rebuilt_sources() {
    unpack_packaged_source glibc-source
    patch -d source -p1 <"$root/toolchains/patches/glibc-csky-syscall-cancel.patch"
    mv source "$out/glibc"
    mv "$out/version" "$out/glibc.version"
    rm -r package
    unpack_packaged_source gcc-14-source --wildcards --no-wildcards-match-slash --exclude=testsuite \
        '*/'{'config*',gcc,include,install-sh,libgcc,mkinstalldirs,move-if-change}
    rm -r source/gcc/{ada,po} "$out/version"
    mv source "$out/gcc"
    unpack_source "$out/bzip2" bzip2
    echo "$source_version" >"$out/bzip2.version"
    unpack_source "$out/lua" lua5.4
    echo "$source_version" >"$out/lua.version"
    rm "$out/lua/src/luac.c"
}

# with_cross_tools FUNCTION: runs it with the target's tools under their usual names. glibc's
# makefiles can't take a space in a tool's path, so the compiler finds the others through links.
with_cross_tools() {
    local tool
    "$root/ci/host-packages.sh" csky 2>&"$progress"
    mkdir tools path
    for tool in ar as ld nm objcopy objdump ranlib readelf strip; do
        ln -s "$("$compiler/bin/cc" -print-prog-name=$tool)" "tools/$tool"
        ln -s "../tools/$tool" "path/$triplet-$tool"
    done
    printf '#!/usr/bin/env bash\nexec %q -B%q/ "$@"\n' "$compiler/bin/cc" "$PWD/tools" \
        >"path/$triplet-gcc"
    chmod +x "path/$triplet-gcc"
    PATH=$PWD/path:$PATH
    time "$1"
}

# rebuilt_part NAME INPUT...: INPUTs are all that its key depends on, beside its recipe and flags.
rebuilt_part() {
    # shellcheck source=/dev/null
    source "$root/toolchains/recipes/rebuilt/$1.sh"
    stage "rebuilt-$1-$arch" \
        "$(digest "$cflags" "${@:2}" -- "toolchains/recipes/rebuilt/$1.sh")" \
        "building $1 for $arch, $build frame pointers" with_cross_tools "rebuild_$1"
}

# rebuild_all with|without FLAGS
rebuild_all() {
    local build=$1 cflags="-O2 -fasynchronous-unwind-tables $2" libgcc glibc
    rebuilt_part libgcc "$compiler" "$sources"
    libgcc=$staged
    rebuilt_part glibc "$libgcc"
    glibc=$staged
    rebuilt_part programs "$glibc" "$duktape" "$(digest -- targets/bench/clock.c)"
    report "${build}_flags" "$cflags"
    report "${build}_sysroot" "$glibc/guest"
    report "${build}_programs" "$staged"
}

setup_rebuilt() {
    local arch=$1 compiler sources duktape keep=-fno-omit-frame-pointer part
    setup_gcc "$arch" >/dev/null
    compiler=$staged
    setup_duktape >/dev/null
    duktape=$staged
    stage rebuilt-sources "$(digest "$(declare -f unpack_rebuilt_sources)" -- \
        toolchains/patches/glibc-csky-syscall-cancel.patch)" \
        "unpacking the sources of glibc, libgcc, bzip2 and Lua" unpack_rebuilt_sources
    sources=$staged
    # Where the compiler has this option, leaves have no frame record without it.
    [[ $("$compiler/bin/cc" --help=target) != *-momit-leaf-frame-pointer* ]] ||
        keep+=' -mno-omit-leaf-frame-pointer'
    rebuild_all with "$keep"
    rebuild_all without -fomit-frame-pointer
    report gcc "$(<"$compiler/gcc.version")"
    for part in glibc bzip2 lua; do
        report "$part" "$(<"$sources/$part.version")"
    done
    report duktape "$(<"$duktape/version")"
}
