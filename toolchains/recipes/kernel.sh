# shellcheck shell=bash
# Debian's kernel, gdbserver and perf for a foreign architecture, to run under qemu-system.

# The index of another architecture is kept apart from the host's, in the stage's scratch directory.
foreign_apt() {
    private_apt "$1" -o APT::Architecture="$debian_arch" -o APT::Architectures="$debian_arch" \
        -o Dir::State="$PWD/apt" -o Dir::Cache="$PWD/apt" "${@:2}"
}

read_foreign_index() {
    locked apt configure_apt
    mkdir -p apt/{lists,archives}/partial
    foreign_apt apt-get -q update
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

unpack_foreign_perf() {
    local file
    read_foreign_index
    download_perf
    mkdir -p tree/usr/{bin,lib}
    ln -s usr/{bin,lib} tree
    for file in apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$file" | tar -x --keep-directory-symlink -C tree
    done
    dpkg-deb -f apt/archives/linux-perf_*.deb Version >"$out/version"
    copy_with_libraries tree usr/bin/perf
    copy_with_libraries tree usr/bin/busybox
    file=usr$(patchelf --print-interpreter tree/usr/bin/perf)
    install -D "tree/usr/lib/$triplet/${file##*/}" "$out/root/$file"
    ln -s usr/{bin,lib,lib64} "$out/root"
}

# gdbserver and busybox need no libraries but those of gcc:ARCH.
unpack_kernel() {
    local flavour=${debian_arch/ppc64el/powerpc64le} image program
    read_foreign_index
    # A mirror may list a kernel that it does not have yet.
    for image in $(foreign_apt apt-cache pkgnames linux-image- |
        grep -E -- "[0-9]\+deb[0-9]+-$flavour\$" | sort -rV); do
        ! foreign_apt apt-get -q download "$image" || break
    done
    dpkg-deb --fsys-tarfile "$image"_*.deb | tar -x -O --wildcards '*/vmlinu[xz]-*' >"$out/kernel"
    echo "${image#linux-image-}" >"$out/version"
    for program in gdbserver busybox; do
        foreign_apt apt-get -q download "$program"
        dpkg-deb -x "$program"_*.deb tree
        install -D -t "$out/bin" "tree/usr/bin/$program"
    done
    dpkg-deb -f gdbserver_*.deb Version >"$out/gdbserver.version"
}

# stage_for_kernel NAME ARCH CONTENT FUNCTION
stage_for_kernel() {
    describe_target "$2"
    [[ $2 =~ ^(arm64|riscv64|ppc64le)$ ]] || die "Debian $suite has no kernel for $2"
    stage "$1-$2" "$(digest -- toolchains/recipes/kernel.sh)" "unpacking $3 for $2" "$4"
    report version "$(<"$staged/version")"
}

setup_kernel() {
    stage_for_kernel kernel "$1" "Linux and gdbserver" unpack_kernel
    report image "$staged/kernel"
    report bin "$staged/bin"
    report gdbserver "$(<"$staged/gdbserver.version")"
}

setup_foreign_perf() {
    stage_for_kernel foreign-perf "$1" perf unpack_foreign_perf
    report root "$staged/root"
}
