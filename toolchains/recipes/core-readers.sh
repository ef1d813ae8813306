# shellcheck shell=bash
# The readers that exported core files are tested with: Debian's gdb-multiarch and eu-stack.

unpack_core_readers() {
    unpack_closure "$out/root" gdb-multiarch elfutils
    prepare_host_programs "$out/root"
    package_version gdb-multiarch >"$out/gdb.version"
    package_version elfutils >"$out/elfutils.version"
}

setup_core_readers() {
    stage core-readers "$(digest "$cache" -- toolchains/recipes/core-readers.sh)" \
        "unpacking gdb-multiarch and eu-stack" unpack_core_readers
    report root "$staged/root"
    report bin "$staged/root/usr/bin"
    report gdb "$(<"$staged/gdb.version")"
    report elfutils "$(<"$staged/elfutils.version")"
}
