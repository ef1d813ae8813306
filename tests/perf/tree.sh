# shellcheck shell=bash
# Edits to a copy of perf's source, for `make perf-faults` and tests/e2e/perf.bats. Each takes the
# top of the tree. A file is replaced and never written in place, so the copy may be of hard links.

# By architecture: its names in dwarf-regs-arch/, perf-regs-arch/ and libunwind-arch/; the prefix of
# its registers; its link register and frame pointer, each with libunwind's number; and a scratch one.
perf_targets='
arm64     aarch64   arm64     ARM64     LR   30 X29   29 X9
csky      csky      -         CSKY      LR   -  REGS4 -  REGS8
loongarch loongarch loongarch LOONGARCH R1   1  R22   22 R12
powerpc   powerpc   ppc64     POWERPC   LINK 65 R31   31 R11
riscv     riscv     riscv     RISCV     RA   1  S0    8  T0'

# copy_perf_tree SOURCE COPY
copy_perf_tree() {
    rm -rf "$2"
    cp -al "$1" "$2" 2>/dev/null || { rm -rf "$2" && cp -a "$1" "$2"; }
}

# insert_in FILE FUNCTION STATEMENT: at the start of its body. Fails if there is no such function.
insert_in() {
    sed -i "/^[a-z].* \*\?$2(/,/^{/ s/^{/{\n\t$3/" "$1"
    grep -qF -- "${3//\\&/\&}" "$1" || {
        echo "$1 has no function $2" >&2
        return 1
    }
}

# The three faults that leave a whole column of perf 7.3 with no step to break. docs/findings.md
# has them. Where they are gone, this does nothing.
mend_perf() {
    local util=$1/tools/perf/util
    sed -i 's/^\(\s*\)uint16_t\(\s*e_flags;\)/\1uint32_t\2/' "$util/thread.h"
    sed -i 's/_ARM64_SUPPORT/_AARCH64_SUPPORT/; s/FRAME_ARM64/FRAME_AARCH64/' \
        "$util/libunwind-arch/libunwind-arm64.c"
    sed -i 's/_LOONGARCH_SUPPORT/_LOONGARCH64_SUPPORT/; s/FRAME_LOONGARCH\b/&64/' \
        "$util/libunwind-arch/libunwind-loongarch.c"
}

# plant_in_perf TREE link|frame-pointer|pc|sp: in every architecture's own files, for both paths.
plant_in_perf() {
    local util=$1/tools/perf/util name file port prefix link link_number fp fp_number scratch
    while read -r name file port prefix link link_number fp fp_number scratch; do
        [[ -n $name ]] || continue
        scratch=PERF_REG_${prefix}_$scratch
        [[ $2 != frame-pointer ]] || link=$fp link_number=$fp_number
        case $2 in
        link | frame-pointer)
            link=PERF_REG_${prefix}_$link
            insert_in "$util/dwarf-regs-arch/dwarf-regs-$name.c" \
                "__get_dwarf_regnum_for_perf_regnum_$name" \
                "if (perf_regnum == $link || perf_regnum == $scratch) perf_regnum ^= $link ^ $scratch;"
            [[ $port == - ]] || insert_in "$util/libunwind-arch/libunwind-$port.c" \
                "__get_perf_regnum_for_unw_regnum_$port" \
                "if (unw_regnum == $link_number) return $scratch;"
            ;;
        pc | sp)
            insert_in "$util/perf-regs-arch/perf_regs_$file.c" "__perf_reg_${2/pc/ip}_$name" \
                "return $scratch;"
            ;;
        esac
    done <<<"$perf_targets"
}
