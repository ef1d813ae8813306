#!/usr/bin/env bats
# `stepwind explain`, on a guest whose fault is known from its source, and `run`'s uses of it.
# shellcheck disable=SC2016,SC2154 # awk and jq have the $s, and core.bash sets the variables
# shellcheck disable=SC2030,SC2031 # each test has its own copy of them

load core

export LC_ALL=C.UTF-8

# Sets $recording to that of a guest, which the tests of this file share.
shared() {
    recording=$BATS_FILE_TMPDIR/$1-$arch.swr
    [[ -e $recording ]] || record "$recording" "$guests/$1.c" --cflags "-I$root/targets/include"
}

# explained GUEST ARGUMENT...: writes ./page.
explained() {
    shared "$1"
    cp "$recording" guest.swr
    stepwind explain guest.swr --unwinder libdw "${@:2}" >page
}

# shows PATTERN: a line of the page matches.
shows() {
    grep -qE -- "$1" page || {
        echo "no line matches: $1"
        cat page
        return 1
    }
}

# Prints the lines of the disassembly.
code() { grep -E '^[> ] (exact|WRONG|outer|-) +\+0x' page; }

fits() { ! grep -P '^.{81}|\x1b' page; }

tells_the_story() {
    explained explained
    shows "^$arch explained/O2, snapshot [0-9]+: libdw .* frame [12]$"
    shows '^This culprit and cause account for 2 of'
    shows '^ +the true chain +libdw$'
    shows '^> 0 looping\+0x[0-9a-f]+ explained.c:23 +looping\+0x[0-9a-f]+ explained.c:23$'
    shows '^  1 main\+0x[0-9a-f]+ explained.c:40'
    shows 'they part here; the culprit is frame 0'
    shows '^CFI row of frame 0: from .eh_frame of explained'
    shows '^  CFA +(sp|r1) \+ [0-9]+ +(sp|r1) \+ [0-9]+ +WRONG$'
    [[ $(awk '$1 == "CFA" && $NF == "WRONG" { print $4 - $7 }' page) == 16 ]]
    shows '^  return address +(saved at CFA . [0-9]+ +at CFA .*\(CFA\)|still in lr +in lr +right)$'
    shows '^Blame: tables'
    shows '^  Cause: wrong-cfa'
    shows '^What to do'
    fits
    (($(wc -l <page) <= 60))
}

@test "both chains, the row beside the facts and the blame are on one plain screen" {
    for_each_arch tells_the_story
}

# Prints "OFFSET CLASS TARGET" for each of looping's direct branches and calls, by their mnemonics.
objdumps_view() {
    compile guest "$guests/explained.c"
    cross objdump -d --no-show-raw-insn guest | awk '/^[0-9a-f]+ <\.?looping>:/, /^$/' |
        sed -nE 's/^ *([0-9a-f]+) <.*>:$/start \1/p
                 s/^ *([0-9a-f]+):\s+(bl|jal|bsr)\s.*<\.?leaf.*/call \1/p
                 s/^ *([0-9a-f]+):\s+jsr\s+(r[0-9]+)$/call \1 \2/p
                 /\sgrs\s/d
                 s/^ *([0-9a-f]+):\s.*<\.?looping(\+0x[0-9a-f]+)>.*/branch \1 \2/p' |
        while read -r class address target; do
            [[ $class != start ]] || { start=$address && continue; }
            printf '+0x%x %s %s\n' $((0x$address - 0x$start)) "$class" "${target:-leaf}"
        done
}

annotates() {
    explained explained --whole-function
    fits
    [[ $(code | grep -c WRONG) == 2 ]]
    shows '^> WRONG '
    shows '^  - +\+0x'
    shows '\(-: never run\)'
    shows '^  exact .*← '
    shows ' return$'
    code | cut -c 9- | awk '$NF == "branch" || $NF == "call" {
        sub(/.*,/, "", $(NF - 1)); print $1, $NF, $(NF - 1) }' >found
    objdumps_view | diff - found
    (($(grep -c branch found) >= 2))
    while read -r offset class target; do
        if [[ $class == call ]]; then
            shows " \\$offset .*→ "
        else
            shows " \\$offset .*─$( ((target > offset)) && echo ↓ || echo ↑) "
            shows " \\$target .*▶"
        fi
    done <found
    [[ $(code | grep -c ▶) == "$(awk '$2 == "branch" { print $3 }' found | sort -u | wc -l)" ]]
}

