#!/usr/bin/env bats
# The cfi column and `stepwind audit`: that they find wrong rows, accuse no right one, and agree.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # awk and jq have the $s, and each test has its variables

load core

libc() { echo "$(fact "gcc:$arch" sysroot)/lib/libc.so.6"; }

# audited ARGUMENT...: leaves the results in ./audit.json, whatever the verdict.
audited() { stepwind audit --arch "$arch" --json audit.json "$@" >audit.txt || (($? == 1)); }

# spoil PROGRAM: makes ./spoilt.s, by running an awk program on the lines of `keeps` alone.
spoil() {
    cross cc -O2 -fasynchronous-unwind-tables -fPIE -S -o whole.s "$guests/audited.c"
    awk '/^(\.L\.)?keeps:/ { inside = 1 } /cfi_endproc/ { inside = 0 } !inside { print; next }
        '"$1"' { print }' whole.s >spoilt.s
    run -1 cmp -s whole.s spoilt.s
}

# both_find CAUSE DIRECTIVE: the fault is in `keeps` and nowhere else, and this would mend it.
both_find() {
    run -1 stepwind check spoilt.s --arch "$arch" --unwinder cfi --json run.json
    holds run.json ".cells[0].mismatches | all(.function == \"keeps\") and any(.cause == \"$1\")"
    run -1 stepwind audit spoilt.s --arch "$arch" --json audit.json
    holds audit.json ".files[0] | .wrong == 1 and .right == 3 and .undecided == 0
        and all(.faults[]; .function == \"keeps\") and any(.faults[]; .cause == \"$1\")"
    says 'A path that reaches it: +0x0'
    says "    $2"
}

return_column() {
    case $arch in
    arm64) echo 30 ;; ppc64*) echo 65 ;; csky) echo 15 ;; *) echo 1 ;;
    esac
}

finds_wrong_cfa() {
    spoil '/cfi_def_cfa_offset/ && !done++ { right = $2; print right >"offset"; $2 += 16 }'
    both_find wrong-cfa ".cfi_def_cfa_offset $(<offset)"
}

@test "a CFA that is off is found, and mended" {
    for_each_arch finds_wrong_cfa
}

finds_unsaid_link() {
    spoil "/cfi_offset $(return_column),/ { print \$1, \$2, \$3 >\"directive\"; next }
        /cfi_register $(return_column),/ { next }"
    both_find wrong-return-address-rule "$(<directive)"
}

@test "a return address that is saved with no rule is found, and mended" {
    for_each_arch finds_unsaid_link
}

finds_unsaid_save() {
    spoil "/cfi_offset/ && \$2 != \"$(return_column),\" { print \$1, \$2, \$3 >\"directives\"; next }"
    both_find wrong-register-rule .cfi_offset
    grep -o '\.cfi_offset [0-9]*, -[0-9]*' <<<"$output" | grep -qxFf directives
}

@test "a register that is saved with no rule is found, and mended" {
    for_each_arch finds_unsaid_save
}

@test "a float that is saved with no rule is found by both" {
    arch=arm64
    echo 'volatile double in = 2; __attribute__((noipa)) double twice(double x) { return x + x; }
        __attribute__((noipa)) double keeps(double x) { double y = x * in; return twice(x) + y; }
        int main(void) { return keeps(1) != 4; }' >float.c
    cross cc -O2 -fPIE -S float.c
    sed -i '/cfi_offset 7[2-9],/d' float.s
    run -1 stepwind check float.s --arch arm64 --unwinder cfi
    says 'keeps (float): wrong-row'
    run -1 stepwind audit float.s --arch arm64
    says '.cfi_offset 7'
}

@test "a wrong signing state is found by both, whichever way it is wrong" {
    arch=arm64
    cross cc -O2 -fPIE -mbranch-protection=pac-ret -S -o signed.s "$guests/audited.c"
    for edit in '/cfi_(window_save|negate_ra_state)/d' \
        '/hint.*29/ { n; /cfi_(window_save|negate_ra_state)/d }'; do
        sed -E "/^keeps:/,/cfi_endproc/ { $edit }" signed.s >spoilt.s
        both_find wrong-signing-state .cfi_negate_ra_state
    done
}

