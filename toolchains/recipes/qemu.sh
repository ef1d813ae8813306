# shellcheck shell=bash
# qemu-user, from source: Debian's binaries are static and can't load plugins.

qemu_targets=(riscv64 aarch64 ppc64 ppc64le loongarch64)

unpack_plugin_header() {
    unpack_source . qemu --wildcards '*/include/qemu/qemu-plugin.h'
    cp include/qemu/qemu-plugin.h "$out"
}

setup_qemu_header() {
    stage qemu-header "$(digest 1)" "fetching QEMU's plugin header" unpack_plugin_header
    report include "$staged"
}

configure_qemu() {
    local list compiler=$PWD/cc.sh
    rm -rf source build python
    unpack_source source qemu
    unpack_packages python meson python3-pycotap
    list=$(printf '%s-linux-user,' "${qemu_targets[@]}")
    install -m 755 "$root/toolchains/recipes/qemu/cc.sh" "$compiler"
    mkdir build
    (cd build && ../source/configure --python=/usr/bin/python3 --target-list="${list%,}" \
        --cc="$compiler" \
        --without-default-features --enable-plugins --disable-download --disable-install-blobs \
        --disable-werror --disable-debug-info --disable-qom-cast-debug -Doptimization=1)
    echo "$source_version" >version
}

# Every target is built in one tree, which is kept, since most objects are common to them all.
build_qemu() {
    local tree
    tree=$(work_root)/qemu-tree-$1
    mkdir -p "$tree"
    cd "$tree" || return
    export PYTHONPATH=$tree/python/usr/lib/python3/dist-packages
    [[ -s version ]] || configure_qemu
    ninja -C build -j"$jobs" "qemu-$qemu_target"
    cp "build/qemu-$qemu_target" version "$out"
}

setup_qemu() {
    local key
    describe_target "$1"
    key=$(digest -- toolchains/recipes/qemu.sh toolchains/recipes/qemu)
    stage "qemu-$1" "$key" "building QEMU for $1" locked qemu-tree build_qemu "$key"
    report program "$staged/qemu-$qemu_target"
    report version "$(<"$staged/version")"
}
