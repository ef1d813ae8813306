# shellcheck shell=bash
# qemu-user for csky: the same QEMU as qemu.sh builds, with stepwind's port laid over it.

# Copies only the files that differ, so that ninja rebuilds only what depends on them.
lay_qemu_overlay() {
    local overlay=$root/toolchains/ports/qemu-csky file
    while IFS= read -r -d '' file; do
        cmp -s "$overlay/$file" "source/$file" || install -D -m 644 "$overlay/$file" "source/$file"
    done < <(find "$overlay" -type f -printf '%P\0')
}

configure_qemu_csky() {
    unpack_qemu
    patch -d source -p1 <"$root/toolchains/patches/qemu-csky.patch"
    lay_qemu_overlay
    mkdir build
    (cd build && ../source/configure --python=/usr/bin/python3 --target-list=csky-linux-user \
        --with-pkgversion='stepwind csky port' \
        --without-default-features --enable-plugins --disable-download --disable-install-blobs \
        --disable-werror --disable-debug-info --disable-qom-cast-debug -Doptimization=1)
    cp "$qemu_source/version" .
}

# The tree is kept, so that a change to the overlay costs seconds.
build_qemu_csky() {
    local tree
    tree=$(work_root)/qemu-csky-tree-$1
    mkdir -p "$tree"
    cd "$tree" || return
    export PYTHONPATH=$tree/python/usr/lib/python3/dist-packages
    [[ -s version ]] || configure_qemu_csky
    lay_qemu_overlay
    ninja -C build -j"$jobs" -k 0 qemu-csky
    cp build/qemu-csky version "$out"
}

setup_qemu_csky() {
    local key
    find_qemu_source
    key=$(digest "${qemu_source##*/}" -- toolchains/recipes/qemu-csky.sh \
        toolchains/patches/qemu-csky.patch)
    stage qemu-csky "$(digest "$key" -- toolchains/ports/qemu-csky)" "building QEMU for csky" \
        locked qemu-csky-tree build_qemu_csky "$key"
    report program "$staged/qemu-csky"
    report version "$(<"$staged/version") with stepwind's csky port"
    report port true
}
