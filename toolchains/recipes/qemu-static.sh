# shellcheck shell=bash
# Debian's own qemu-user. It is static and has no plugins, so the tests drive it by its gdb stub.

unpack_qemu_static() {
    local arch
    unpack_packages root qemu-user
    for arch in "${qemu_targets[@]}"; do
        cp "root/usr/bin/qemu-$arch" "$out"
    done
}

unpack_older_qemu() {
    local arch
    from_index bookworm unpack_packages root qemu-user-static
    for arch in "${qemu_targets[@]}"; do
        cp "root/usr/bin/qemu-$arch-static" "$out/qemu-$arch"
    done
}

# Debian 12's, which is QEMU 7.2.
setup_older_qemu() {
    describe_target "$1"
    stage older-qemu "$(digest -- toolchains/recipes/qemu-static.sh)" \
        "unpacking Debian 12's qemu-user" unpack_older_qemu
    [[ -x $staged/qemu-$qemu_target ]] || die "Debian 12's qemu-user has no $1"
    report program "$staged/qemu-$qemu_target"
}

setup_qemu_static() {
    describe_target "$1"
    stage qemu-static "$(digest -- toolchains/recipes/qemu-static.sh)" \
        "unpacking Debian's qemu-user" unpack_qemu_static
    [[ -x $staged/qemu-$qemu_target ]] || die "Debian's qemu-user has no $1"
    report program "$staged/qemu-$qemu_target"
}
