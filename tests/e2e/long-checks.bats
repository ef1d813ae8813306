#!/usr/bin/env bats
# What `check` does for a long program: it reuses walks, shows the time left, stops at Ctrl-C, and
# says how much stack perf should copy.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

# One has signed return addresses, and one a back chain and a red zone.
for_three_arches() {
    local arch
    for arch in riscv64 arm64 ppc64le; do
        [[ " ${arches[*]} " == *" $arch "* ]] || continue
        echo "on $arch:"
        "$@"
    done
}

# same_as_whole RECORDING OPTION...: every count, culprit, flaw and score. It leaves reused.json.
same_as_whole() {
    stepwind check "$@" --json reused.json >/dev/null || (($? == 1))
    stepwind check "$@" --json whole.json --whole-walks >/dev/null || (($? == 1))
    holds reused.json 'any(.cells[]; .reused)'
    holds whole.json 'all(.cells[]; .reused | not)'
    diff <(jq 'del(.cells[].reused)' reused.json) <(jq . whole.json)
}

changing_outer_frames() {
    compile guest "$guests/outer-frames.c"
    record guest.swr guest
    same_as_whole guest.swr
    holds reused.json 'any(.cells[] | select(.unwinder == "libdw").mismatches[];
        .function == "descend")'
    holds reused.json 'any(.cells[] | select(.unwinder == "perf-libdw").mismatches[];
        .cause == "outside-stack-copy")'
    # There the word below a return address is a callee-saved register.
    [[ $arch != riscv64 ]] || holds reused.json 'any(.cells[].flaws[];
        .kind == "wrong-register" and .function == "descend")'
}

@test "reused walks notice a write to an outer frame, and the end of perf's copy" {
    for_three_arches changing_outer_frames
}

@test "reused walks have the culprits, the flaws and the counts of whole ones" {
    for guest in wrong-cfi signals; do
        record "$guest.swr" "$guests/$guest.c" --cflags "-I$root/targets/include"
        same_as_whole "$guest.swr"
        cp reused.json "$guest.json"
    done
    holds wrong-cfi.json 'any(.cells[].mismatches[]; .function == "hides_fp")'
    holds signals.json 'any(.cells[]; .flawed > 0)'
    same_as_whole signals.swr --unwinder libdw,libunwind+ --stack-size 1024
}

@test "check says when it has reused walks, and never does for a cell or your own unwinder" {
    build_tiny
    run -0 stepwind check tiny --unwinder libdw+
    says 'a fault that needs a warm cache may be missed: --whole-walks'
    for arguments in 'tiny -u libdw+ --whole-walks' "$arch/leaf/O2/libdw+" \
        "tiny -u $build/lib/unwinder-libdw.so"; do
        # shellcheck disable=SC2086
        run stepwind check $arguments
        says '% exact'
        [[ $output != *'warm cache'* ]]
    done
}

@test "explain chooses and marks the same with reused walks, and says so if it finds nothing" {
    record guest.swr "$guests/outer-frames.c" --cflags "-I$root/targets/include"
    for unwinder in libdw libunwind+ perf-libdw; do
        stepwind explain guest.swr -u "$unwinder" >reused
        stepwind explain guest.swr -u "$unwinder" --whole-walks >whole
        grep WRONG whole
        diff reused whole
    done
    build_tiny
    run -0 stepwind explain tiny -u libdw+
    says 'Walks were reused'
    run -0 stepwind explain tiny -u libdw+ --whole-walks
    says 'Nothing to explain'
    [[ $output != *reused* ]]
}

@test "a capture with a limit shows the time left" {
    echo 'int main(void) { for (volatile int i = 0;; i++); }' >endless.c
    compile endless endless.c
    command='stepwind check endless -u cached --max-instructions 1000000000'
    { await grep 'capturing: [0-9]* of 1000000000 instructions, about [0-9:]* left' shown &&
        printf '\003'; } | TERM=xterm script -qfec "exec $command" shown >/dev/null || (($? == 130))
    grep -q 'instructions, about' shown
}

# whole_with SIZE: writes how many walks libdw and perf take to the end, with so much stack.
whole_with() {
    stepwind check guest.swr -u libdw+,perf-libdw --whole-walks --stack-size "$1" --json cut.json \
        >/dev/null || (($? == 1))
    jq '[.cells[] | .snapshots - ([.mismatches[], (.flaws[] | select(.kind | test("^wrong") | not)) |
        select(.cause == "outside-stack-copy").snapshots] | add // 0)] | min' cut.json
}

advised_size() {
    compile guest "$guests/outer-frames.c" -DSPOILT_DEPTH=-1
    run stepwind check guest -u cached --save guest.swr --json result.json
    read -r size whole all < <(jq -r '.cells[0].stack_needed |
        "\(.dwarf_size) \(.whole) \(.snapshots)"' result.json)
    says "perf record --call-graph dwarf,$size keeps"
    holds result.json '.cells[0].stack_needed |
        .p50 < .p90 and .p90 <= .p99 and .p99 <= .most and .dwarf_size == .p99'
    ((size % 8 == 0 && whole * 100 >= all * 99 && $(whole_with "$size") >= whole))
    (($(whole_with $((size - 128))) * 100 < all * 99))
}

@test "the advised size of stack keeps 99% of walks whole, and a little less doesn't" {
    for_three_arches advised_size
}

@test "no size is advised that perf would refuse, and its limit on frames is named" {
    record deep.swr "$guests/outer-frames.c" \
        --cflags "-I$root/targets/include -DSPOILT_DEPTH=-1 -DDEPTH=400"
    run -0 stepwind check deep.swr -u cached --json result.json
    says 'no size that perf takes keeps 99%'
    says 'then need --max-stack 40'
    holds result.json '.cells[0].stack_needed | .p99 > 65528 and .dwarf_size <= 65528 and .whole > 0'
}

# The planted unwinder hangs at the last snapshot, in the second batch.
@test "a terminal shows the time left, and Ctrl-C prints what was judged as partial" {
    cat >late.c <<-'END'
		__attribute__((noipa)) void late(void) {}
		int main(void) { for (volatile int i = 0; i < 4000; i++); late(); }
	END
    record late.swr late.c
    PLANTED_AT=" $(stepwind show late.swr --at late | awk '/^\t/ { print $1; exit }') "
    export PLANTED_AT PLANTED_BASE=$build/lib/unwinder-libdw.so PLANTED_FAULT=spin
    echo earlier >result.json
    command="stepwind check late.swr -j 1 -u cached,$unwinders/planted.so --walk-timeout 100"
    status=0
    { await grep 'of [0-9]* snapshots, about .* left' shown && printf '\003'; } |
        TERM=xterm NO_COLOR=1 script -qfec "exec $command --json result.json" shown || status=$?
    output=$(<shown)
    ((status == 130))
    says 'PARTIAL RESULTS'
    [[ $output =~ interrupted\ after\ ([1-9][0-9]*)\ of\ ([0-9]+)\ snapshots ]]
    ((BASH_REMATCH[1] < BASH_REMATCH[2]))
    says "cached: 100% exact (${BASH_REMATCH[1]} of ${BASH_REMATCH[1]} snapshots"
    [[ $(<result.json) == earlier && -z $(ls temporary) ]]
}
