# shellcheck shell=bash
# Debian's Rust compiler, and framehop linked with examples/framehop/ into an adapter. Both are
# optional: only `make bench-framehop` asks for them.

unpack_rust() {
    unpack_packages "$out/root" rustc libstd-rust-dev libstd-rust-1.85 libllvm19 libc6 libgcc-s1 \
        libstdc++6 libbsd0 libedit2 libffi8 liblzma5 libmd0 libtinfo6 libxml2 libz3-4 libzstd1 zlib1g
    prepare_host_programs "$out/root"
    "$out/root/usr/bin/rustc" --version | cut -d ' ' -f 2 >"$out/version"
}

setup_rust() {
    stage rust "$(digest "$cache" "$(declare -f unpack_rust)")" "unpacking Rust" unpack_rust
    report program "$staged/root/usr/bin/rustc"
    report version "$(<"$staged/version")"
}

# compile_crate NAME EDITION OPTION...: with so few crates, there is no need for Cargo.
compile_crate() {
    "${rustc[@]}" --crate-type rlib --crate-name "${1//-/_}" --edition "$2" --cap-lints allow \
        "${@:3}" usr/share/cargo/registry/"$1"-[0-9]*/src/lib.rs
}

# build_framehop RUST_STAGE
build_framehop() {
    local rustc=("$1/root/usr/bin/rustc" --sysroot "$1/root/usr" -L . -C opt-level=3 -C panic=abort
        -C codegen-units=1 -C linker=cc)
    unpack_packages . librust-{arrayvec,cfg-if,fallible-iterator,framehop,gimli}-dev
    package_version librust-framehop-dev | sed 's/-.*//' >"$out/version"
    compile_crate arrayvec 2018
    compile_crate cfg-if 2018
    compile_crate fallible-iterator 2018 --cfg 'feature="alloc"'
    compile_crate gimli 2018 --cfg 'feature="read"' --cfg 'feature="read-core"'
    # The standard library has crates of the last two names too.
    compile_crate framehop 2021 --extern={arrayvec,fallible_iterator} \
        --extern={cfg_if=libcfg_if,gimli=libgimli}.rlib
    FRAMEHOP_VERSION=$(<"$out/version") "${rustc[@]}" --crate-type cdylib --edition 2021 -C lto \
        -D warnings --extern framehop "$root/examples/framehop/adapter.rs" -o "$out/framehop.so"
}

setup_framehop() {
    setup_rust >/dev/null
    stage framehop "$(digest "${staged##*/}" -- toolchains/recipes/framehop.sh examples/framehop)" \
        "building framehop" build_framehop "$staged"
    report adapter "$staged/framehop.so"
    report version "$(<"$staged/version")"
}