@test "instructions are marked, and branches, calls and arrows agree with objdump's text" {
    for_each_arch annotates
}

# named VERB: the registers that the page says are saved, or restored.
named() { code | grep -oE "$1 [a-z0-9, -]+" | cut -d ' ' -f 2- | tr -s ', ' '\n' | sort -u; }

notes_saves() {
    explained explained --whole-function
    if [[ $arch == csky ]]; then
        shows 'push r4-r7, r15, r28 +saves 5 registers'
        shows 'restores 5 registers'
        return
    fi
    shows 'saves (.*, )?(ra|x30|lr)'
    # ppc64 stores its sp for the back chain, and needn't load it.
    diff <(named saves | grep -vx r1) <(named restores)
    (($(named restores | wc -l) >= 3))
    number=$(stepwind show guest.swr --at floating --json - | jq '.snapshots[0].snapshot')
    explained explained --snapshot "$number" --whole-function
    shows 'libdw is exact'
    shows '(fsd|str|stfd|fst.d) \$?(fs0|d[0-9]+|f31),.* saves \2$'
    shows '(fld|ldr|lfd|fld.d) \$?(fs0|d[0-9]+|f31),.* restores \2$'
}

@test "saves and restores are named, of floating-point registers too" {
    for_each_arch notes_saves
}

@test "ppc64's D, DS, DQ and X forms are decoded from the raw word" {
    [[ " ${arches[*]} " == *' ppc64le '* ]] || skip "it is about ppc64le"
    arch=ppc64le
    record guest.swr "$guests/ppc64-forms.c" --cflags "-I$root/targets/include"
    number=$(stepwind show guest.swr --at forms --json - | jq '.snapshots[0].snapshot')
    without_objdump explain guest.swr --unwinder libdw --snapshot "$number" --whole-function >page
    code | grep -oE '(saves|restores) .*' | diff - <(sed -n 's/.*\/\* \(.*\) \*\/$/\1/p' \
        "$guests/ppc64-forms.c" | grep -E '^(saves|restores)')
}