@test "a call that never returns needs a rule for the link register too" {
    arch=riscv64
    printf '%s\n' '.globl main' '.type main,@function' 'main: .cfi_startproc' 'addi sp,sp,-16' \
        '.cfi_def_cfa_offset 16' 'sd ra,8(sp)' 'li a0,0' 'jal leave' '.cfi_endproc' '.size main,.-main' \
        '.type leave,@function' 'leave: .cfi_startproc' 'li a7,93' 'ecall' '.cfi_endproc' >ends.s
    run -1 stepwind check ends.s --arch riscv64 --unwinder cfi
    says 'main (ends): wrong-row'
    run -1 stepwind audit ends.s --arch riscv64
    says 'wrong-return-address-rule in main: 1 instruction '
    says '.cfi_offset 1, -8'
}

@test "a helper that pops its caller's frame and returns through t0 has that caller's sp" {
    printf '%s\n' '.globl main' '.type main,@function' 'main: .cfi_startproc' 'addi sp,sp,-16' \
        '.cfi_def_cfa_offset 16' 'sd ra,8(sp)' '.cfi_offset ra,-8' 'li a0,0' 'jal t0,outlined' \
        '.cfi_def_cfa_offset 0' '.cfi_restore ra' ret .cfi_endproc '.size main,.-main' \
        '.type outlined,@function' 'outlined: .cfi_startproc' '.cfi_return_column t0' 'ld ra,8(sp)' \
        'addi sp,sp,16' '.cfi_def_cfa_offset -16' 'jr t0' .cfi_endproc '.size outlined,.-outlined' >pops.s
    run -0 stepwind audit pops.s --arch riscv64
    says '2 functions: 2 right'
    sed -i '/offset -16/d' pops.s
    run -1 stepwind audit pops.s --arch riscv64
    says 'wrong-cfa in outlined: 1 instruction '
}

# arm64_function NAME LINE...
arm64_function() {
    printf '%s\n' ".globl $1" ".hidden $1" ".type $1,%function" "$1: .cfi_startproc" "${@:2}" .cfi_endproc ".size $1,.-$1"
}

@test "outlined code that saves for its caller, or is called with x30 set aside, misleads nobody" {
    {
        arm64_function probed 'str x30,[sp,-16]!' '.cfi_def_cfa_offset 16' '.cfi_offset 30,-16' \
            'bl probes' '.cfi_def_cfa_offset 4112' 'add sp,sp,4096' '.cfi_def_cfa_offset 16' \
            'ldr x30,[sp],16' '.cfi_def_cfa_offset 0' '.cfi_restore 30' ret
        arm64_function probes 'sub sp,sp,4096' '.cfi_def_cfa_offset 4096' 'str xzr,[sp]' ret
        arm64_function main 'str x30,[sp,-32]!' '.cfi_def_cfa_offset 32' '.cfi_offset 30,-32' 'bl saves' \
            '.cfi_offset 19,-16' '.cfi_offset 20,-8' 'bl aside' 'ldr x30,[sp],32' '.cfi_def_cfa_offset 0' \
            '.cfi_restore 19' '.cfi_restore 20' '.cfi_restore 30' ret
        arm64_function saves 'cbz x0,1f' '1: stp x19,x20,[sp,16]' ret
        arm64_function aside 'mov x2,x30' 'bl zero' 'mov x30,x2' ret
        arm64_function zero 'mov w0,0' ret
    } >outlined.s
    run -1 stepwind check outlined.s --arch arm64 --unwinder cfi --save outlined.swr --json run.json
    holds run.json '.cells[0].mismatches | all(.function == "aside")'
    run -0 "$build/tests/tools/audit-against-runs" outlined.swr
    says '0 falsely accused, 0 falsely passed'
    run -0 stepwind audit outlined.s --arch arm64 --at probed
    says 'probed is right'
}

