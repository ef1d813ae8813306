# shellcheck shell=bash
# Debian's kernel and perf for a foreign architecture, to boot under qemu-system.

# The index of another architecture is kept apart from the host's, in the stage's scratch directory.
foreign_apt() {
    private_apt "$1" -o APT::Architecture="$debian_arch" -o APT::Architectures="$debian_arch" \
        -o Dir::State="$PWD/apt" -o Dir::Cache="$PWD/apt" "${@:2}"
}

# copy_with_libraries TREE FILE: copies a file of TREE to $out/root, with all that it loads.
copy_with_libraries() {
    local library
    [[ ! -e $out/root/$2 ]] || return 0
    install -D "$1/$2" "$out/root/$2"
    for library in $(patchelf --print-needed "$1/$2"); do
        copy_with_libraries "$1" "usr/lib/$triplet/$library"
    done
}

# Debian 12's perf will do where the mirror lacks some package that Debian 13's needs.
download_perf() {
    local older=(-o Dir::Etc::sourcelist="$PWD/apt/older.list")
    ! foreign_apt apt-get -q -y install --download-only linux-perf busybox || return 0
    say "taking perf for $debian_arch from Debian 12"
    rm -f apt/archives/*.deb
    sed "/^deb-src/d; s/ $suite / bookworm /" "$apt_directory/sources.list" >apt/older.list
    foreign_apt apt-get "${older[@]}" -q update
    foreign_apt apt-get "${older[@]}" -q -y install --download-only linux-perf busybox
}

unpack_kernel() {
    local flavour=${debian_arch/ppc64el/powerpc64le} image file
    locked apt configure_apt
    mkdir -p apt/{lists,archives}/partial
    foreign_apt apt-get -q update
    # A mirror may list a kernel that it does not have yet.
    for image in $(foreign_apt apt-cache pkgnames linux-image- |
        grep -E -- "[0-9]\+deb[0-9]+-$flavour\$" | sort -rV); do
        ! foreign_apt apt-get -q download "$image" || break
    done
    dpkg-deb --fsys-tarfile "$image"_*.deb | tar -x -O --wildcards '*/vmlinu[xz]-*' >"$out/kernel"
    echo "${image#linux-image-}" >"$out/version"

    download_perf
    mkdir -p tree/usr/{bin,lib}
    ln -s usr/{bin,lib} tree
    for file in apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$file" | tar -x --keep-directory-symlink -C tree
    done
    dpkg-deb -f apt/archives/linux-perf_*.deb Version >"$out/perf.version"
    copy_with_libraries tree usr/bin/perf
    copy_with_libraries tree usr/bin/busybox
    file=usr$(patchelf --print-interpreter tree/usr/bin/perf)
    install -D "tree/usr/lib/$triplet/${file##*/}" "$out/root/$file"
    ln -s usr/{bin,lib,lib64} "$out/root"
}

setup_kernel() {
    describe_target "$1"
    [[ $1 =~ ^(arm64|riscv64|ppc64le)$ ]] || die "Debian $suite has no kernel for $1"
    stage "kernel-$1" "$(digest -- toolchains/recipes/kernel.sh)" \
        "unpacking Linux and perf for $1" unpack_kernel
    report image "$staged/kernel"
    report root "$staged/root"
    report version "$(<"$staged/version")"
    report perf "$(<"$staged/perf.version")"
}
