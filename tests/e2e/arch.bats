#!/usr/bin/env bats
# The descriptors in arch/, against the toolchains, libdw and libunwind. ARCH= narrows the list.
# shellcheck disable=SC2016,SC2030,SC2031 # awk has the $2s, and each test has its own variables

bats_require_minimum_version 1.5.0

fact() { "$root/ci/setup.sh" "$1" | sed -n "s/^$2=//p"; }

setup() {
    root=$(realpath "$BATS_TEST_DIRNAME/../..")
    tools=$root/build/tests/tools
    cd "$BATS_TEST_TMPDIR" || return
}

# for_each_arch FUNCTION: calls it with $arch, $bin and $libraries set, and the numbers in ./facts.
for_each_arch() {
    local list=${ARCH:-riscv64 arm64 ppc64 ppc64le loongarch64 csky}
    for arch in ${list//,/ }; do
        echo "on $arch:"
        bin=$(fact "gcc:$arch" bin)
        libraries=$(fact "gcc:$arch" sysroot)/lib
        "$tools/describe-arch" "$arch" "$libraries/libc.so.6" >facts
        "$1"
    done
}

# assert_equalities MINIMUM HEADER COMPILER...: each line of input is two constant expressions.
assert_equalities() {
    awk '{ printf "_Static_assert(%s == %s, \"%s is %s\");\n", $1, $2, $1, $2 }' >assertions.c
    (($(wc -l <assertions.c) >= $1))
    "${@:3}" -fsyntax-only -include "$2" assertions.c
}

check_identity() { grep -x "file $arch" facts; }

@test "each toolchain's libc is recognised as its architecture" {
    for_each_arch check_identity
}

check_perf_numbers() {
    local -A families=([riscv64]=RISCV [arm64]=ARM64 [ppc64]=POWERPC [ppc64le]=POWERPC
        [loongarch64]=LOONGARCH [csky]=CSKY)
    awk -v prefix="PERF_REG_${families[$arch]}_" '$1 == "register" && $4 != "-" {
        print prefix $4, $5 }' facts | assert_equalities 32 asm/perf_regs.h "$bin/cc"
}

@test "perf's register numbers are those of asm/perf_regs.h" {
    for_each_arch check_perf_numbers
}

check_system_calls() {
    awk '$1 == "syscall" { print "__NR_" $2, $3 }' facts |
        assert_equalities 6 asm/unistd.h "$bin/cc"
}

@test "system calls have the numbers of asm/unistd.h" {
    for_each_arch check_system_calls
}

check_signal_frame() {
    awk '$1 == "role" || $1 == "frame" { print "#define", toupper($1) "_" $2, $3 }' facts >numbers.h
    "$bin/cc" -fsyntax-only -include numbers.h "$BATS_TEST_DIRNAME/arch/signal-frame.c"
}

@test "signal frames hold registers where ucontext_t does" {
    for_each_arch check_signal_frame
}

# libdw numbers ppc64's special registers as .debug_frame does, not .eh_frame, so they are left to
# the next test. Neither knows the registers that hold a vector length.
check_libdw_names() {
    awk '$1 == "libdw" { names[$2] = $3 }
         $1 == "register" && $6 >= 0 && $6 < 38 { ours[$6] = " " $2 " " $3 " " }
         END {
             for (number in ours) {
                 count++
                 if (!index(ours[number], " " names[number] " ")) {
                     print number " is" ours[number] "here and " names[number] " in libdw"
                     wrong++
                 }
             }
             exit wrong || count < 31
         }' facts
}

@test "DWARF numbers have libdw's names" {
    for_each_arch check_libdw_names
}

check_assembler_numbers() {
    [[ $arch != loongarch64 && $arch != csky ]] || return 0 # these take only numbers
    awk '$1 == "register" && $6 >= 0 && $2 !~ /^(vlenb|vg)$/ { print $2, $6 }' facts >expected
    { echo .cfi_startproc simple && sed 's/ .*//; s/^/.cfi_undefined /' expected &&
        echo .cfi_endproc; } | "$bin/cc" -c -x assembler - -o numbers.o
    "$bin/readelf" --debug-dump=frames numbers.o |
        sed -n 's/.*DW_CFA_undefined: r\([0-9]*\).*/\1/p' | diff - <(cut -d ' ' -f 2 expected)
}

@test "DWARF numbers are those that the assembler gives to names, where it takes names" {
    for_each_arch check_assembler_numbers
}