decides_compiled_code() {
    local names=(alloca vla frame-huge over-aligned jump-table computed-goto noreturn-compiled shrink-wrap
        saved-floats) sources
    sources=("${names[@]/%/.c}")
    # csky has no C++, and reaches a cold part through a literal that the loader fills in.
    [[ $arch == csky ]] || sources+=(exception-cleanup.cc cold-split.c)
    (cd "$root/targets" && stepwind audit "${sources[@]}" --arch "$arch" --json - \
        --cflags '-fstack-clash-protection -freorder-blocks-and-partition -w') >audit.json || (($? == 1))
    holds audit.json '.files | length >= 9 and all(.right > 0 and .undecided == 0)'
    # GCC's CFA on loongarch64 still counts from fp once that is restored.
    [[ $arch == loongarch64 ]] || holds audit.json 'all(.files[]; .wrong == 0)'
}

@test "the hard shapes of compiled code are decided" {
    for_each_arch decides_compiled_code
}

@test "frames of a vector's size, and helpers that save, are decided" {
    cd "$root/targets"
    stepwind audit scalable-vector.c --arch arm64 --cflags -march=armv8-a+sve --json "$TMPDIR/sve" ||
        (($? == 1))
    # GCC's epilogue gives an offset to a CFA that is an expression, and only that is wrong.
    holds "$TMPDIR/sve" '.files[0] | .undecided_instructions == 0 and .right_instructions > 30
        and all(.faults[]; .cause == "wrong-cfa")'
    stepwind audit saved-registers.c --arch riscv64 --cflags '-Os -msave-restore' --json "$TMPDIR/2"
    stepwind audit saved-registers.c --arch ppc64le --cflags -Os --json "$TMPDIR/3"
    for results in "$TMPDIR"/[23]; do
        holds "$results" '.files[0] | .right > 0 and .right == .functions'
    done
}

