# shellcheck shell=bash
# Debian's cross GCC, binutils and glibc, unpacked to run from the cache.

# wrap_compiler NAME PROGRAM OPTION...: a command that needs no flags to find its target's files.
wrap_compiler() {
    printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "${@:2}")" >"$out/bin/$1"
    chmod +x "$out/bin/$1"
}

# guest_root LIBRARY_DIRECTORY: the directory that qemu-user shows the guest as /. QEMU falls back
# on the host's file where this has none, so it hides the host's loader cache and libraries.
guest_root() {
    mkdir -p "$out/guest/etc"
    : >"$out/guest/etc/ld.so.cache"
    ln -s "$1" "$out/guest/lib"
    ln -s lib "$out/guest/lib64"
    ln -s . "$1/$triplet"
}

unpack_gcc() {
    local tree=$out/root package_suffix=${triplet//_/-} tool
    unpack_closure "$tree" "g++-14-$package_suffix" "libc6-dev-$debian_arch-cross"
    prepare_host_programs "$tree"
    mkdir "$out/bin"
    wrap_compiler cc "$tree/usr/bin/$triplet-gcc-14" --sysroot="$tree"
    wrap_compiler c++ "$tree/usr/bin/$triplet-g++-14" --sysroot="$tree"
    for tool in objdump objcopy readelf; do
        ln -s "../root/usr/bin/$triplet-$tool" "$out/bin/$tool"
    done
    guest_root "$tree/usr/$triplet/lib"
    package_version "gcc-14-$package_suffix" >"$out/gcc.version"
    package_version "binutils-$package_suffix" >"$out/binutils.version"
    package_version "libc6-$debian_arch-cross" >"$out/glibc.version"
}

# The stage holds bin/{cc,c++,objdump,objcopy,readelf}, guest/ and a version for each part.
setup_gcc() {
    local part
    describe_target "$1"
    if [[ $1 == csky ]]; then
        setup_csky_toolchain
        return
    fi
    stage "gcc-$1" "$(digest "$cache" -- toolchains/recipes/gcc.sh)" \
        "unpacking GCC and glibc for $1" unpack_gcc
    report bin "$staged/bin"
    report sysroot "$staged/guest"
    for part in gcc binutils glibc; do
        report "$part" "$(<"$staged/$part.version")"
    done
}
