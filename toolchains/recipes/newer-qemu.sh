# shellcheck shell=bash
# qemu-user from Debian 13's backports, for testing the plugin with a later version of its API.

# Leaves the stage empty where the mirror has no backports.
build_newer_qemu() {
    has_backports || return 0
    unpack_packages python meson python3-pycotap
    from_backports unpack_source source qemu
    # Debian's tarball lacks the firmware, and the Python packages that QEMU's own tests need.
    sed -i "/subdir('\(pc-bios\|tests\)')/d" source/meson.build
    sed -i '/^\[tooling\]/,/^$/{/=/d}' source/pythondeps.toml
    export PYTHONPATH=$PWD/python/usr/lib/python3/dist-packages
    mkdir build
    (cd build && ../source/configure --python=/usr/bin/python3 \
        --target-list="$qemu_target-linux-user" \
        --without-default-features --enable-plugins --disable-download --disable-install-blobs \
        --disable-werror --disable-debug-info --disable-qom-cast-debug -Doptimization=0)
    ninja -C build -j"$jobs" "qemu-$qemu_target"
    cp "build/qemu-$qemu_target" "$out"
    echo "$source_version" >"$out/version"
}

setup_newer_qemu() {
    describe_target "$1"
    stage "newer-qemu-$1" "$(digest -- toolchains/recipes/newer-qemu.sh)" \
        "building the QEMU of Debian's backports for $1" build_newer_qemu
    [[ -e $staged/version ]] || return 0
    report program "$staged/qemu-$qemu_target"
    report version "$(<"$staged/version")"
}
