# shellcheck shell=bash
# The csky toolchain, which no distribution has: the user's own, or one built from Debian's sources.
#
# Each part is a stage with its recipe in csky/, and leaves its share of the installed tree in
# root/. The tree is configured for a prefix that doesn't exist, and runs from wherever it is put.

# shellcheck disable=SC2034 # the recipes use it
csky_prefix=/opt/stepwind-csky

# unpack_packaged_source PACKAGE [TAR_OPTION...]: the tarball of a *-source package, as source/.
unpack_packaged_source() {
    unpack_packages package "$1"
    mkdir source
    tar -x -C source --strip-components=1 --no-same-owner \
        -f "$(find package/usr/src -maxdepth 2 -name '*.tar.xz' ! -name '*patch*')" "${@:2}"
    package_version "$1" >"$out/version"
}

# merge_stages DIRECTORY STAGE...
merge_stages() {
    local input
    mkdir "$1"
    for input in "${@:2}"; do
        cp -a "$cache/$input/root/." "$1"
    done
}

# build_csky_part FUNCTION STAGE...: runs FUNCTION with the earlier stages in tools/. They are
# copied because GCC finds its real path, and glibc's makefiles can't take a space in it.
build_csky_part() {
    "$root/ci/host-packages.sh" csky 2>&"$progress"
    merge_stages tools "${@:2}"
    PATH=$PWD/tools/bin:$PATH
    time "$1"
}

# csky_part NAME DESCRIPTION 'FILE...' INPUT...: FILEs, under toolchains/, are all that its key
# depends on beside the parts named as INPUTs. Records the stage's name in $parts.
csky_part() {
    local files inputs=() input
    read -r -a files <<<"$3"
    for input in "${@:4}"; do
        inputs+=("${parts[$input]}")
    done
    # shellcheck source=/dev/null
    source "$root/toolchains/${files[0]}"
    stage "csky-$1" "$(digest "${inputs[@]}" -- "${files[@]/#/toolchains/}")" \
        "csky toolchain $((${#parts[@]} + 1))/6: building $2" \
        build_csky_part "build_csky_${1//-/_}" "${inputs[@]}"
    parts[$1]=${staged##*/}
}

stage_built_toolchain() {
    local -A parts=()
    csky_part binutils binutils recipes/csky/binutils.sh
    csky_part gcc "GCC, the longest part" recipes/csky/gcc.sh binutils
    csky_part linux "the kernel's headers" recipes/csky/linux.sh
    csky_part early-libgcc "the part of libgcc that glibc needs" recipes/csky/libgcc.sh binutils gcc
    csky_part glibc glibc "recipes/csky/glibc.sh patches/glibc-csky-syscall-cancel.patch" \
        binutils gcc linux early-libgcc
    csky_part libgcc libgcc recipes/csky/libgcc.sh binutils gcc linux early-libgcc glibc
    stage gcc-csky "$(digest "$cache" "${parts[libgcc]}" -- toolchains/recipes/csky/commands.sh)" \
        "installing GCC and glibc for csky" install_built_toolchain
}

# stage_own_toolchain PREFIX: the tools are called PREFIXgcc, PREFIXobjdump and so on.
stage_own_toolchain() {
    local setting="STEPWIND_CSKY_TOOLCHAIN=$1" tool compiler macros
    for tool in gcc objdump objcopy readelf; do
        type -P "$1$tool" >/dev/null || die "$setting: there is no program $1$tool;" \
            "give the start of the tools' names, such as /opt/csky/bin/$triplet-"
    done
    compiler=$(realpath -s -- "$(type -P "$1gcc")")
    macros=$("$compiler" -E -dM -include features.h -x c /dev/null) ||
        die "$setting: $compiler doesn't run, or has no C library"
    [[ $macros == *'#define __CSKYABIV2__ '* ]] ||
        die "$setting: $compiler is for $("$compiler" -dumpmachine), not for csky's ABIv2"
    [[ $macros == *'#define __GLIBC__ '* ]] || die "$setting: $compiler's C library isn't glibc"
    stage gcc-csky "$(digest "$cache" "$compiler" "$(stat -L -c '%s %Y' "$compiler")" -- \
        toolchains/recipes/csky/commands.sh)" \
        "checking $compiler" expose_toolchain "${compiler%gcc}"
}

# Sets $staged to a stage like those of gcc.sh, but with no C++ compiler.
stage_csky_toolchain() {
    # shellcheck source=/dev/null
    source "$root/toolchains/recipes/csky/commands.sh"
    if [[ -n ${STEPWIND_CSKY_TOOLCHAIN:-} ]]; then
        stage_own_toolchain "$STEPWIND_CSKY_TOOLCHAIN"
    else
        stage_built_toolchain
    fi
}

setup_csky_toolchain() {
    local part
    stage_csky_toolchain
    report bin "$staged/bin"
    report sysroot "$staged/guest"
    for part in gcc binutils glibc; do
        report "$part" "$(<"$staged/$part.version")"
    done
}
