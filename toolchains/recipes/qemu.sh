# shellcheck shell=bash
# qemu-user, from source: Debian's binaries are static and can't load plugins.

qemu_targets=(riscv64 aarch64 ppc64 ppc64le loongarch64)

keep_qemu_source() {
    fetch_source qemu
    cp "$source_tarball" "$out/tarball"
    echo "$source_version" >"$out/version"
    unpack_packages "$out/python" meson python3-pycotap
}

# Sets $qemu_source to a stage with QEMU's tarball, and the Python packages that its build needs.
find_qemu_source() {
    stage qemu-source "$(digest "$(declare -f keep_qemu_source)")" "fetching QEMU" keep_qemu_source
    qemu_source=$staged
}

# Fills the working directory with source/ and python/.
unpack_qemu() {
    rm -rf source build python
    unpack_tarball source "$qemu_source/tarball"
    cp -a "$qemu_source/python" .
}

unpack_plugin_header() {
    unpack_tarball . "$qemu_source/tarball" --wildcards '*/include/qemu/qemu-plugin.h'
    cp include/qemu/qemu-plugin.h "$out"
}

setup_qemu_header() {
    find_qemu_source
    stage qemu-header "$(digest "${qemu_source##*/}")" "unpacking QEMU's plugin header" \
        unpack_plugin_header
    report include "$staged"
}

configure_qemu() {
    local list compiler=$PWD/cc.sh
    unpack_qemu
    list=$(printf '%s-linux-user,' "${qemu_targets[@]}")
    install -m 755 "$root/toolchains/recipes/qemu/cc.sh" "$compiler"
    mkdir build
    (cd build && ../source/configure --python=/usr/bin/python3 --target-list="${list%,}" \
        --cc="$compiler" \
        --without-default-features --enable-plugins --disable-download --disable-install-blobs \
        --disable-werror --disable-debug-info --disable-qom-cast-debug -Doptimization=1)
    cp "$qemu_source/version" .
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
    find_qemu_source
    key=$(digest "${qemu_source##*/}" -- toolchains/recipes/qemu.sh toolchains/recipes/qemu)
    stage "qemu-$1" "$key" "building QEMU for $1" locked qemu-tree build_qemu "$key"
    report program "$staged/qemu-$qemu_target"
    report version "$(<"$staged/version")"
}
