# shellcheck shell=bash
# Linux's perf for the host, unpatched, from the pinned source or from the user's tree.
#
# Every tree is built in the one copy, so the first build of a user's tree recompiles only what
# differs from the last that was built.

# The user's own tree, if any, and how it was named. `--linux` replaces both.
linux_tree=${STEPWIND_LINUX:-}
linux_setting=STEPWIND_LINUX=$linux_tree
perf_cflags=${STEPWIND_PERF_CFLAGS:--O1 -g1}

# Prints each file of the tree in the working directory that perf's build reads, with its checksum.
# What a build in that tree left there must not shadow ours.
list_perf_inputs() {
    local part parts=()
    for part in "${perf_parts[@]}"; do
        [[ ! -e $part ]] || parts+=("$part")
    done
    find -L "${parts[@]}" \( -name '.?*' -o -path "$perf_left_out" -o -name generated \
        -o -regex 'tools/perf/lib\(api\|bpf\|perf\|subcmd\|symbol\)' \) -prune -o -type f -print |
        grep -vE '\.([ado]|so|bin|output|orig|rej|pyc|data|old)$|~$|-(flex|bison)\.[ch]$' |
        grep -vE '/(perf|fixdep|FEATURE-DUMP|PERF-VERSION-FILE|common-cmds\.h)$' |
        grep -vx tools/perf/pmu-events/pmu-events.c |
        sort | xargs -d '\n' sha256sum
}

# As the tree's Makefile says, such as 7.3.0-rc2.
linux_version() {
    tr -d '\r' <"$1/Makefile" | awk -F ' *= *' '
        { part[$1] = $2 }
        $1 == "EXTRAVERSION" { print part["VERSION"] "." part["PATCHLEVEL"] "." part["SUBLEVEL"] $2; exit }'
}

# Whether the tree's perf can be told which path to take. Without that, it has one.
has_both_paths() { grep -qs '"unwind-style"' "$1/tools/perf/builtin-script.c"; }

# make_perf COPY OUTPUT LIBRARIES
make_perf() {
    local flags="$perf_cflags -DNDEBUG" settings=(NO_LIBUNWIND=1) without
    if has_both_paths "$1"; then
        settings=(LIBUNWIND=1 "LIBUNWIND_DIR=$3" "LIBUNWIND_ARCHS=${perf_ports[*]}")
        # perf defines the first only beside a libunwind for the host. libunwind's header for
        # RISC-V takes the others from the compiler.
        flags+=' -DHAVE_LIBUNWIND_SUPPORT -D__riscv_xlen=64 -D__riscv_flen=64'
    fi
    for without in AIO BABELTRACE2 BACKTRACE CAPSTONE DEMANGLE JEVENTS JVMTI LIBBPF LIBCRYPTO \
        LIBDEBUGINFOD LIBLLVM LIBNUMA LIBPERL LIBPFM4 LIBPYTHON LIBTRACEEVENT LZMA \
        PERF_READ_VDSO32 PERF_READ_VDSOX32 RUST SDT SHELLCHECK SLANG; do
        settings+=("NO_$without=1")
    done
    mkdir -p "$2"
    make -C "$1/tools/perf" -f Makefile.perf -j"$jobs" --no-print-directory "O=$2" "$2/perf" \
        DEBUG=1 WERROR=0 BUILD_BPF_SKEL=0 "LIBDW_DIR=$3" "${settings[@]}" \
        "EXTRA_CFLAGS=$flags -I$3/include" "LDFLAGS=-L$3/lib -Wl,-rpath-link,$3/lib"
}

# Each set of flags has a copy and objects of its own.
perf_work() {
    local name=perf-tree-${perf_libraries##*-}
    [[ $perf_cflags == '-O1 -g1' ]] || name+=-$(digest "$perf_cflags")
    echo "$(work_root)/$name"
}

# Prints the names of libunwind's headers that perf includes.
perf_headers() { printf 'libunwind-%s.h\n' common dynamic "${perf_ports[@]}"; }

# update_libraries COPY HEADERS: libunwind's structures change between versions, so perf must have
# the headers of the one that it will run with. Only a header that differs gets a new time.
update_libraries() {
    local header
    [[ -e $1/.done ]] || { mkdir -p "$1" && cp -a "$perf_libraries"/* "$1" && touch "$1/.done"; }
    while read -r header; do
        cmp -s {"$2","$1/include"}/"$header" || cp {"$2","$1/include"}/"$header"
    done < <(perf_headers)
}

# build_perf TREE INPUTS HEADERS
build_perf() {
    local lock directory line
    directory=$(perf_work)
    mkdir -p "$directory"
    exec {lock}>"$directory/lock"
    flock "$lock"
    update_libraries "$directory/libraries" "$3"
    update_copy "$1" "$directory/source" "${2:-$(cd "$1" && list_perf_inputs)}" ||
        die "$linux_setting changed while it was being copied"
    # With this, perf needs neither git nor the rest of the kernel's Makefile to name itself.
    echo "#define PERF_VERSION \"$(linux_version "$1")\"" >"$directory/source/PERF-VERSION-FILE"
    # Should the build fail, the log must end with the errors, and name the user's own files.
    make_perf "$directory"/{source,objects,libraries} >made 2>errors || {
        cat made
        { grep -E -A3 'error:|\*\*\*|undefined' errors || cat errors; } | while IFS= read -r line; do
            [[ ! $line =~ ^[a-z][^\ :]*:[0-9]+: ]] || line=$1/tools/perf/$line
            printf '%s\n' "${line//"$directory/source"/"$1"}"
        done
        return 1
    }
    cat made errors
    cp "$directory/objects/perf" "$out"
    # shellcheck disable=SC2016 # the loader expands it
    patchelf --set-rpath '$ORIGIN/lib' "$out/perf"
}

# find_perf_build [HEADERS]: sets $perf_build to a stage that holds `perf`, and $perf_tree to its
# source. HEADERS has those of another libunwind than the pinned one.
find_perf_build() {
    local inputs='' pinned headers sums
    if [[ -n $linux_tree ]]; then
        perf_tree=$(realpath -m -- "$linux_tree")
        [[ -f $perf_tree/tools/perf/Makefile.perf && -f $perf_tree/Makefile ]] ||
            die "$linux_setting is not the top of Linux's source tree"
        [[ -d $perf_tree/tools/perf/util/dwarf-regs-arch ]] ||
            die "the perf of $linux_setting unwinds only the architecture that it is built for;" \
                "build it for the target, and name it with --perf-program"
        inputs=$(cd "$perf_tree" && list_perf_inputs)
    else
        find_pinned_linux
        perf_tree=$linux_source pinned=${staged##*/}
    fi
    find_perf_libraries
    headers=${1:-$perf_libraries/include}
    sums=$(cd "$headers" && perf_headers | xargs sha256sum)
    stage perf "$(digest "${inputs:-$pinned}" "${perf_libraries##*/}" "$perf_cflags" "$sums" -- \
        toolchains/recipes/perf-build.sh)" "building perf" build_perf "$perf_tree" "$inputs" "$headers"
    perf_build=$staged
}
