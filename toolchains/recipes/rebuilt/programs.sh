# shellcheck shell=bash
# Three programs that others wrote, linked with a rebuilt glibc and libgcc.

# link_program NAME SOURCE_OR_OPTION...
link_program() {
    # shellcheck disable=SC2086 # $cflags is a list
    "$triplet-gcc" $cflags -w -fPIE -pie -Wl,-z,now -B"$glibc/lib/" "${@:2}" -lm -o "$out/$1"
}

# Lua's hash seed and Duktape's clock are fixed, so that both builds do the same work.
rebuild_programs() {
    link_program bzip2 -D_FILE_OFFSET_BITS=64 \
        "$sources"/bzip2/{blocksort,bzip2,bzlib,compress,crctable,decompress,huffman,randtable}.c
    link_program lua -DLUA_USE_POSIX '-Dluai_makeseed(state)=0' "$sources"/lua/src/*.c
    link_program duktape "$duktape"/{duktape,duk_cmdline}.c "$root/targets/bench/clock.c"
}
