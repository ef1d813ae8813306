#!/usr/bin/env bats
# The recordings, results and baselines that the first release wrote open whole.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

released=$root/fixtures/released/1

# keeps OLD NEW: every value in one JSON file is at the same place in the other, and every list is
# as long. The new one may have more keys. Cells may come in any order.
keeps() {
    jq -n -e --slurpfile old "$1" --slurpfile new "$2" '
        def ordered: if .cells then .cells |= sort_by(.arch, .case, .profile, .unwinder) else . end;
        def outline: if type == "object" then {} elif type == "array" then [length] else . end;
        ($new[0] | ordered) as $new | $old[0] | ordered
        | [paths as $path | select((getpath($path) | outline) != ($new | getpath($path) | outline))
           | $path | join(".")]
        | if $old == [] or . != [] then "lost or changed: \(.[:10])\n" | halt_error else true end'
}

@test "every snapshot of each recording has the chain, thread and system call that the release read" {
    local recording count=0
    for recording in "$released"/recordings/*.swr; do
        echo "$recording"
        stepwind show "$recording" --json shown.json
        keeps <(xzcat "${recording%.swr}.json.xz") shown.json
        count=$((count + 1))
    done
    ((count == 8))
}

@test "every snapshot has the registers, the stack and the true frames that the release read" {
    local truth
    for truth in "$released"/recordings/*.truth.xz; do
        "$build/tests/tools/print-truth" "${truth%.truth.xz}.swr" >printed
        xzcat "$truth" | diff - printed
    done
}

@test "an unwinder finds in a recording what it found then" {
    stepwind show "$released/recordings/perf.swr" --unwinder libdw --json shown.json
    keeps <(xzcat "$released/recordings/perf.libdw.xz") shown.json
    local counts='.cells[] | select(.unwinder == "libdw") | [.snapshots, .exact, .unjudged]'
    run -1 stepwind check "$released/recordings/signal.swr" --unwinder libdw --json check.json
    diff <(jq "$counts" "$released/results/check.json") <(jq "$counts" check.json)
}

# reports_whole STATUS NAME
reports_whole() {
    echo "$2"
    run "-$1" stepwind report "$released/results/$2.json" --json again.json
    keeps "$released/results/$2.json" again.json
}

@test "report --json gives back every key and value of each result" {
    local name
    for name in run excerpts random stack-size replay merged; do
        reports_whole 0 "$name"
    done
    for name in check check-perf stride unexpected; do
        reports_whole 1 "$name"
    done
}

@test "shards and a benchmark merge as they did, and a missing shard is noticed" {
    stepwind report "$released"/results/{shard-1,shard-2,bench}.json --json merged.json
    keeps "$released/results/merged.json" merged.json
    keeps "$released/results/bench.json" <(jq .bench merged.json)
    keeps <(jq -s '{cells: map(.cells[])}' "$released"/results/shard-?.json) merged.json
    refuses 2 'missing shard 2/2' report "$released/results/shard-1.json" --json half.json
}

# With its count raised, each entry must come back as a change, whatever the run itself finds.
# Under the current format's number the entries for unjudged snapshots are compared too.
@test "every entry of a baseline is understood" {
    local baseline=$released/baselines/riscv64/O2.txt
    mkdir -p raised/riscv64
    awk '$1 == "@format" { $2 = 2 } !/^[#@]/ { $NF += 10000 } 1' "$baseline" >raised/riscv64/O2.txt
    run -1 stepwind run --arch riscv64 --profile O2 --case plt,builtin-longjmp,signal \
        --unwinder libdw,libunwind,fp,libdw+,libunwind+,fp+,cached --baseline raised --json run.json
    jq -r '.cells[] | "\(.case) \(.unwinder)" as $cell | .changes[]? | select(.expected > 0)
           | "\($cell) \(.entry) \(.expected - 10000)"' run.json | sort >understood
    grep -v '^[#@]' "$baseline" | sort | diff - understood
}

@test "a run against a released baseline is green, and says what that doesn't pin" {
    run -0 stepwind run --arch riscv64 --profile O2 --case plt,builtin-longjmp,signal,moved-stack \
        --baseline "$released/baselines"
    says 'a baseline of an older format'
}

@test "a format 1 baseline stays green where a better fp+ meets another miss of its method" {
    mkdir -p old/riscv64
    run stepwind run --arch riscv64 --case signal --profile save-restore --unwinder fp+ --json now.json
    local wrong
    wrong=$(jq '.cells[0] | .instructions - .exact_instructions' now.json)
    pin() {
        printf '@format 1\nsignal fp+ * * * no-frame-record %s\nsignal fp+ * * * signal-frame-record 1\n' \
            "$1" >old/riscv64/save-restore.txt
        run "-$2" stepwind run --arch riscv64 --case signal --profile save-restore --unwinder fp+ --baseline old
    }
    pin "$wrong" 0
    pin 1 1
}
