# shellcheck shell=bash
# Go, musl, and programs as Debian ships them, on which the truth is tried.

unpack_go() {
    local release
    locked apt refresh_index
    release=$(package_version golang-go | sed 's/~.*//')
    unpack_packages "$out/root" "golang-$release-"{go,src}
    rm -rf "$out"/root/usr/share/{doc,go-*/test,go-*/src/cmd}
    ln -s "root/usr/lib/go-$release" "$out/go"
    package_version "golang-$release-go" | sed 's/-.*//' >"$out/version"
}

# Its tools are static. It compiles its library on first use, and keeps that in `build_cache`.
setup_go() {
    stage go "$(digest "$(declare -f unpack_go)")" "unpacking Go" unpack_go
    report root "$staged/go"
    report build_cache "$staged/built"
    report version "$(<"$staged/version")"
}

unpack_musl() { for_architecture "$debian_arch" unpack_packages "$out/root" musl musl-dev; }

setup_musl() {
    describe_target "$1"
    stage "musl-$1" "$(digest "$(declare -f unpack_musl)")" "unpacking musl for $1" unpack_musl
    report sysroot "$staged/root"
}

unpack_real_programs() {
    for_architecture "$debian_arch" unpack_closure "$out/root" python3-minimal openssl ripgrep luajit
    awk '{ print $3 "\t" $4 }' "$taken_file" >"$out/versions"
    rm -rf "$out"/root/usr/share/{doc,locale,man}
    ln -s usr/lib "$out/root/lib"
}

setup_real_programs() {
    describe_target "$1"
    stage "real-programs-$1" "$(digest "$(declare -f unpack_real_programs)")" \
        "unpacking python3, openssl, ripgrep and luajit for $1" unpack_real_programs
    report sysroot "$staged/root"
    report versions "$staged/versions"
}
