# shellcheck shell=bash
# A newer clang, beside the one that Debian 13 was released with. A point release added it.

unpack_clang_22() {
    locked apt refresh_index
    if [[ -n $(package_version clang-22 2>/dev/null) ]]; then
        unpack_host_tool clang-22
    elif has_backports && [[ -n $(from_backports package_version clang-22 2>/dev/null) ]]; then
        from_backports unpack_host_tool clang-22
    fi
}

setup_clang_22() {
    local clang gcc key llvm_version=22
    describe_target "$1"
    [[ $1 != csky ]] || die "Debian's clang has no csky target"
    key=$(digest "$(host_tool_key)" -- toolchains/recipes/clang-22.sh)
    stage clang-22 "$key" "unpacking clang 22" unpack_clang_22
    clang=$staged
    if [[ ! -e $clang/version ]]; then
        report skip "the Debian mirror has no clang-22, nor backports that have it"
        return
    fi
    setup_gcc "$1" >/dev/null
    gcc=$staged
    stage "clang-22-$1" "$(digest "$clang" "$gcc")" "preparing clang 22 for $1" \
        wrap_clang "$clang" "$gcc"
    report bin "$staged/bin"
    report version "$(<"$clang/version")"
}
