# shellcheck shell=bash
# The pinned libdw again, for `stepwind debug`: not optimised, and with its sources kept.

build_debug_elfutils() {
    export MAKEFLAGS='CFLAGS=-O0\ -g3\ -Wno-error'
    build_elfutils
    pwd >"$out/built-in"
    mkdir "$out/source"
    find lib libelf libdw libdwfl libebl backends -name '*.[ch]' -exec cp --parents -t "$out/source" {} +
}

setup_debug_elfutils() {
    stage debug-elfutils "$(digest -- toolchains/recipes/{,debug-}elfutils.sh)" \
        "building elfutils with debug information" build_debug_elfutils
    report prefix "$staged"
    report source "$(<"$staged/built-in")"
    report tree "$staged/source"
}