without_objdump() {
    local tools=$BATS_FILE_TMPDIR/tools
    [[ -e $tools ]] || { cp -rs /usr/bin/. "$tools" && rm -f "$tools"/*objdump; }
    STEPWIND_CACHE=$PWD/empty PATH=$tools:$build stepwind "$@"
}

lacks_objdump() {
    explained explained
    sed '/^Code of/,/^$/d' page >whole
    without_objdump explain guest.swr --unwinder libdw >page
    shows "no objdump for $arch"
    shows "^    stepwind setup --arch $arch$"
    shows '^> WRONG '
    shows 'saves .* at (sp|r1)'
    fits
    sed '/^Code of/,/^$/d' page | diff whole -
    [[ ! -e empty ]]
}

@test "with no objdump the rest is the same, and it says how to get one" {
    for_each_arch lacks_objdump
}

finds_the_culprit() {
    explained wrong-cfi --at hides_fp
    shows '^> 0 hides_fp'
    shows '^  1 needs_fp\S+ \(wrong-cfi\) +needs_fp'
    shows '^  return address .* right$'
    shows '^  (\w+) +still in \1 +at CFA .* WRONG$'
    shows 'Cause: wrong-register-rule'
    fits
    explained wrong-cfi --at without_cfi
    shows '^CFI row of frame 0: none in wrong-cfi'
    shows '^  return address +nothing +in (ra|x30|lr)$'
    shows '^Blame: no-tables'
    fits
}

@test "--at chooses a culprit: one whose damage shows later, and one with no CFI" {
    for_each_arch finds_the_culprit
}

@test "a function with no symbol is bounded by its FDE" {
    compile guest "$guests/explained.c"
    stepwind explain guest --unwinder libdw --whole-function >page
    start=$(sed -n 's/^Code of looping, at \(0x[0-9a-f]*\).*/\1/p' page)
    marks=$(code | cut -c 1-7)
    cross objcopy --strip-all --keep-symbol main guest
    stepwind explain guest --unwinder libdw --whole-function >page
    shows "^Code of guest\+$start, at $start in guest"
    [[ $(code | cut -c 1-7) == "$marks" ]]
}

@test "a perf.data gets both chains and the code, but no marks and no blame" {
    kernel=$root/fixtures/kernel/arm64
    stepwind explain "$kernel/dwarf.data" --sysroot "$kernel/root" --unwinder libdw >page
    shows 'There is no truth'
    shows '^ +the prevailing chain +libdw$'
    shows '^Code of __kernel_rt_sigreturn'
    run -1 grep -E 'WRONG|^Blame' page
    fits
}

@test "an ASCII locale gets ASCII, and only a terminal gets colour" {
    LC_ALL=C explained explained --whole-function
    run -1 grep -P '[^ -~]' page
    shows '`-*\^ .* branch$'
    command='stepwind explain guest.swr --unwinder libdw'
    NO_COLOR='' TERM=xterm script -qec "$command" /dev/null | grep $'\e\[[0-9;]*mWRONG'
    NO_COLOR=1 TERM=xterm script -qec "$command" /dev/null >page
    shows WRONG
    run -1 grep $'\e\[[0-9;]*m' page
}

@test "the printed command is folded to the screen, and saves what explains the same" {
    name="a guest's source with a rather long name, é.c"
    cp "$guests/explained.c" "$name"
    cp -r "$root/targets/include" .
    stepwind explain "$name" --arch "$arch" --cflags '-Iinclude -DA --param ssp-buffer-size=4' \
        --unwinder libdw -- one 'two words' >page
    fits
    sed '1,/as one file:/d' page | bash
    stepwind explain bug.swr --unwinder libdw >again
    diff <(sed -n '/the true chain/,/^Code/p' page) <(sed -n '/the true chain/,/^Code/p' again)
    grep -q 'not in this excerpt' again
}

@test "a cell is explained by name, and an exact one says so" {
    stepwind explain "$arch/no-cfi/O2" --unwinder libdw >page
    shows '^Blame: no-tables'
    run -0 stepwind explain "$arch/leaf/O2" --unwinder libdw
    says 'Nothing to explain'
    shared explained
    refuses 2 "function named 'leaf'" explain "$recording" --unwinder libdw --at leaf
    refuses 2 'no snapshot 99999' explain "$recording" --unwinder libdw --snapshot 99999
    refuses 2 'give one' explain "$recording" --at leaf --snapshot 1
}

@test "run --keep saves a reproducer of each failure, and --excerpts puts explanations in the JSON" {
    mkdir none
    run -1 stepwind run --arch "$arch" --case no-cfi,leaf --profile O2 --unwinder libdw \
        --baseline none --keep 'kept é' --excerpts --json result.json
    [[ $(ls 'kept é') == "$arch.no-cfi.O2.libdw.swr" ]]
    jq '.cells[] | select(.case == "no-cfi")' result.json >cell.json
    holds cell.json '.mismatches[0] | . as $it | .excerpt |
        contains("snapshot \($it.first): libdw") and contains("Cause: \($it.cause).")'
    run -1 stepwind check "$(jq -r .reproducer cell.json)" --unwinder libdw --json kept.json
    same='[.function, .kind, .cause, .first]'
    holds cell.json "any(.mismatches[]; $same == $(jq -c ".cells[0].mismatches[0] | $same" kept.json))"
    jq -r .inspect cell.json | bash >page
    shows '^Blame: no-tables'
}
