# shellcheck shell=bash
# What perf is built from: the parts of Linux that it reads, and the libraries that it links with.

# As tools/perf/MANIFEST, less the processors' event lists and BPF, which this build leaves out.
perf_parts=(tools/{perf,arch,build,include,lib,scripts} arch/arm64/{tools,include/uapi}
    include/uapi scripts/{Kbuild.include,Makefile.asm-headers,syscall.tbl,syscallhdr.sh} Makefile)
perf_left_out=tools/perf/pmu-events/arch

# libunwind's names for the targets that perf has a path for.
perf_ports=(aarch64 loongarch64 ppc64 riscv)

# Leaves the stage empty where the mirror has no backports.
fetch_linux() {
    has_backports || return 0
    from_backports unpack_source "$out/source" linux --wildcards --no-wildcards-match-slash \
        --exclude="*/$perf_left_out" "${perf_parts[@]/#/*/}"
}

# Sets $linux_source, which is empty if the mirror has none.
find_pinned_linux() {
    stage linux-source "$(digest "${perf_parts[@]}" "$perf_left_out")" "fetching perf's source" \
        fetch_linux
    linux_source=''
    [[ ! -d $staged/source ]] || linux_source=$staged/source
}

setup_linux_source() {
    find_pinned_linux
    [[ -z $linux_source ]] || report source "$linux_source"
}

# write_libunwind_stub PORT: a library with the names of that port's, which can unwind nothing.
# perf links with every port, and one perf serves all targets, so each target brings only its own.
write_libunwind_stub() {
    {
        cat "$out/include"/libunwind-{common,dynamic,"$1"}.h |
            sed -n 's/.*UNW_\(ARCH_\)\?OBJ *(\([a-z_0-9]*\)).*/\2/p'
        echo dwarf_search_unwind_table
    } | sort -u | sed "s/.*/void _U$1_&(void) { __builtin_trap(); }/" |
        cc -shared -fPIC -x c - -Wl,-soname,"libunwind-$1.so" -o "$out/lib/libunwind-$1.so"
}

# collect_perf_libraries ELFUTILS_STAGE
collect_perf_libraries() {
    local port
    cp -a "$1"/{include,lib} "$out"
    unpack_source source libunwind
    for port in dynamic "${perf_ports[@]}"; do
        cp "source/include/libunwind-$port.h" "$out/include"
    done
    sed "s/@PKG_MAJOR@/${source_version%%.*}/; s/@PKG_MINOR@/$(cut -d. -f2 <<<"$source_version")/
         s/@PKG_EXTRA@/0/" source/include/libunwind-common.h.in >"$out/include/libunwind-common.h"
    for port in "${perf_ports[@]}"; do
        write_libunwind_stub "$port"
    done
    # perf's tests for libunwind name these, and need nothing of them.
    ar qcs "$out/lib/libunwind.a"
    ar qcs "$out/lib/liblzma.a"
}

# Sets $perf_libraries to a prefix with libdw, libunwind's headers and the stubs.
find_perf_libraries() {
    setup_elfutils >/dev/null
    stage perf-libraries "$(digest "${staged##*/}" -- toolchains/recipes/perf-source.sh)" \
        "collecting perf's libraries" collect_perf_libraries "$staged"
    perf_libraries=$staged
}
