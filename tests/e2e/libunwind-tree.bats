#!/usr/bin/env bats
# A libunwind tree of one's own, built by its own build files. The tests share the tree and its
# cache, and run in order.
# shellcheck disable=SC2154 # core.bash sets the variables

load core

tree="$BATS_FILE_TMPDIR/my libunwind à moi"

# The pinned release, made into what git would give, with what its owner might leave in it.
setup_file() {
    cp -R "$(fact libunwind:loongarch64 tree)" "$tree"
    cd "$tree" || return
    rm -r configure config m4 aclocal.m4 NEWS README include/config.h.in
    find . -name Makefile.in -delete
    echo '#error no Makefile names this' >src/loongarch64/Gunused.c
    echo '#error this is for another target' | tee include/{libunwind-common.h,tdep/libunwind_i.h}
    touch config.status src/dwarf/Gparser.lo
    sed -i 's/^define(pkg_extra, .*/define(pkg_extra, -mine)/
            s/^AC_OUTPUT/AC_DEFINE([NEW_SETTING], [42], [New])\n&/; s/$/\r/' configure.ac
    echo 'libunwind_loongarch64_la_SOURCES += new.c' >>src/Makefile.am
    printf '#include "config.h"\nint new_source[NEW_SETTING + FROM_FLAGS + FROM_OPTIONS];\n' >src/new.c
    export STEPWIND_CACHE=$BATS_FILE_TMPDIR/cache STEPWIND_LIBUNWIND=$tree
    export STEPWIND_LIBUNWIND_CFLAGS='-O0 -DFROM_FLAGS=1'
    export STEPWIND_LIBUNWIND_CONFIGURE="CPPFLAGS='-DFROM_OPTIONS=2 -DUNUSED'"
}

built() { fact libunwind:loongarch64 "$1"; }

# Prints the objects that the build of the tree as it now is compiled.
recompiled() {
    local stage
    stage=$(dirname "$(built archive)")
    sed -n 's/^ *CC  *//p' "$STEPWIND_CACHE/logs/${stage##*/}.log" | sort | xargs
}

@test "the sources and settings are the tree's, the flags are the user's, and the tree is untouched" {
    find "$tree" -printf '%p %T@\n' | sort >before
    [[ $(built version) == 1.*-mine ]]
    nm -S -t d "$(built archive)" | grep -E " 0*$((4 * (42 + 1 + 2))) B new_source"
    find "$tree" -printf '%p %T@\n' | sort | diff before -
}

@test "an edit recompiles only what depends on it, even if the file's time goes back" {
    local first
    first=$(built archive)
    touch "$tree/src/dwarf/Gparser.c"
    [[ $(built archive) == "$first" ]]
    echo 'int edited;' >>"$tree/src/dwarf/Gparser.c"
    touch -d 2001-01-01 "$tree/src/dwarf/Gparser.c"
    [[ $(recompiled) == dwarf/Gparser.lo ]]
    nm "$(built archive)" | grep ' edited$'
    echo '/* edited */' >>"$tree/src/loongarch64/init.h"
    [[ $(recompiled) == 'loongarch64/Ginit_local.lo loongarch64/Ginit_remote.lo' ]]
}

@test "an error names the user's file, and a file that is removed is missed" {
    cp "$tree/src/new.c" .
    echo '#error my change' >>"$tree/src/new.c"
    run -3 "$root/ci/setup.sh" libunwind:loongarch64
    says "$tree/src/new.c:3:2: error: #error my change"
    rm "$tree/src/new.c"
    run -3 "$root/ci/setup.sh" libunwind:loongarch64
    says new.c
    echo 'int mended;' | cat new.c - >"$tree/src/new.c"
    [[ $(recompiled) == new.lo ]]
}
