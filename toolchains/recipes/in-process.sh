# shellcheck shell=bash
# The replayers: unwind/replayer/, linked for a target with each of the in-process unwinders.

llvm_libunwind_version=22
# The user's compiler, as a command, and where it is run. `--cc` sets it.
own_compiler=''
own_compiler_directory=$PWD

# fact_in KEY FACTS: the value that `report` was given.
fact_in() { sed -n "s/\\\\\\\\/\\\\/g; s/^$1=//p" <<<"$2"; }

# Sets $guest_gcc to the directory of the pinned compilers, and $qemu_facts to what QEMU reports.
find_replayer_tools() {
    local facts setup=setup_qemu
    describe_target "$1"
    facts=$(setup_gcc "$1")
    guest_gcc=$(fact_in bin "$facts") libgcc_version=$(fact_in gcc "$facts")
    compiler=("$guest_gcc/cc")
    ! declare -F "setup_qemu_$1" >/dev/null || setup=setup_qemu_$1
    qemu_facts=$("$setup" "$1")
}

replayer_key() {
    digest "$@" -- toolchains/recipes/in-process.sh unwind/replayer unwind/unwinder.h
}

# link_replayer DRIVER VERSION ARGUMENT...: a static program, at an address that few others use.
link_replayer() {
    (cd "$own_compiler_directory" &&
        "${compiler[@]}" -O2 -g -Wall -Wextra -I"$root" "-DLIBRARY_VERSION=\"${2//[\"\\]/}\"" \
            "$root"/unwind/replayer/{main,modules,"$1"}.c "${@:3}" "@$root/unwind/replayer/flags" \
            -o "$out/replayer")
}

report_replayer() {
    report adapter "$staged/replayer"
    report emulator "$(fact_in program "$qemu_facts")"
    report qemu "$(fact_in version "$qemu_facts")"
    report triplet "$triplet"
    report version "$1"
}

ask_own_compiler() { (cd "$own_compiler_directory" && "${compiler[@]}" "$@"); }

# A compiler that serves for the cases may still lack static libraries.
link_own_libgcc() {
    link_replayer backtrace "$libgcc_version" -DLIBGCC=1 2>"$out/complaint" || rm -f "$out/replayer"
}

setup_own_libgcc() {
    local archive
    # xargs splits words as a shell would, and expands nothing.
    mapfile -t compiler < <(xargs printf '%s\n' <<<"$own_compiler")
    archive=$(ask_own_compiler -print-file-name=libgcc_eh.a) || die "can't run --cc $own_compiler"
    if [[ ! -f $archive ]]; then
        report skip "the compiler of --cc has no libgcc_eh.a"
        return
    fi
    libgcc_version=$(ask_own_compiler --version | sed -n 1p)
    stage "libgcc-own-$1" \
        "$(replayer_key "${compiler[@]}" "$libgcc_version" "$(sha256sum <"$archive")")" \
        "linking the libgcc of --cc for $1" link_own_libgcc
    if [[ -e $staged/replayer ]]; then
        report_replayer "$libgcc_version"
    else
        report skip "the compiler of --cc can't link a static program: see $staged/complaint"
    fi
}

setup_libgcc() {
    find_replayer_tools "$1"
    if [[ -n $own_compiler ]]; then
        setup_own_libgcc "$1"
        return
    fi
    stage "libgcc-$1" "$(replayer_key "$guest_gcc")" "linking libgcc's replayer for $1" \
        link_replayer backtrace "$libgcc_version" -DLIBGCC=1
    report_replayer "$libgcc_version"
}

build_local_libunwind() {
    local debug_frame=0
    # configure splits CC at spaces, which the cache's path may have.
    export PATH=$PWD/bin:$PATH
    mkdir bin
    ln -s "$guest_gcc/cc" "bin/$triplet-gcc"
    configure_libunwind "local-$1-$(digest "$guest_gcc")" --host="$triplet" "CC=$triplet-gcc" \
        --disable-{coredump,ptrace,setjmp}
    make_libunwind libunwind.la
    ! grep -q 'define CONFIG_DEBUG_FRAME' "$tree_build/include/config.h" || debug_frame=1
    libunwind_version >"$out/version"
    cp "$tree_build/src/.libs/libunwind.a" "$out"
    cp -r "$tree_source/include" "$tree_build/include" "$out"
    # shellcheck disable=SC2086 # the user's flags are several words
    link_replayer libunwind "$(<"$out/version")" "-DREADS_DEBUG_FRAME=$debug_frame" \
        $libunwind_cflags -isystem "$out/include" "$out/libunwind.a"
}

setup_libunwind_local() {
    find_libunwind_tree
    if [[ $1 == csky && ! -d $tree/src/csky ]]; then
        report skip "libunwind has no port for $1, and stepwind's own is for remote use only"
        return
    fi
    find_replayer_tools "$1"
    stage "libunwind-local-$1" "$(replayer_key "$guest_gcc" "$tree_digest")" \
        "building libunwind for use on $1" build_local_libunwind "$1"
    report_replayer "$(<"$staged/version")"
    report archive "$staged/libunwind.a"
    report include "$staged/include"
    locate_libunwind_build local
    report source "$tree_source"
    report tree "$tree"
}

fetch_llvm_libunwind() {
    unpack_source "$out" "llvm-toolchain-$llvm_libunwind_version" \
        --wildcards --no-wildcards-match-slash '*/libunwind/'{include,src}
    echo "$source_version" >"$out/version"
}

# build_llvm_libunwind SOURCE_STAGE CLANG_DIRECTORY: with the flags that its CMakeLists.txt gives by
# default on Linux. By clang, as its packages are: GCC's build can't check a signed address.
build_llvm_libunwind() {
    local source=$1/libunwind/src
    local flags=(-c -O2 -g -fPIC -funwind-tables -D_DEBUG -D_LIBUNWIND_IS_NATIVE_ONLY
        -D_LIBUNWIND_HAVE_GETAUXVAL -I"$1/libunwind/include")
    "$2/c++" "${flags[@]}" -std=c++17 -fno-exceptions -fno-rtti "$source/libunwind.cpp"
    "$2/cc" "${flags[@]}" -std=c99 -fexceptions "$source"/UnwindLevel1{,-gcc-ext}.c
    "$2/cc" "${flags[@]}" "$source"/UnwindRegisters{Restore,Save}.S
    ar qcs "$out/libunwind.a" ./*.o
}

setup_llvm_libunwind() {
    local source library version clang
    if [[ $1 == csky ]]; then
        report skip "LLVM's libunwind has no port for $1"
        return
    fi
    find_replayer_tools "$1"
    clang=$(fact_in bin "$(setup_clang "$1")")
    stage llvm-libunwind-source "$(digest "$(declare -f fetch_llvm_libunwind)")" \
        "fetching LLVM's libunwind" fetch_llvm_libunwind
    source=$staged version=$(<"$staged/version")
    stage "llvm-libunwind-$1" "$(digest "$source" "$clang" "$(declare -f build_llvm_libunwind)")" \
        "building LLVM's libunwind for $1" build_llvm_libunwind "$source" "$clang"
    library=$staged/libunwind.a
    stage "llvm-replayer-$1" "$(replayer_key "$library")" "linking LLVM's replayer for $1" \
        link_replayer backtrace "$version" -DLIBGCC=0 \
        -Wl,--whole-archive "$library" -Wl,--no-whole-archive
    report_replayer "$version"
    report archive "$library"
}
