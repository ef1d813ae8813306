# shellcheck shell=bash
# libunwind for each target, remote-only, linked with unwind/libunwind.c into an adapter.
#
# The sources are compiled unchanged, but without libunwind's own build system, which takes the
# word size, the byte order and ucontext_t from the host. libunwind/config.h stands in for it.

# The user's own source tree, if any, and how it was named. `--libunwind` replaces both.
libunwind_tree=${STEPWIND_LIBUNWIND:-}
libunwind_setting=STEPWIND_LIBUNWIND=$libunwind_tree

# describe_libunwind ARCH: sets $port, which is libunwind's name for ARCH, and $port_flags.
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
needs_our_port() { [[ $port == csky && ! (-n $own_source && -d $own_source/src/csky) ]]; }

# Leaves the source in the working directory, and its version in $out/version.
fetch_libunwind() {
    if [[ -n $own_source ]]; then
        cp -rL --no-preserve=mode "$own_source"/{configure.ac,include,src} .
    else
        unpack_source . libunwind
    fi
    printf '%s.%s.%s' "$(version_part major)" "$(version_part minor)" "$(version_part extra)" |
        sed 's/\.\(-\|$\)/\1/' >"$out/version"
    if needs_our_port; then
        cp -r "$root"/toolchains/ports/libunwind-csky/{include,src} .
        printf " with stepwind's csky port" >>"$out/version"
    fi
    [[ -d src/$port ]] || die "libunwind $(<"$out/version") has no $port port"
}

version_part() { sed -n "s/^define(pkg_$1, *\(.*\))\r\?$/\1/p" configure.ac; }

generate_libunwind_headers() {
    local header
    for header in libunwind.h libunwind-common.h tdep/libunwind_i.h; do
        sed -e "s/@arch@/$port/; s/@PKG_MAJOR@/$(version_part major)/" \
            -e "s/@PKG_MINOR@/$(version_part minor)/; s/@PKG_EXTRA@/$(version_part extra)/" \
            "include/$header.in" >"include/$header"
    done
    cp "$root/toolchains/recipes/libunwind/config.h" include
    # This port alone computes offsets from ucontext_t, so it gets the target's own definition.
    if [[ $port == ppc64 ]]; then
        unpack_packages libc "libc6-dev-$debian_arch-cross"
        install -D -m 644 {"libc/usr/$triplet/include",include}/sys/ucontext.h
    fi
}

# The sources for remote unwinding start with G. The linker takes only those that it needs.
list_libunwind_sources() {
    local directories=(src/{mi,dwarf,"$port"})
    [[ $port != ppc64 ]] || directories+=(src/ppc)
    find "${directories[@]}" -name 'G*.c' \( ! -name 'Gos-*' -o -name Gos-linux.c \)
    find "src/$port" -name is_fpreg.c -o -name regname.c -o -name get_func_addr.c
    printf '%s\n' src/mi/{init,flush_cache,mempool,strerror}.c src/{dwarf/global,mem_validate}.c
}

build_libunwind() {
    local objects
    fetch_libunwind
    generate_libunwind_headers
    # 1.6 calls this in remote-only builds, but defines it only in local ones.
    echo "void _U${port}_init_mem_validate(void) {}" >src/mem_validate.c
    mapfile -t objects < <(list_libunwind_sources | sed 's/\.c$/.o/')
    rm -f "${objects[@]}"
    make -s -f /dev/null -j"$jobs" "${objects[@]}" CFLAGS='-O2 -g1 -pipe -fPIC -fexceptions' \
        CPPFLAGS="${port_flags[*]} -DNDEBUG -include config.h -Iinclude -Iinclude/tdep-$port -Isrc"
    ar qcs "$out/libunwind.a" "${objects[@]}"
    cp -r include "$out"
}

# link_adapter LIBRARY_STAGE. Every build has the same global names, so they are all hidden.
link_adapter() {
    local flags=("-DLIBUNWIND_VERSION=\"$(<"$1/version")\"")
    if grep -q ptrauth_insn_mask "$1/include/libunwind-common.h"; then
        flags+=(-DLIBUNWIND_HAS_PTRAUTH)
    fi
    cc -std=gnu11 -O2 -g -Wall -Wextra -fPIC -fvisibility=hidden "${port_flags[@]}" "${flags[@]}" \
        -I"$root" -isystem "$1/include" "$root/unwind/libunwind.c" "$1/libunwind.a" \
        -shared -pthread -Wl,-z,defs,--exclude-libs,ALL -o "$out/libunwind.so"
}

# Sets $own_source to the user's own tree, and $own_digest to a digest of its content.
find_own_libunwind() {
    own_source='' own_digest=''
    [[ -n $libunwind_tree ]] || return 0
    own_source=$(realpath -m -- "$libunwind_tree")
    [[ -f $own_source/configure.ac && -f $own_source/include/libunwind.h.in ]] ||
        die "$libunwind_setting is not the top of libunwind's source tree"
    own_digest=$(cd "$own_source" &&
        find -L configure.ac include src -type f -regex '.*\.\(c\|h\|in\|ac\)' -print0 |
        sort -z | xargs -0 sha256sum | sha256sum)
}

setup_libunwind() {
    local library recipe=(toolchains/recipes/libunwind.sh toolchains/recipes/libunwind)
    describe_target "$1"
    describe_libunwind "$1"
    find_own_libunwind
    [[ $port != csky ]] || recipe+=(toolchains/ports/libunwind-csky)
    stage "libunwind-$1" "$(digest "$own_digest" -- "${recipe[@]}")" \
        "building libunwind for $1" build_libunwind
    library=$staged
    stage "libunwind-adapter-$1" "$(digest "${library##*/}" -- unwind/{libunwind.c,unwinder.h})" \
        "linking libunwind's adapter for $1" link_adapter "$library"
    report adapter "$staged/libunwind.so"
    report include "$library/include"
    report version "$(<"$library/version")"
    ! needs_our_port || report port true
}
