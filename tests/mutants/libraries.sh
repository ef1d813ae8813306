# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # mutants.sh shares these variables
# What differs between the two libraries: which files are mutated, and how a tree is built.
#
#   LIBRARY_open            makes $tree, a copy of $pinned, unless it is there. Sets $files, and
#                           $counted to a pattern for the objects that have their code.
#   LIBRARY_build ARCH      builds it as it now is, with gcov's counters, and sets $objects
#   LIBRARY_forget          removes what the builds of a mutant left in the cache

copy_pinned() {
    [[ $(cat "$tree.from" 2>/dev/null) != "$pinned" ]] || return 0
    rm -rf "$tree"
    cp -a "$pinned" "$tree"
    echo "$pinned" >"$tree.from"
}

fact() { sed -n "s/^$1=//p"; }

libdw_open() {
    files=(libdw/{cfi,cie,fde,dwarf_next_cfi,dwarf_frame_cfa,dwarf_frame_register}.c
        libdw/encoded-value.h libdwfl/{frame_unwind,dwfl_frame_pc}.c
        backends/{aarch64,loongarch,ppc64}_unwind.c)
    counted=.
    pinned=$("$root/ci/setup.sh" elfutils-tree | fact tree)
    copy_pinned
    # These must be compiled again: with counters, and rid of what an interrupted run had planted.
    (cd "$tree" && touch "${files[@]}")
}

# One build serves every target. The tree tracks no dependencies, so a header's users are named.
libdw_build() {
    local directory archive file
    objects=$tree
    for file in cfi cie fde dwarf_next_cfi dwarf_getcfi_elf; do
        [[ $tree/libdw/$file.os -nt $tree/libdw/encoded-value.h ]] || rm -f "$tree/libdw/$file.os"
    done
    for directory in backends/libebl_backends_pic.a libdwfl/libdwfl_pic.a libdw/libdw.so; do
        archive=${directory#*/} directory=${directory%/*}
        [[ -z $(find "$tree/$directory" -name '*.[ch]' -newer "$tree/$directory/$archive") &&
            $directory != libdw ]] ||
            make -s -C "$tree/$directory" CFLAGS='-O0 -pipe -w --coverage' "$archive" || return
    done
}

libdw_forget() { :; }

# The csky port is stepwind's own, and so is left out. Its build still runs the common code.
libunwind_open() {
    files=(src/dwarf/G{parser,expr,fde}.c include/dwarf_i.h
        src/{aarch64,riscv,loongarch64}/G{step,is_signal_frame}.c
        src/{ppc64/Gstep,ppc/Gis_signal_frame}.c)
    counted='G(parser|expr|fde|pe|find_proc_info-lsb|step|is_signal_frame)\.'
    export STEPWIND_LIBUNWIND_CFLAGS='-O0 -pipe -w --coverage'
    pinned=$(STEPWIND_LIBUNWIND='' STEPWIND_LIBUNWIND_CFLAGS='' "$root/ci/setup.sh" \
        "libunwind:${arches[0]}" | fact tree)
    copy_pinned
    stages=()
}

libunwind_build() {
    local facts
    facts=$("$root/ci/setup.sh" --libunwind "$tree" "libunwind:$1") || return
    objects=$(fact objects <<<"$facts")
    stages+=("$(dirname "$(fact archive <<<"$facts")")" "$(dirname "$(fact adapter <<<"$facts")")")
}

libunwind_forget() {
    rm -rf -- "${stages[@]}"
    stages=()
}
