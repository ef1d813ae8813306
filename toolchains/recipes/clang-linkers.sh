# shellcheck shell=bash
# Debian's clang, lld and mold, unpacked to run from the cache. One copy of each serves every target.

llvm_version=19

unpack_host_tool() {
    unpack_closure "$out/root" "$1"
    prepare_host_programs "$out/root"
    package_version "$1" >"$out/version"
}

# unpack_linker NAME PACKAGE PROGRAM: compilers find it when given -B BIN -fuse-ld=NAME.
unpack_linker() {
    unpack_host_tool "$2"
    mkdir "$out/bin"
    ln -s "../root/$3" "$out/bin/ld.$1"
    "$out/bin/ld.$1" --version
}

host_tool_key() { digest "$cache" "$@" -- toolchains/recipes/clang-linkers.sh; }

stage_linker() {
    stage "$1" "$(host_tool_key)" "unpacking $1" unpack_linker "$@"
    report bin "$staged/bin"
    report version "$(<"$staged/version")"
}

setup_lld() { stage_linker lld "lld-$llvm_version" "usr/lib/llvm-$llvm_version/bin/lld"; }

setup_mold() { stage_linker mold mold usr/bin/mold; }

# wrap_clang CLANG_STAGE GCC_STAGE: the headers, libraries and linker are those that GCC uses.
wrap_clang() {
    local clang=$1/root/usr/lib/llvm-$llvm_version/bin/clang tree=$2/root
    local options=(--start-no-unused-arguments --target="$triplet" --sysroot="$tree"
        --gcc-install-dir="$(dirname "$("$2/bin/cc" -print-libgcc-file-name)")"
        -B "$tree/usr/$triplet/bin" --end-no-unused-arguments)
    mkdir "$out/bin"
    wrap_compiler cc "$clang" "${options[@]}"
    wrap_compiler c++ "$clang" --driver-mode=g++ "${options[@]}"
    echo 'int main(void) { return 0; }' | "$out/bin/cc" -x c -
}

setup_clang() {
    local clang gcc
    describe_target "$1"
    [[ $1 != csky ]] || die "Debian's clang has no csky target"
    setup_gcc "$1" >/dev/null
    gcc=$staged
    stage clang "$(host_tool_key)" "unpacking clang" unpack_host_tool "clang-$llvm_version"
    clang=$staged
    stage "clang-$1" "$(host_tool_key "$gcc")" "preparing clang for $1" wrap_clang "$clang" "$gcc"
    report bin "$staged/bin"
    report version "$(<"$clang/version")"
}
