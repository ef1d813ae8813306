# shellcheck shell=bash
# libunwind for each target, remote-only, linked with unwind/libunwind.c into an adapter.
#
# `configure --target` chooses the sources and the settings. It takes the word size, the byte order
# and ucontext_t from the host's compiler, so those are put right with flags and libunwind/target.h.

# describe_libunwind ARCH: sets $port, which is libunwind's name for ARCH, and $port_flags, which
# any code that includes its headers needs.
describe_libunwind() {
    local order=LITTLE
    port=$1 port_flags=()
    case $1 in
    arm64) port=aarch64 ;;
    ppc64) order=BIG ;;
    ppc64le) port=ppc64 ;;
    riscv64) port=riscv port_flags=(-D__riscv_xlen=64 -D__riscv_flen=64) ;;
    esac
    port_flags+=(-DUNW_REMOTE_ONLY -D_GNU_SOURCE "-DTARGET_BYTE_ORDER=__${order}_ENDIAN")
}

# Upstream has no csky port, but the user's own tree may have one.
needs_our_port() { [[ $port == csky && ! -d $tree/src/csky ]]; }

# Sets $port_options for configure, and $port_makefile.
describe_remote_build() {
    local target=$triplet compiler=cc
    port_makefile=Makefile
    # Our port takes the place of sh's, which is also 32-bit and uses DWARF alone.
    ! needs_our_port || target=sh-linux-gnu port_makefile=csky/port.mk
    # configure asks the compiler whether PowerPC is 64-bit.
    [[ $port != ppc64 ]] || compiler='cc -D__powerpc64__'
    # It builds remote-only if the host isn't the target, so the host is called by no real name.
    port_options=(--build=none-linux-gnu --target="$target" CC="$compiler"
        --disable-{coredump,ptrace,setjmp})
}

# The files that are laid over a build directory once it is configured.
gather_overlay() {
    install -D -m 644 -t "$out/include" "$root/toolchains/recipes/libunwind/target.h"
    ! needs_our_port || cp -r "$root"/toolchains/ports/libunwind-csky/{include,src} "$out"
    # This port alone computes offsets from ucontext_t, so it gets the target's own definition.
    if [[ $port == ppc64 ]]; then
        unpack_packages libc "libc6-dev-$debian_arch-cross"
        install -D -m 644 {"libc/usr/$triplet/include","$out/include"}/sys/ucontext.h
    fi
}

# build_libunwind BUILD_NAME
build_libunwind() {
    local note=''
    ! needs_our_port || note=" with stepwind's csky port"
    [[ -d $tree/src/$port || -n $note ]] || die "$libunwind_setting has no $port port"
    configure_libunwind "$1" "${port_options[@]}"
    if [[ ! -e $tree_build/overlaid ]]; then
        cp -r "$overlay"/* "$tree_build"
        touch "$tree_build/overlaid"
    fi
    make_libunwind -f "$port_makefile" "libunwind-$port.la" \
        CC="cc ${port_flags[*]} -include ../include/target.h"
    cp "$tree_build/src/.libs/libunwind-$port.a" "$out/libunwind.a"
    cp -r "$tree_source/include" "$tree_build/include" "$out"
    echo "$(libunwind_version)$note" >"$out/version"
}

# libunwind_library ARCH: sets $staged to a stage with libunwind.a, include/ and version, and the
# variables of describe_libunwind, find_libunwind_tree and locate_libunwind_build.
libunwind_library() {
    local name files=(toolchains/recipes/libunwind)
    describe_target "$1"
    describe_libunwind "$1"
    find_libunwind_tree
    describe_remote_build
    ! needs_our_port || files+=(toolchains/ports/libunwind-csky)
    stage "libunwind-overlay-$1" "$(digest "$(declare -f gather_overlay)" -- "${files[@]}")" \
        "gathering libunwind's headers for $1" gather_overlay
    overlay=$staged
    name=$1-$(digest "${overlay##*/}" "${port_options[@]}" "${port_flags[@]}" \
        "$(declare -f build_libunwind)")
    stage "libunwind-$1" "$(digest "$tree_digest" "$name")" "building libunwind for $1" \
        build_libunwind "$name"
    locate_libunwind_build "$name"
}

# link_adapter LIBRARY_STAGE. Every build has the same global names, so they are all hidden.
link_adapter() {
    local flags=("-DLIBUNWIND_VERSION=\"$(<"$1/version")\"") cflags
    if grep -q ptrauth_insn_mask "$1/include/libunwind-common.h"; then
        flags+=(-DLIBUNWIND_HAS_PTRAUTH)
    fi
    mapfile -t cflags < <(xargs -r printf '%s\n' <<<"$libunwind_cflags")
    cc -std=gnu11 -O2 -g -Wall -Wextra -fPIC -fvisibility=hidden "${port_flags[@]}" "${flags[@]}" \
        -I"$root" -isystem "$1/include" -c "$root/unwind/libunwind.c" -o adapter.o
    cc "${cflags[@]}" adapter.o "$1/libunwind.a" -shared -pthread -Wl,-z,defs,--exclude-libs,ALL \
        -o "$out/libunwind.so"
}

setup_libunwind() {
    local library
    libunwind_library "$1"
    library=$staged
    stage "libunwind-adapter-$1" "$(digest "${library##*/}" "$(declare -f link_adapter)" -- \
        unwind/{libunwind.c,unwinder.h})" \
        "linking libunwind's adapter for $1" link_adapter "$library"
    report adapter "$staged/libunwind.so"
    report archive "$library/libunwind.a"
    report include "$library/include"
    report name "$port"
    report options "${port_options[*]@Q}"
    report flags "${port_flags[*]}"
    report makefile "$port_makefile"
    report overlay "$overlay"
    report tree "$tree"
    report source "$tree_source"
    report objects "$tree_build/src"
    report version "$(<"$library/version")"
    ! needs_our_port || report port true
}