decides_libraries() {
    local libraries=("$(libc)")
    [[ $arch == csky ]] || libraries+=("$(cross cc -print-file-name=libstdc++.so)")
    stepwind audit "${libraries[@]}" --module 'libstdc++*,libc.*' --baseline known --update-baseline \
        --json audit.json >/dev/null
    holds audit.json 'all(.files[]; .functions > 3000 and .right + .wrong >= 0.98 * .functions)
        and (.files[1].wrong // 0) == 0'
}

@test "98% of the functions in glibc and libstdc++ are decided, and none in libstdc++ is accused" {
    for_each_arch decides_libraries
}

@test "on a slice of the matrix, execution bears the audit out" {
    run -0 "$build/tests/tools/audit-against-runs" --arch "${all_arches// /,}" --profile O2 \
        --every 9 --random 1
    (($(grep -c ' [1-9][0-9]* right, .* 0 falsely accused, 0 falsely passed' <<<"$output") == ${#arches[@]}))
}

@test "the comparison notices a row that only execution finds wrong" {
    # The store through x0 overwrites the saved x19, which the audit takes on trust not to happen.
    printf '%s\n' '.globl main' '.type main,%function' 'main: .cfi_startproc' 'str x19,[sp,-16]!' \
        '.cfi_def_cfa_offset 16' '.cfi_offset 19,-16' 'mov x0,sp' 'rbit x0,x0' 'rbit x0,x0' 'mvn x1,x19' \
        'str x1,[x0]' 'mov w0,0' 'add sp,sp,16' '.cfi_def_cfa_offset 0' '.cfi_restore 19' ret \
        .cfi_endproc >aliased.s
    run -1 stepwind check aliased.s --arch arm64 --unwinder cfi --save aliased.swr
    run -1 "$build/tests/tools/audit-against-runs" aliased.swr
    says '0 falsely accused, 2 falsely passed'
}

@test "only the program's own code sets the cfi column's status, and it says how much of that ran" {
    arch=arm64
    local program=("$root/targets/lazy-binding.c" --arch arm64 --cflags '-Wl,-z,lazy' --unwinder cfi)
    run -0 stepwind check "${program[@]}" --json own.json
    says "These don't set the status:"
    says 'Ran in lazy-binding: '
    holds own.json '.cells[0] | .mismatches == [] and any(.elsewhere[]; .cause == "plt-stub")
        and any(.elsewhere[]; .cause == "wrong-cfa")
        and (.coverage[0] | .functions_run > 0 and .functions_run < .functions
            and .instructions_run > 0 and .instructions_run < .instructions)'
    run -1 stepwind check "${program[@]}" --module 'ld-*' --json loader.json
    holds loader.json '.cells[0] | .mismatches != [] and all(.mismatches[]; .module | startswith("ld-"))'
    stepwind check "${program[@]}" --module 'ld-*' --baseline known --update-baseline
    stepwind check "${program[@]}" --module 'ld-*' --baseline known
    refuses 2 'no instruction ran in a module that --module matches' check "${program[@]}" --module libz.so
    refuses 2 'cfi is no unwinder' show "${program[@]}"
}

@test "a program that is run through a link is still the program" {
    compile real "$guests/audited.c"
    ln -s real link
    run -0 stepwind check link --unwinder cfi
    says 'Ran in real: '
}

@test "coverage is exact for a function that is half run" {
    printf '%s\n' '.globl _start' '.type _start,@function' '_start: .cfi_startproc' '.cfi_undefined ra' \
        'jal half' 'li a7,93' ecall .cfi_endproc '.type half,@function' 'half: .cfi_startproc' 'li a0,0' \
        'bnez a0,1f' ret '1: li a0,1' ret .cfi_endproc '.type never,@function' 'never: .cfi_startproc' ret \
        .cfi_endproc >half.s
    run -0 stepwind check half.s --arch riscv64 --cflags '-nostdlib -static -no-pie' --unwinder cfi
    says 'Ran in half: 2 of 3 functions, 6 of 9 instructions'
}

@test "a missing row fails the cfi column, and explain and export take its verdicts" {
    run -1 stepwind check "$root/targets/no-cfi.c" --arch "$arch" --unwinder cfi --save missing.swr
    says 'no-row'
    run -0 stepwind explain missing.swr --unwinder cfi
    says 'no row covers it'
    snapshot=$(grep -om1 'snapshot [0-9]*' <<<"$output")
    stepwind export missing.swr "--${snapshot/ /=}" --unwinder cfi --save bug.swr
    run -1 stepwind check bug.swr --unwinder cfi
}

@test "objects, archives, libraries, packages and directories all give the same fault" {
    spoil '/cfi_def_cfa_offset/ && !done++ { $2 += 16 }'
    mkdir -p 'paquet é/DEBIAN' 'paquet é/lib'
    cross cc -c spoilt.s
    cross cc -O2 -fno-pie -fasynchronous-unwind-tables -c -o other.o "$guests/audited.c"
    ar rcS 'paquet é/lib/both.a' spoilt.o other.o
    cross cc -o 'paquet é/lib/program' spoilt.s
    cross cc -s -o 'paquet é/lib/stripped' spoilt.s
    cp spoilt.o /bin/true "$guests/audited.c" 'paquet é/lib'
    ln -s program 'paquet é/lib/link'
    printf 'Package: p\nVersion: 1\nArchitecture: all\nMaintainer: m\nDescription: d\n' >'paquet é/DEBIAN/control'
    dpkg-deb --build 'paquet é' p.deb
    for input in 'paquet é' p.deb; do
        audited "$input"
        holds audit.json '[.cells[].case] == ["lib/both.a", "lib/program", "lib/spoilt.o", "lib/stripped"]
            and all(.files[]; .wrong == 1 and .faults[0].cause == "wrong-cfa")
            and ([.files[].faults[0].instructions] | unique | length) <= 2
            and [.files[0, 2].functions] == [8, 4]'
        grep -q 'Passed over: 1 for other architectures' audit.txt
    done
    holds audit.json '.files[0].path == "p.deb:lib/both.a"'
}

@test "a damaged file is refused, and the rest of its directory is audited" {
    mkdir files
    compile files/whole "$guests/audited.c"
    head -c 2000 files/whole >files/cut
    printf '\177ELF' >files/stub
    run -2 stepwind audit files --json audit.json
    says 'files/cut: cut short'
    says 'files/stub: cut short or damaged'
    holds audit.json '[.files[] | .error != null] == [true, true, false] and .files[2].right >= 4'
    echo text >notes.txt
    refuses 2 'notes.txt: not a source, an ELF file, an archive or a .deb' audit notes.txt
    refuses 2 'absent: No such file' audit absent
    refuses 2 "/bin/true: is not for any of stepwind's architectures" audit /bin/true
    refuses 2 '--cflags applies only to sources' audit files/whole --cflags -O3
    refuses 2 "no function is named 'absent'" audit files/whole --at absent
    refuses 2 'no file that --module matches' audit files/whole --module other
}

@test "damaged archives and packages, and huge files, are refused in a directory too" {
    mkdir files
    compile files/whole "$guests/audited.c"
    cross cc -O2 -c "$guests/audited.c" -o one.o
    ar rcS files/broken.a one.o
    echo 'no header' >>files/broken.a
    printf '!<arch>\n/  ' >files/cut.a
    printf '!<arch>\n' >files/empty.a
    echo 2.0 >debian-binary
    tar -cf control.tar debian-binary
    truncate -s 5G zeros
    { tar -cf - zeros || true; } | head -c 204800 >data.tar
    ar rc files/huge.deb debian-binary control.tar data.tar
    head -c 200 files/huge.deb >files/cut.deb
    run -2 stepwind audit files --json audit.json
    says 'files/broken.a: cut short or damaged: no member can be read'
    says 'files/cut.a: cut short or damaged: no member can be read at byte 8'
    says 'files/cut.deb: dpkg-deb exited'
    says 'files/huge.deb: holds more than 4 GiB'
    holds audit.json '[.files[] | .error != null] == [true, true, true, true, false]'
}

@test "code with no CFI is named, and is no pass by itself" {
    run -2 stepwind audit "$guests/audited.c" --arch riscv64 \
        --cflags '-g0 -fno-asynchronous-unwind-tables -fno-unwind-tables'
    says 'without CFI: main, leaf, keeps, chooses'
    says 'there is no row of CFI to decide'
}

@test "baselines, --module and reports work for an audit as for a run" {
    spoil '/cfi_def_cfa_offset/ && !done++ { $2 += 16 }'
    cp spoilt.s mine.s
    local audit=(audit mine.s --arch "$arch" --baseline known)
    stepwind "${audit[@]}" --update-baseline
    grep -q '^mine.s audit mine.s keeps wrong-row wrong-cfa [1-9]' "known/$arch/audit.txt"
    run -0 stepwind "${audit[@]}" --json before.json
    says 'the baseline has them'
    run -0 stepwind audit spoilt.s whole.s --arch "$arch" --module 'whole*'
    says '--module leaves the file out'
    cp whole.s mine.s
    run -1 stepwind "${audit[@]}"
    stepwind "${audit[@]}" --allow-fixes
    sed '/cfi_offset/d' spoilt.s >mine.s
    run -1 stepwind "${audit[@]}" --allow-fixes --json after.json
    run -1 stepwind diff before.json after.json
    stepwind report after.json --junit audit.xml --html audit.html || (($? == 1))
    grep -q '<failure' audit.xml
    grep -q 'To mend it' audit.html
}

@test "sysroot unpacks packages that check and audit can use" {
    stepwind sysroot --arch arm64 'my root' gzip
    grep -q '^libc6 ' 'my root/packages.txt'
    [[ -z $(find 'my root' -lname '/*') ]]
    run -0 stepwind check 'my root/bin/gzip' --sysroot 'my root' --unwinder cached --max-instructions 5000 -- -V
    stepwind audit 'my root/bin/gzip' --json audit.json
    holds audit.json '.files[0].right > 50'
    refuses 2 'is there already' sysroot --arch arm64 'my root' gzip
    refuses 2 'the mirror has no package gzip-that-is-not' sysroot --arch arm64 other gzip-that-is-not
    refuses 2 'choose one architecture' sysroot other gzip
    [[ -z $(find . -maxdepth 1 -name 'other*') ]]
}
