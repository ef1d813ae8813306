# shellcheck shell=bash
# Gives a csky toolchain, built or the user's own, the layout that every target's has.

# link_guest_libraries NAME: fills guest/lib from the directory where the compiler finds NAME.
link_guest_libraries() {
    local file
    file=$("$out/bin/cc" -print-file-name="$1")
    [[ -e $file ]] || die "the csky compiler has no $1"
    ln -sf -t "$out/guest/lib" "$(realpath "${file%/*}")"/*.so.*
}

# expose_toolchain PREFIX
expose_toolchain() {
    local tool
    mkdir -p "$out/bin" "$out/guest"/{etc,lib}
    wrap_compiler cc "$1gcc"
    for tool in objdump objcopy readelf; do
        ln -s "$1$tool" "$out/bin/$tool"
    done
    # QEMU would otherwise show the guest the host's loader cache.
    : >"$out/guest/etc/ld.so.cache"
    link_guest_libraries libc.so.6
    link_guest_libraries libgcc_s.so.1

    echo 'int main(void) { return 0; }' >empty.c
    "$out/bin/cc" -pthread empty.c
    "$out/bin/cc" -pthread -static empty.c

    "$out/bin/cc" -dumpfullversion -dumpversion >"$out/gcc.version"
    "$out/bin/objdump" --version | awk 'NR == 1 { print $NF }' >"$out/binutils.version"
    echo __GLIBC__ __GLIBC_MINOR__ | "$out/bin/cc" -E -P -include features.h - |
        awk 'NF { version = $1 "." $2 } END { print version }' >"$out/glibc.version"
}

install_built_toolchain() {
    merge_stages "$out/root" "${parts[binutils]}" "${parts[gcc]}" "${parts[linux]}" \
        "${parts[glibc]}" "${parts[libgcc]}"
    rm -r "$out/root/generated"
    expose_toolchain "$out/root/bin/$triplet-"
    # These two tarballs have Debian's patches applied, and GCC's has not.
    cp "$cache/${parts[binutils]}/version" "$out/binutils.version"
    cp "$cache/${parts[glibc]}/version" "$out/glibc.version"
}
