#!/usr/bin/env bats
# The cases about DWARF's forms have them all, state them rightly, and rest on each.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

numbers=$root/targets/include/dwarf-numbers.h

# compile_case NAME [INCLUDE_DIRECTORY]: builds ./NAME with the case's own flags.
compile_case() {
    local source=$root/targets/$1.c flags
    read -ra flags < <(sed -n "s/^ \* @cflags //p; s|^ \* @script |-T $PWD/|p" "$source" | xargs)
    cp "$root"/targets/include/*.ld .
    compile "$1" -iquote "${2:-.}" "$source" "${flags[@]}"
}

# known PREFIX: the names that elfutils has, without those that only bound a range.
known() {
    sed -n "s/^ *$1\([A-Za-z0-9_]*\) *=.*/\1/p" "$build/include/dwarf.h" | grep -v '_user$' | sort -u
}
ours() { sed -n "s/^#define $1\([^ ]*\) .*/\1/p" "$numbers" | sort; }
missing() { comm -23 <(known "$1") <(ours "$1") | grep -vxE "$2"; }

@test "the cases know every opcode, operation and encoding that CFI may use here" {
    run -1 missing DW_CFA_ 'extended|MIPS_advance_loc8|GNU_window_save'
    run -1 missing DW_EH_PE_ 'signed'
    # DWARF forbids the first kind in CFI. The second describe locations, and the third need
    # debug information, address spaces or a thread's storage.
    local forbidden='(GNU_)?(addrx|constx|call.*|.*_type|convert|reinterpret|push_object_address)'
    local locations='reg[0-9x]+|(bit_)?piece|stack_value|(GNU_)?(implicit_.*|entry_value|uninit)'
    local context='fbreg|xderef.*|.*tls_address|GNU_(.*_index|parameter_ref|variable_value)'
    run -1 missing DW_OP_ "(lit|breg)[1-9][0-9]?|$forbidden|$locations|$context"
}

all_rows_are_right() {
    stepwind run --arch "$arch" --case 'dwarf-*,compressed-*' --profile O2 --json result.json \
        --unwinder libdw,libunwind,cached >/dev/null || (($? == 1))
    holds result.json '[.cells[] | select(.unwinder == "cached" and .status != "skip")]
        | length >= 10 and all(.snapshots > 0 and .exact == .snapshots)'
    holds result.json '[.cells[] | .case as $case | .mismatches[]? | select(.module == $case)
        | select(.cause != "plt-stub") | .blame] | unique - ["unwinder", "method"] == []'
}

@test "their tables are right on every target, and no mismatch is blamed on them" {
    for_each_arch all_rows_are_right
}

# decides CASE NAME NUMBER: with another number for the name, the tables mislead a walk.
decides() {
    echo "$2:"
    sed "s/^#define $2 .*/#define $2 $3/" "$numbers" >changed/dwarf-numbers.h
    compile_case "$1" changed
    run -1 stepwind check "./$1" --unwinder libdw --json changed.json
    holds changed.json 'any(.cells[].mismatches[]; .blame != "unwinder")'
}

@test "each opcode and operation decides a frame" {
    local name
    cp -r "$root/targets/include" changed
    for name in $(ours DW_CFA_ | grep -v '^AARCH64\|^nop\|^undefined'); do
        decides dwarf-opcodes "DW_CFA_$name" 0
    done
    decides dwarf-opcodes DW_CFA_nop DW_CFA_restore_state
    for name in $(ours DW_OP_ | grep -v '^nop'); do
        decides dwarf-expressions "DW_OP_$name" DW_OP_nop
    done
    decides dwarf-expressions DW_OP_nop DW_OP_neg
}

# has_section CASE PATTERN READELF_OPTION
has_section() {
    ! grep -q "@skip\[$arch\]" "$root/targets/$1.c" || return 0
    compile_case "$1"
    cross readelf -W "$3" "$1" | grep -EA4 "${4:-debug_frame}" | grep -Eq "$2"
}

forms_are_as_named() {
    has_section compressed-zlib ZLIB -t
    has_section compressed-zstd ZSTD -t
    has_section compressed-gnu '\.zdebug_frame' -S
    has_section dwarf-64-bit 'ffffffffffffffff CIE' -wf
}

@test "the toolchains do compress .debug_frame, and do write 64-bit DWARF" {
    for_each_arch forms_are_as_named
}
