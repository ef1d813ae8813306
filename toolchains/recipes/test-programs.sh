# shellcheck shell=bash
# Programs that others wrote: Csmith's random ones, and GCC's torture tests.

unpack_csmith() {
    unpack_packages "$out/root" csmith libcsmith-dev libc6 libgcc-s1 libstdc++6
    prepare_host_programs "$out/root"
    package_version csmith >"$out/version"
}

setup_csmith() {
    stage csmith "$(digest "$cache" -- toolchains/recipes/test-programs.sh)" \
        "unpacking Csmith" unpack_csmith
    report program "$staged/root/usr/bin/csmith"
    report include "$staged/root/usr/include/csmith"
    report version "$(<"$staged/version")"
}

unpack_gcc_i686() {
    unpack_closure "$out/root" gcc-14-i686-linux-gnu libc6-dev-i386-cross
    prepare_host_programs "$out/root"
    mkdir "$out/bin"
    wrap_compiler cc "$out/root/usr/bin/i686-linux-gnu-gcc-14" --sysroot="$out/root"
}

# A compiler for 32-bit programs that an x86-64 host runs with no emulator.
setup_gcc_i686() {
    stage gcc-i686 "$(digest "$cache" -- toolchains/recipes/test-programs.sh)" \
        "unpacking GCC and glibc for i686" unpack_gcc_i686
    report bin "$staged/bin"
}

# Some of the tests include files from the directories beside theirs.
unpack_torture() {
    unpack_packaged_source gcc-14-source --wildcards \
        '*/gcc/testsuite/'{gcc.c-torture/execute,gcc.dg}
    mv source/gcc/testsuite/* "$out"
}

setup_torture() {
    stage torture "$(digest -- toolchains/recipes/test-programs.sh)" \
        "unpacking GCC's torture tests" unpack_torture
    report tests "$staged/gcc.c-torture/execute"
    report version "$(<"$staged/version")"
}
