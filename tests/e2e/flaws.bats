#!/usr/bin/env bats
# Flaws: what can be wrong with a walk whose chain is exact.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

# Plants faults in libdw, at each instruction of `leaf`, which main calls.
prepare() {
    cat >guest.c <<'END'
volatile double sink;
__attribute__((noipa)) void leaf(void) { sink = 0; }
int main(void) { leaf(); return sink != 0; }
END
    compile guest guest.c
    record guest.swr guest
    PLANTED_AT=" $(stepwind show guest.swr --at leaf | awk '/snapshot/ { getline; printf "%s ", $1 }')"
    export PLANTED_AT PLANTED_BASE=$build/lib/unwinder-libdw.so
    count=$(wc -w <<<"$PLANTED_AT")
    rm -rf known
    planted none 0 --baseline known --update-baseline
    holds result.json '.cells[0].flaws == []'
    cp result.json sound.json
}

# planted FAULT STATUS ARGUMENT...
planted() {
    echo "with $1:"
    export PLANTED_FAULT=$1
    run "-$2" stepwind check guest.swr -u "$unwinders/planted.so" --json result.json "${@:3}"
}

# caught FAULT STATUS_ALONE KIND CAUSE SENTENCE: by the baseline, by diff, and by the printed command.
caught() {
    planted "$1" "$2"
    holds result.json ".cells[0] | .exact == .snapshots and .flawed == $count and
        (.flaws | map([.kind, .blame, .cause, .snapshots])) == [[\"$3\", \"unwinder\", \"$4\", $count]]"
    run -1 stepwind diff sound.json result.json
    says "$3, $4: 0 -> "
    planted "$1" 1 --baseline known --allow-fixes
    run -0 eval "$(jq -r '.cells[0].inspect' result.json)"
    output=${output//$'\n'/ }
    says "$5"
    says "Cause: $4."
}

catches_each_flaw() {
    prepare
    caught registers 1 wrong-register wrong-restore 'has a wrong register in frame 1'
    caught sp 1 wrong-sp wrong-restore 'has a wrong sp in frame 1'
    caught mark 1 wrong-mark signal-mark 'says that frame 1 is an activation'
    caught end-error 0 error-at-end end-of-stack 'reports an error in place of frame'
    caught outer 0 outer-frames wrong-step 'is exact in the window, but loses frame 3'
    caught overrun 1 loop end-of-stack 'goes in circles'
}

@test "a wrong register, sp, mark or ending is caught, blamed and explained" {
    for_each_arch catches_each_flaw
}

catches_float() {
    [[ $arch != csky ]] || return 0
    stepwind check "$arch/saved-floats/O2" -u libdw --save guest.swr --json result.json
    holds result.json '.cells[0].flaws == []'
    PLANTED_AT=" $(stepwind show guest.swr --at crowded | awk '/snapshot/ { getline; printf "%s ", $1 }')"
    export PLANTED_AT PLANTED_BASE=$build/lib/unwinder-libdw.so
    planted float 1
    holds result.json '.cells[0].flaws | map([.kind, .function]) == [["wrong-float", "crowded"]]'
}

@test "floating-point registers are judged where the library reports them" {
    for_each_arch catches_float
}

fails_on_circles() {
    run -1 stepwind check "$arch/own-clone/O2" -u libdw --json result.json
    holds result.json '.cells[0].flaws | any(.kind == "loop" and .cause == "unmarked-end")'
}

@test "a walk that goes in circles past a stack's first function fails check" {
    for_each_arch fails_on_circles
}

@test "a register that is saved with no rule is the tables' fault, and one that is never restored is nobody's" {
    cat >guest.c <<'END'
void spoil(void);
int main(void) { spoil(); return 0; }
#define BEGIN ".globl spoil\n.type spoil,%function\nspoil: .cfi_startproc\n"
#define END "ret\n.cfi_endproc\n.size spoil,.-spoil\n"
#ifdef RESTORES
__asm__(BEGIN "mov x9,x28\nadd x28,x28,1\nnop\nmov x28,x9\n" END);
#else
__asm__(BEGIN "add x28,x28,1\nnop\n" END);
#endif
END
    run -1 stepwind check guest.c -a arm64 --cflags -DRESTORES -u libdw --json result.json
    holds result.json '.cells[0].flaws | map([.function, .cause, .snapshots]) == [["spoil", "wrong-register-rule", 2]]'
    run -0 stepwind check guest.c -a arm64 -u libdw --json result.json
    holds result.json '.cells[0].flaws == []'
}

@test "a baseline of format 1 pins no flaws, and says so" {
    prepare
    mkdir -p "known/$arch"
    echo '@format 1' >"known/$arch/given.txt"
    planted registers 0 --baseline known
    says "doesn't pin flaws"
}
