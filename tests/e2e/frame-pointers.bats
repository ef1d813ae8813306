#!/usr/bin/env bats
# The comparison that `make frame-pointers` publishes, without its builds.
# shellcheck disable=SC2016,SC2154 # the backquotes are Markdown's; core.bash sets the variables

load core

scripts=$root/tests/frame-pointers

# results BUILD-PROGRAM SNAPSHOTS FP FP_PLUS ONLY_CALLER: the last three are percentages.
results() {
    jq -n --argjson all "$2" --argjson fp "$3" --argjson plus "$4" --argjson caller "$5" '
        def cell($unwinder; $percent): ($all * $percent / 100) as $exact |
            {$unwinder, status: "fail", snapshots: $all, $exact, unjudged: 0, stride: 7,
             guest: {ended: "exit", status: 0},
             mismatches: [{cause: "odd-\($unwinder)", snapshots: ($all - $exact)}]};
        {cells: [cell("fp"; $fp) + {only_caller_lost: ($all * $caller / 100)}, cell("fp+"; $plus),
                 cell("libdw"; 99)]}' >"$1.whole.json"
    jq '.cells |= [last | .exact = .snapshots / 2 | .stack_size = 8192]' "$1.whole.json" >"$1.cut.json"
    jq '{processor: "Abacus", results: (.cells | map({unwinder, frames_per_walk: 10,
        walks_per_second: 4e5}))}' "$1.whole.json" >"$1.bench.json"
}

# builds FP_PLUS: that is the share of fp+ without frame pointers.
builds() {
    results with-short 110 80 90 10
    results with-long 10200 90 100 4
    results without-short 100 0 "$1" 0
    results without-long 10000 0 "$1" 0
    results mixed-short 100 10 20 0
    results mixed-long 10000 30 40 0
    rm {with,mixed}-*.cut.json
}

figures() {
    jq -cn -f "$scripts/figures.jq" --arg arch "$1" --arg facts $'[rebuilt]\ngcc=14' \
        --argjson registers 32 --argjson code '{"with": 970, "without": 1000}' "${@:2}"
}

publish() { figures "$1" ./*.json | "$scripts/publish.sh" 'out é' one two three; }
page_has() { grep -F -- "$1" 'out é/frame-pointers.md'; }

@test "each program counts the same, and each figure comes from its own build" {
    builds 2
    publish one
    page_has '**one:** rebuilding with frame pointers adds 6.0% to the instructions run'
    page_has "walk gets 85.0% of stacks exact, or 95.0% with"
    page_has "gets 50.0% from perf's 8 KiB of stack, or 99.0% from all of it."
    page_has '| `fp` | `odd-fp` | 85.0% | 7.0% | – | +6.0% | −3.0% | 96 | 2,500 |'
    page_has '| `libdw` | `odd-libdw` | 99.0% | 0 | 50.0% | 0 | 0 | 8,472 | 2,500 |'
    page_has '| one | `fp+` | 95.0% | 30.0% | 2.0% |'
    page_has '| one | short | 100 | +10.0% | 80.0% | 90.0% | 50.0% |'
}

@test "an architecture replaces only its own figures, and one that has none is named" {
    builds 2
    publish one
    publish two
    builds 95
    publish two
    page_has '**one:** rebuilding'
    page_has '**two:** with no rebuild'
    page_has '**three:** not measured'
    [[ $(page_has '**two:**' | wc -l) == 1 && $(page_has '| two | long |' | wc -l) == 1 ]]
}

@test "a rebuild that doesn't help the kernel's walk is said to gain nothing" {
    builds 0
    results with-short 110 0 0 0
    results with-long 10200 0 0 0
    publish one
    page_has "adds 6.0% to the instructions run and gains nothing, since the kernel's walk still gets under 1%"
}

# count_lost_callers: the judge's count must be the one that the printed chains give.
count_lost_callers() {
    local expected
    compile guest "$root/targets/recursion.c" -fno-omit-frame-pointer
    run -1 stepwind check guest --unwinder fp --save guest.swr --json with-guest.whole.json
    stepwind show guest.swr --json truth.json
    stepwind show guest.swr --unwinder fp --json walks.json
    expected=$(jq -s 'def starts($start): join(" ") | startswith($start | join(" "));
        map([.snapshots[].frames]) | transpose | map(
            (.[0] | map(.function) | index("main") + 2) as $judged |
            map(map(.pc)) as [$truth, $walk] | $truth[2:[$judged, 3] | max] as $outer |
            select($walk | (starts($truth[:$judged]) | not) and any(.[1:], .[2:]; starts($outer)))
        ) | length' truth.json walks.json)
    ((expected > 10))
    [[ $(figures $arch with-guest.whole.json | jq -s '.[1].whole.only_caller_lost') == "$expected" ]]
}

@test "a caller that is missing or replaced is counted, and a program that failed is refused" {
    for arch in arm64 riscv64; do
        count_lost_callers
    done

    jq '.cells[0].guest.status = 1' with-guest.whole.json >with-failed.whole.json
    run ! figures arm64 with-failed.whole.json
    [[ $output == *'with-failed.whole.json: the program failed'* ]]
}

@test "the published page is what its figures give" {
    cp "$root/results/frame-pointers.jsonl" .
    "$scripts/publish.sh" . riscv64 arm64 loongarch64 ppc64le ppc64 csky </dev/null
    diff "$root/results/frame-pointers.md" frame-pointers.md
}
