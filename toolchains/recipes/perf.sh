# shellcheck shell=bash
# The perf that a target's two columns run: one that set-up builds, or the user's ready one.

# The user's own program, if any, and how it was named. `--perf-program` replaces both.
perf_program=${STEPWIND_PERF_PROGRAM:-}
perf_program_setting=STEPWIND_PERF_PROGRAM=$perf_program

perf_has_port() { [[ " ${perf_ports[*]} " == *" $port "* ]]; }

# link_for_perf LIBUNWIND_STAGE: puts that libunwind in the place of its port's stub.
link_for_perf() {
    local names cflags
    mapfile -t names < <(grep -aoE "_U${port}_[a-z_0-9]+" "$out/perf" | sort -u)
    ((${#names[@]})) || return 0
    mapfile -t cflags < <(xargs -r printf '%s\n' <<<"$libunwind_cflags")
    echo "{ global: _U${port}_*; local: *; };" >exported
    rm "$out/lib/libunwind-$port.so"
    cc "${cflags[@]}" -shared -pthread "${names[@]/#/-Wl,--require-defined=}" "$1/libunwind.a" \
        -Wl,-z,defs,--version-script=exported -o "$out/lib/libunwind-$port.so"
}

# assemble_perf [LIBUNWIND_STAGE]: a perf that finds its libraries beside itself.
assemble_perf() {
    mkdir "$out/lib"
    ln "$perf_build/perf" "$out" || cp "$perf_build/perf" "$out"
    ln "$perf_libraries"/lib/{*.so.1,libunwind-*.so} "$out/lib" ||
        cp "$perf_libraries"/lib/{*.so.1,libunwind-*.so} "$out/lib"
    [[ -z $1 ]] || link_for_perf "$1"
}

# elf_kind FILE: its class, byte order and machine, as the header has them.
elf_kind() { od -An -v -tx1 -N20 "$1" | xargs | awk '$2 $3 $4 == "454c46" { print $5 $6 $19 $20 }'; }

target_elf_kind() {
    case $1 in
    arm64) echo 0201b700 ;;
    csky) echo 0101fc00 ;;
    loongarch64) echo 02010201 ;;
    ppc64) echo 02020015 ;;
    ppc64le) echo 02011500 ;;
    riscv64) echo 0201f300 ;;
    esac
}

# sysroot_of PROGRAM ARCH: the nearest directory above it that has its loader, or the pinned one.
sysroot_of() {
    local directory=${1%/*} loader
    loader=$(patchelf --print-interpreter "$1" 2>/dev/null) || directory=''
    while [[ -n $directory && ! -e $directory$loader ]]; do
        directory=${directory%/*}
    done
    if [[ -n $directory || -z $loader ]]; then
        echo "${directory:-/}"
    else
        setup_component "gcc:$2" | sed -n 's/^sysroot=//p'
    fi
}

# describe_perf ARCH NATIVE [EMULATOR...] PROGRAM: reports which paths it has for the target.
describe_perf() {
    local program=${*: -1} options version libdw='' libunwind=''
    options=$(PERF_CONFIG=/dev/null "${@:3}" version --build-options 2>&1 </dev/null) || true
    version=$(sed -n 's/^perf version //p' <<<"$options")
    [[ -n $version ]] || die "$program doesn't run as a perf: $options"
    report program "$program"
    report version "$version"
    [[ $(elf_kind "$program") != ??02* ]] || report big-endian true
    if [[ -z $2 && $version == [0-6].* ]]; then
        report skip "perf $version unwinds only the architecture that it is built for"
        return
    fi
    grep -qE 'libdw-dwarf-unwind: \[ *on' <<<"$options" || libdw='this perf is built without libdw'
    if ! perf_has_port; then
        libunwind="perf has no libunwind path for $1"
    elif ! grep -qE ' libunwind: \[ *on' <<<"$options"; then
        libunwind='this perf is built without libunwind'
    elif [[ -z $2 ]] && ! grep -qaF "_U${port}_create_addr_space" "$program"; then
        libunwind="this perf is built without libunwind for $1"
    fi
    if grep -qaF unwind-style "$program"; then
        report chooses-path true
    elif grep -qE ' libunwind: \[ *on' <<<"$options"; then
        libdw="perf $version has one path, and this one is built with libunwind"
    fi
    if grep -qaF "_U${port}_create_addr_space" "$program" &&
        ! grep -qaF "_U${port}_step" "$program"; then
        report never-steps true
    fi
    [[ -z $libdw ]] || report skip-perf-libdw "$libdw"
    [[ -z $libunwind ]] || report skip-perf-libunwind "$libunwind"
}

setup_ready_perf() {
    local program kind native='' emulator sysroot
    program=$(realpath -m -- "$perf_program")
    [[ -f $program && -x $program ]] || die "$perf_program_setting is no program"
    kind=$(elf_kind "$program")
    [[ $kind != "$(target_elf_kind "$1")" ]] || native=yes
    if [[ -z $kind || $kind == "$(elf_kind "$BASH")" ]]; then
        describe_perf "$1" "$native" "$program"
    elif [[ -n $native ]]; then
        emulator=$(setup_component "qemu:$1" | sed -n 's/^program=//p')
        sysroot=$(sysroot_of "$program" "$1")
        report emulator "$emulator"
        report sysroot "$sysroot"
        describe_perf "$1" yes "$emulator" -L "$sysroot" "$program"
    else
        report skip "this perf is neither for the host nor for $1"
    fi
}

setup_perf() {
    local library=''
    describe_target "$1"
    describe_libunwind "$1"
    if [[ -n $perf_program ]]; then
        setup_ready_perf "$1"
        return
    fi
    [[ -n $linux_tree ]] || find_pinned_linux
    if [[ -z $linux_tree && -z $linux_source ]]; then
        report skip "the mirror has no $suite-backports, which perf's source comes from"
        return
    fi
    if perf_has_port; then
        libunwind_library "$1"
        library=$staged
    fi
    find_perf_build "${libunwind_tree:+${library:+$library/include}}"
    stage "perf-$1" "$(digest "${perf_build##*/}" "${library##*/}" -- toolchains/recipes/perf.sh)" \
        "linking perf for $1" assemble_perf "$library"
    report source "$perf_tree"
    report copy "$(perf_work)/source"
    if grep -qsE '^\s*(uint16_t|u16)\s+e_flags;' "$perf_tree/tools/perf/util/thread.h"; then
        report narrow-flags true
    fi
    describe_perf "$1" yes "$staged/perf"
}
