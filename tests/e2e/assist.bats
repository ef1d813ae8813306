#!/usr/bin/env bats
# The assisted unwinders and `cached`, where the libraries alone go wrong.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

helped=libdw+,libunwind+,cached

# judge CASE ARGUMENT...: leaves the results in ./result.json, whatever the baselines say of them.
judge() {
    echo "case $1:"
    stepwind run --arch "$arch" --case "$1" --json result.json "${@:2}" >/dev/null || (($? == 1))
}

# exact UNWINDERS: each has a cell, and is exact in it.
exact() {
    local name
    for name in ${1//,/ }; do
        holds result.json "[.cells[] | select(.unwinder == \"$name\")]
            | length == 1 and all(.snapshots > 0 and .exact == .snapshots)" || return
    done
}

# mends CASE PROFILE UNWINDER CAUSE: the unwinder alone fails for this cause, and with help none does.
mends() {
    judge "$1" --profile "$2" --unwinder "$3,$helped"
    holds result.json ".cells[] | select(.unwinder == \"$3\") | any(.mismatches[]; .cause == \"$4\")"
    exact $helped
}

# csky's calls go straight through the GOT, and reach a stub only if binding is lazy.
mends_stub() {
    local profile=O2
    [[ $arch != csky ]] || profile=lazy
    mends plt-frame-register "$profile" libdw plt-stub
}

@test "a function with no CFI has its caller at a first instruction that is unknown" {
    arch=csky
    judge fault-skip --profile default-tables --unwinder $helped
    exact $helped
}

# Static glibc's __syscall_error copies ra to t0, runs on through padding, and returns through t0.
@test "code with no CFI may return through a copy of the link register" {
    arch=riscv64
    judge threads --profile static --unwinder $helped
    exact $helped
}

@test "a register that only another path overwrites keeps its value, as in Go with no CFI" {
    arch=riscv64
    cat >paths.c <<-'END'
		void spoil(int);
		__asm__(".globl spoil; .type spoil, @function\n"
		        "spoil: beqz a0, 1f; li s1, 61; xor s2, a0, a1; ret; 1: ret; .size spoil, . - spoil");
		int main(void) { spoil(0); }
	END
    run -0 stepwind check paths.c --arch $arch --unwinder $helped --json result.json
    holds result.json 'all(.cells[]; .exact == .snapshots and all(.flaws[]; .function != "spoil"))'
}

@test "the targets of a computed goto are found with no CFI" {
    arch=loongarch64
    judge computed-goto --profile clang-default-tables --unwinder $helped
    exact $helped
}

@test "the stubs of a table are not taken for the targets of its first" {
    arch=arm64
    judge thread-exit --profile O2 --unwinder libdw+
    exact libdw+
}

@test "a helper with many entries under one FDE is read from the one that was called" {
    arch=riscv64
    mends recursion save-restore libdw unstated-rule
}

@test "a stub is stepped over, though its caller needs the frame register" {
    for_each_arch mends_stub
}

@test "assembly with no CFI is read" {
    for_each_arch mends no-cfi O2 libdw no-cfi
}

@test "code that was generated at run time is read" {
    for_each_arch mends generated-code O2 libdw code-without-module
}

@test "libunwind+ is given .debug_frame" {
    for_each_arch mends recursion debug-frame libunwind debug-frame-only
    mends recursion debug-file libunwind debug-frame-only
}

@test "libunwind+ keeps a return address and a function's entry apart" {
    mends noreturn O2 libunwind stale-cache
}

crosses_signals() {
    judge signal-nested --profile O2 --unwinder $helped
    exact $helped
}

@test "signal frames are crossed at every instruction" {
    for_each_arch crosses_signals
}

forgets_unloaded_code() {
    judge dlclose --profile O2 --unwinder cached
    holds result.json '.cells[0] | .snapshots > 0 and all(.mismatches[]; .function != "apply")'
}

@test "cached forgets the rules of a library whose address another has taken" {
    for_each_arch forgets_unloaded_code
}

stops_honestly() {
    judge recursion --profile O2 --unwinder $helped --stack-size 48
    holds result.json '.cells | length == 3 and all(.exact < .snapshots and .endings.silent == 0
        and all(.mismatches[]; .kind == "truncated" and .cause == "outside-stack-copy"))'
}

@test "a walk that runs out of stack says so, and makes up no frame" {
    for_each_arch stops_honestly
}

corrects_link() {
    judge frame-records --profile O2 --unwinder fp,fp+
    holds result.json '.cells[0] | .exact < .snapshots'
    holds result.json '.cells[1].exact > .cells[0].exact'
}

@test "fp+ finds callers that the kernel's walk loses" {
    for_each_arch corrects_link
}

@test "a wrong row that leads to a return address is repaired, and the repair is counted" {
    arch=arm64
    judge lazy-binding --profile O2 --unwinder "libdw,$helped"
    holds result.json '.cells[0] | any(.mismatches[]; .cause == "wrong-cfa") and .repaired == null'
    exact $helped
    holds result.json '.cells[1:] | all(.repaired > 400 and .repaired_steps >= .repaired)'
    judge recursion --profile O2 --unwinder $helped
    holds result.json 'all(.cells[]; .repaired == null)'
}

@test "the frame under a call that a handler injects is found" {
    run -0 stepwind check "$guests/preempted.c" --arch arm64 --unwinder $helped
    says 'by repairing wrong CFI'
    run -1 stepwind check "$guests/preempted.c" --arch arm64 --unwinder libdw
}

ends_in_new_thread() {
    judge threads --profile O2 --unwinder libdw+,cached
    holds result.json 'all(.cells[]; .snapshots > 0 and all(.flaws[]; .kind != "overrun"))'
}

@test "a new thread's walk ends at its first instruction" {
    arch=arm64 ends_in_new_thread
    arch=riscv64 ends_in_new_thread
}
