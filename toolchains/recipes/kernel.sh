# shellcheck shell=bash
# Debian's kernel, gdbserver and perf for a foreign architecture, to run under qemu-system.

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
choose_perf_index() {
    perf_index=bookworm/$debian_arch
    [[ -z $(locked_versions "$perf_index") ]] || return 0
    if for_architecture "$debian_arch" locked apt download_binaries linux-perf busybox; then
        perf_index=$suite/$debian_arch
    else
        say "taking perf for $debian_arch from Debian 12"
    fi
}

unpack_foreign_perf() {
    local file perf_index
    choose_perf_index
    mkdir -p tree/usr/{bin,lib}
    ln -s usr/{bin,lib} tree
    from_index "$perf_index" unpack_closure tree linux-perf busybox
    package_version linux-perf >"$out/version"
    copy_with_libraries tree usr/bin/perf
    copy_with_libraries tree usr/bin/busybox
    file=usr$(patchelf --print-interpreter tree/usr/bin/perf)
    install -D "tree/usr/lib/$triplet/${file##*/}" "$out/root/$file"
    ln -s usr/{bin,lib,lib64} "$out/root"
}

# Each version of Linux is a package of its own, and a mirror may list one that it doesn't have yet.
download_kernel() {
    local flavour=${debian_arch/ppc64el/powerpc64le} images version
    refresh_index
    mapfile -t images < <(private_apt apt-cache pkgnames linux-image- |
        grep -E -- "[0-9]\+deb[0-9]+-$flavour\$")
    offered_versions "${images[@]}" >images
    for version in $(sed 's/^[^ ]*/src:linux/' images | rank_versions "$(index_name)" | cut -d ' ' -f 2); do
        private_apt apt-get -q download "$(awk -v version="$version" '$2 == version { print $1 }' images)" ||
            continue
        note_taken "$(index_name)" <<<"src:linux $version"
        return
    done
    die "the mirror has no kernel for $debian_arch"
}

# gdbserver and busybox need no libraries but those of gcc:ARCH.
unpack_kernel() {
    for_architecture "$debian_arch" locked apt download_kernel
    dpkg-deb --fsys-tarfile linux-image-*.deb | tar -x -O --wildcards '*/vmlinu[xz]-*' >"$out/kernel"
    dpkg-deb -f linux-image-*.deb Package | sed 's/^linux-image-//' >"$out/version"
    for_architecture "$debian_arch" unpack_packages tree gdbserver busybox
    install -D -t "$out/bin" tree/usr/bin/{gdbserver,busybox}
    package_version gdbserver >"$out/gdbserver.version"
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
