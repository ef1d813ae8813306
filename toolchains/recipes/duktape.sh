# shellcheck shell=bash
# The source of Duktape, a JavaScript engine, which is the benchmark's real program.

unpack_duktape() {
    unpack_source . duktape
    cp src/{duktape.c,duktape.h,duk_config.h} examples/cmdline/duk_cmdline.[ch] "$out"
    echo "$source_version" >"$out/version"
}

setup_duktape() {
    stage duktape "$(digest -- toolchains/recipes/duktape.sh)" "unpacking Duktape" unpack_duktape
    report source "$staged"
    report version "$(<"$staged/version")"
}
