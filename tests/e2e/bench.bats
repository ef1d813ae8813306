#!/usr/bin/env bats
# stepwind bench. No test rests on how long anything takes.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

recording=$root/fixtures/replay/$arch/recursion.swr

# bench STATUS ARGUMENT...: leaves the results in ./bench.json.
bench() { run "-$1" stepwind bench --rounds 3 --json bench.json "${@:2}"; }

# plant FAULT: makes the planted unwinder go wrong at every instruction of the recording.
plant() {
    PLANTED_AT=" $(stepwind show "$recording" | awk '/snapshot/ { getline; printf "%s ", $1 }')"
    export PLANTED_AT PLANTED_BASE=$build/lib/unwinder-libdw.so PLANTED_FAULT=$1
}

@test "every unwinder and each of its settings is timed, warm and cold, on a user's recording" {
    cp "$recording" 'my récording.swr'
    bench 0 'my récording.swr'
    says '### Workload: my récording.swr'
    holds bench.json '[.results[].unwinder] == ["libdw", "libunwind", "libunwind (no cache)",
        "libunwind (large cache)", "fp", "libdw+", "libunwind+", "fp+", "cached"]'
    holds bench.json "all(.results[]; .arch == \"$arch\" and .workload == \"my récording.swr\")"
    holds bench.json 'all(.results[] | ., .cold; .lowest > 0 and .lowest <= .ns_per_frame
        and .ns_per_frame <= .highest and .walks_per_second > 0 and .speedup > 0)'
    holds bench.json '.results[0] | .speedup == 1 and .cold.speedup == 1 and .peak_bytes > 0'
}

@test "the exactness beside each time is what check finds" {
    bench 0 "$recording" --unwinder libdw,fp,cached
    run -1 stepwind check "$recording" --unwinder libdw,fp,cached --json check.json
    diff <(jq -c '.results[] | [.unwinder, .snapshots, .exact]' bench.json) \
        <(jq -c '.cells[] | [.unwinder, .snapshots, .exact]' check.json)
}

@test "an unwinder that stops early is shown to be wrong" {
    plant stop
    bench 0 "$recording" --unwinder "libdw,$unwinders/planted.so"
    holds bench.json '.results | .[0].exact == .[0].snapshots and .[1].exact == 0
        and .[1].frames_per_walk == 1'
}

@test "--where-exact times again on the snapshots that every unwinder gets right" {
    bench 0 "$root/fixtures/replay/arm64/recursion.swr" --unwinder fp,cached --where-exact
    holds bench.json '.results | .[0].exact as $n | $n < .[0].snapshots
        and (.[2:] | length == 2 and all(.snapshots == $n and .exact == $n))'
    plant stop
    refuses 2 'on no snapshot' bench "$recording" --unwinder "$unwinders/planted.so" --where-exact
}

@test "an unwinder that crashes or hangs is named, and the others are still timed" {
    local fault
    for fault in crash:crashed spin:hung; do
        plant "${fault%:*}"
        bench 1 "$recording" --unwinder "$unwinders/planted.so,cached" --walk-timeout 0.2
        says "it ${fault#*:}"
        holds bench.json '.results | .[0].ns_per_frame == null and .[1].ns_per_frame > 0'
    done
}

@test "the chains of the built-in workloads have the depth that they are named for" {
    bench 0 --arch "$arch" --workload shallow,deep --unwinder cached --samples 32
    holds bench.json '[.workloads[] | [.workload, .snapshots]] == [["shallow", 32], ["deep", 32]]'
    holds bench.json '[.workloads[] | .frames / .snapshots] | .[0] < 9 and .[1] >= 128'
    holds bench.json 'all(.results[]; .exact == .snapshots)'
}

@test "cached is exact on coroutines, whose chains end with no main" {
    bench 0 --arch "$arch" --workload coroutines --unwinder cached
    holds bench.json '.results[0] | .snapshots == 512 and .exact == .snapshots'
}