check_libunwind_numbers() {
    local -A constants=([arm64]='"AARCH64_" ($2 ~ /^d/ ? $3 : $2)' [ppc64]='"PPC64_" $2' [ppc64le]='"PPC64_" $2'
        [riscv64]='"RISCV_" ($5 < 0 ? "F" ($6 - 32) : $5 ? "X" $5 : $2)' [loongarch64]='"LOONGARCH64_" $3'
        [csky]='"CSKY_" $2')
    awk '$1 == "register" && $7 >= 0 { print toupper("UNW_" '"${constants[$arch]}"'), $7 }' facts |
        assert_equalities 32 libunwind.h cc -DUNW_REMOTE_ONLY -D__riscv_{x,f}len=64 \
            -isystem "$(fact "libunwind:$arch" include)"
}

@test "libunwind's register numbers are those of its headers" {
    for_each_arch check_libunwind_numbers
}

check_libunwind_layout() {
    "$bin/cc" -c "$BATS_TEST_DIRNAME/arch/trampoline.S"
    "$bin/objcopy" -O binary -j .text trampoline.o code
    "$tools/cross-signal-frame" "$arch" "$(fact "libunwind:$arch" adapter)" code >verdicts
    run -1 grep -v '^right ' verdicts
    (($(wc -l <verdicts) >= 12))
}

@test "each build of libunwind reads the target's signal frame, not the host's" {
    for_each_arch check_libunwind_layout
}

# A function that uses alloca, and so the frame pointer, and clobbers every other general register
# has CFI for the link register and for just those that it must preserve.
check_callee_saved() {
    local clobbers
    clobbers=$(awk -v fp="$(sed -n 's/^role fp //p' facts)" '$1 == "register" && $6 >= 0 &&
        $6 < 32 && $8 != fp && $2 !~ /^(sp|gp|tp|tls|u0)$/ { print $3 }' facts)
    case $arch in
    ppc64*) clobbers=$(grep -vxE 'r(1|2|13)' <<<"$clobbers") ;;
    loongarch64) clobbers=${clobbers//r/\$r} ;;
    esac
    printf 'void g(void *); void f(int n) { g(__builtin_alloca(n)); __asm__("" ::: "%s"); }' \
        "${clobbers//$'\n'/\",\"}" >saves.c
    "$bin/cc" -O2 -fasynchronous-unwind-tables -c saves.c
    "$bin/readelf" --debug-dump=frames saves.o >frames
    {
        awk '$1 == "register" && $9 == "saved" { print $6 }' facts
        awk '/Return address column/ && $NF < 32 { print $NF }' frames
    } | sort -n | diff - <(sed -n 's/.*DW_CFA_offset: r\([0-9]*\).*/\1/p' frames | sort -nu)
}

@test "the callee-saved registers are those that GCC saves" {
    for_each_arch check_callee_saved
}

# compare_with_objdump FILE [RULES]
compare_with_objdump() {
    local options=(-M no-aliases)
    [[ $arch != ppc64* && $arch != csky ]] || options=()
    "$bin/objdump" -d -w "${options[@]}" "$1" |
        "$tools/check-decoder" "$arch" "${2:-$BATS_TEST_DIRNAME/arch/${arch%le}.rules}" "$1"
}

check_decoder() {
    run -0 compare_with_objdump "$libraries/libc.so.6"
    ((${output%% *} > 200000))
    compare_with_objdump "$(find "$libraries/" -maxdepth 1 -name 'ld*.so.?' | head -n 1)"
    compare_with_objdump "$libraries/libgcc_s.so.1"
    # csky's toolchain has no C++.
    [[ $arch == csky ]] || compare_with_objdump "$("$bin/cc" -print-file-name=libstdc++.so)"
}

@test "the decoders know all of libc, the loader, libgcc and libstdc++, and agree with objdump" {
    for_each_arch check_decoder
}

check_planted_rules() {
    local rules=$BATS_TEST_DIRNAME/arch/${arch%le}.rules
    sed 's/=> return/=> jump/' "$rules" >class.rules
    run -1 compare_with_objdump "$libraries/libgcc_s.so.1" class.rules
    [[ $output == *'wrong class'* ]]
    sed '$ s/$/,pc/' "$rules" >writes.rules
    run -1 compare_with_objdump "$libraries/libgcc_s.so.1" writes.rules
    [[ $output == *'wrong writes'* ]]
}

@test "a disagreement with objdump is noticed" {
    for_each_arch check_planted_rules
}
