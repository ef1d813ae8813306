#!/usr/bin/env bats
# The truth of a Go program, against the chains that Go's own runtime finds.
# shellcheck disable=SC2016,SC2154 # awk has the $1s, and core.bash sets the variables

load core

# Go gives a return address less one, and an interrupted pc as it is.
runtime_chains() {
    awk '$1 == "callers" { for (i = 2; i <= NF; i++) printf "%x ", $i + $i % 2; print "" }' | sort
}

# Without main.marked and main.mark.
true_chains() {
    jq -r '.snapshots[].frames[2:] | map(.pc[2:] + " ") | add' | uniq | sort
}

prove_go() {
    local arch=$1
    [[ " ${arches[*]} " == *" $arch "* ]] || skip "ARCH leaves it out"
    "$root/tests/truth/build-go.sh" "$arch" "$guests/goroutines.go" goroutines
    record go.swr goroutines --from main.main --json result.json 2>printed
    holds result.json '.cells[0] | (.losses | length) == 0 and .unjudged * 100 < .snapshots'
    stepwind show go.swr --at main.marked --json - | true_chains >found
    (($(wc -l <found) >= 15))
    diff <(runtime_chains <printed | uniq) <(uniq found)

    # Go preserves no register but arm64's x29, so its rows can't be wrong about one.
    record sampled.swr goroutines --from main.main --every 23 --max-instructions 200000 2>/dev/null
    run stepwind check sampled.swr --unwinder libdw --json result.json
    [[ $arch == arm64 ]] || holds result.json '.cells[0] | .exact > 1000 and
        ([.flaws[] | select(.kind == "wrong-register" and (.function | test("^main|pcvalue")))] == [])'

    stepwind show go.swr --folded >stacks
    # The scheduler runs on a stack of its own, and is nobody's caller.
    grep -q 'runtime.newstack;runtime.copystack ' stacks
    run -1 grep -E 'runtime\.(newstack|schedule|gogo|mcall)[^ ]*;main\.' stacks
    grep -qE ';main.preempted(;main.descend){3};main.spin;runtime.asyncPreempt' stacks
    grep -qE ';main.recovers(;main.descend){4};main.fault;runtime.sigpanic' stacks
}

@test "goroutines on arm64" { prove_go arm64; }
@test "goroutines on riscv64" { prove_go riscv64; }
@test "goroutines on ppc64le" { prove_go ppc64le; }
@test "goroutines on loongarch64" { prove_go loongarch64; }