@test "the manual's figures are written from results, and a missed target is named" {
    bench 0 "$recording" --unwinder libdw,libunwind,fp,cached
    jq '.results |= [(.[] | .ns_per_frame = ({libdw: 1500, fp: 10, cached: 20}[.unwinder] // 2000)
        | .speedup = 75 | .cold.speedup = 0.8) | .workload = ("real", "coroutines")]' bench.json >all.json
    jq '.results[] |= (select(.unwinder == "libdw").unwinder = "framehop.so")' all.json >hop.json
    printf '%s\n' before '<!-- figures: targets -->' stale '<!-- end -->' after >page.md
    BENCH=all.json FRAMEHOP=hop.json run -0 "$root/tests/bench/figures.sh" "$build" page.md
    run -0 grep -v stale page.md
    [[ $output == "$(<page.md)" && $output == before*after ]]
    says "| libdw ÷ cached, on \`real\` | at least 80 | 75 | \`real\` on $arch |"
    says '| libunwind ÷ cached, on `real` | at least 80 | 100 |  |'
    says '| Cold, cached ÷ libdw, on each workload | at most 2 | 1.3 |  |'
}

@test "the real program has thousands of return addresses, and cached is exact on it" {
    bench 0 --arch "$arch" --workload real --unwinder cached
    holds bench.json '.workloads[0].return_addresses >= 2000'
    holds bench.json '.results[0] | .snapshots > 10000 and .exact == .snapshots'
}

@test "two recordings of the real program give the same counts" {
    local counts='[.workloads, (.results[] | .snapshots, .exact, .frames_per_walk)]'
    bench 0 --arch "$arch" --workload real --unwinder fp
    mv bench.json first.json
    bench 0 --arch "$arch" --workload real --unwinder fp
    diff <(jq "$counts" first.json) <(jq "$counts" bench.json)
}

# compare STATUS FILTER: against ./first.json as the filter changes it.
compare() {
    jq "$2" first.json >old.json
    bench "$1" "$recording" --unwinder fp --compare old.json
}

@test "--compare flags what is slower or less exact, and nothing that is within the spread" {
    local times='(.results[] | ., .cold)'
    bench 0 "$recording" --unwinder fp
    mv bench.json first.json
    compare 0 "$times |= (.ns_per_frame = 1e9 | .highest = 1e9)"
    says 'no regression in the 1 results'
    compare 0 "$times |= (.ns_per_frame = 0.001 | .highest = 1e9)"
    compare 1 "$times |= (.ns_per_frame = 0.001 | .highest = 0.001)"
    says "regression: fp on $arch, $recording, warm"
    says "regression: fp on $arch, $recording, cold"
    compare 1 "$times.highest = 1e9 | .results[0] |= (.exact = .snapshots)"
    says 'exact, down from 100.00%'
    compare 2 '.results[0].unwinder = "another"'
    says 'old.json has none of these results'
}

@test "a key that is misspelt, or has a value of the wrong type, is named with its file" {
    local key
    bench 0 "$recording" --unwinder fp
    mv bench.json first.json
    for key in rounds frames snapshots ns_per_frame highest peak_bytes cold; do
        sed "s/\"$key\":/\"${key}x\":/" first.json >old.json
        refuses 2 "\"$key\"" bench "$recording" --compare old.json
        says old.json
    done
    compare 2 '.results[0] |= (.nanoseconds = .ns_per_frame | del(.ns_per_frame))'
    says 'needs either a positive "ns_per_frame" or a "reason"'
    compare 2 '.results[0].cold.lowest = "fast"'
    says 'old.json: result 1: "cold": "lowest" is not a number'
    compare 2 '.results[0].exact = 1.5'
    says '"exact" is not a count'
}

@test "bad usage and bad input are refused" {
    refuses 2 '--rounds must be from 1' bench --rounds 0
    refuses 2 '--samples must be from 1' bench --samples 0
    refuses 2 "--tolerance can't be negative" bench --tolerance -1
    refuses 2 'shallow' bench --workload shalow
    refuses 2 'not both' bench "$recording" --workload deep
    refuses 2 'missing.json' bench "$recording" --compare missing.json
    stepwind check "$recording" --unwinder cached --json check.json
    refuses 2 'not the results of bench' bench "$recording" --compare check.json
    head -c 300 "$recording" >cut.swr
    refuses 2 'cut.swr' bench cut.swr
}
