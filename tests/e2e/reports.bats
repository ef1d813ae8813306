#!/usr/bin/env bats
# report: merging, and each text format as its real reader takes it.
# shellcheck disable=SC2154,SC2016 # reports.bash sets the variables, and $ is jq's

load reports

setup_file() { "$root/ci/host-packages.sh" reports; }

# replay FILE OPTION...: real results, with no compiler.
replay() {
    stepwind run --replay --unwinder libdw,fp --baseline baselines --update-baseline --json "$@" >/dev/null
}

# shard FILE I/N OPTION...
shard() {
    stepwind run --arch "$arch" --case leaf,plt,recursion --profile O2 --unwinder libdw \
        --baseline baselines --json "$1" --shard "${@:2}" >/dev/null || (($? == 1))
}

xpath() { xmllint --xpath "$2" "$1"; }
render() { cmark-gfm --unsafe -e table -e autolink -e strikethrough "$1"; }
# rows FILE: the tables' rows, with no padding.
rows() { sed -n 's/ *| */|/gp' "$1"; }

@test "shards merge into the whole run's cells, in any order" {
    mkdir baselines
    shard whole.json 1/1
    for i in 1 2 3; do shard $i.json $i/3; done
    run -1 stepwind report 3.json 1.json 2.json --json merged.json
    diff <(jq .cells whole.json) <(jq .cells merged.json)
    holds merged.json '(.cells | length == 3) and .tools.libdw and (has("shard") | not)'
    run -1 stepwind report merged.json --json again.json
    cmp merged.json again.json

    refuses 2 'missing shard 2/3' report 1.json 3.json --html page.html
    refuses 2 'missing shards 1/3, 3/3' report 2.json
    cp 1.json copy.json
    refuses 2 'shard 1/3 is duplicated, in 1.json and copy.json' report [123].json copy.json
    refuses 2 'whole.json is one of 1 shards, but 1.json is one of 3' report [123].json whole.json
    shard other.json 2/3 --unwinder fp
    refuses 2 'shards of a different selection' report 1.json other.json 3.json
    [[ ! -e page.html ]]
}

@test "several runs may each be sharded, and each must be whole" {
    for target in arm64 ppc64; do
        for i in 1 2; do
            build $target-$i.json '[cell("\($target)/case\($index)/O2/libdw"; "pass"; 1; [])] |
                results + {shard: {$index, count: 2, selection: $target}}' \
                --arg target $target --argjson index $i
        done
    done
    stepwind report ./*-[12].json --json all.json
    holds all.json '.cells | length == 4'
    refuses 2 'missing shard 2/2 of the run in ppc64-1.json' report arm64-[12].json ppc64-1.json
}

@test "runs merge by architecture, a cell may come only once, and tools that differ are both named" {
    replay arm64.json --arch arm64
    replay riscv64.json --arch riscv64
    run -0 stepwind report arm64.json riscv64.json --json both.json
    says '(replayed)'
    holds both.json '.cells | length == 20 and .[0].arch == "riscv64" and .[-1].arch == "arm64"'
    refuses 2 'is duplicated, in both.json and arm64.json' report both.json arm64.json
    jq '.cells[].profile = "other" | .tools_by_arch.arm64.libdw = "0.1"' arm64.json >old.json
    stepwind report old.json arm64.json --json mixed.json
    holds mixed.json '.tools_by_arch.arm64.libdw | startswith("0.1 and 0.")'
}

@test "bad input is refused by name, and no output is touched" {
    every_status good.json
    echo earlier >out.xml
    head -c 300 good.json >cut.json
    refuses 2 'cut.json:' report good.json cut.json --junit out.xml
    refuses 2 absent.json report absent.json --junit out.xml
    refuses 2 'report needs results' report --junit out.xml
    while IFS=@ read -r change message; do
        jq "$change" good.json >bad.json
        refuses 2 "bad.json: $message" report bad.json --junit out.xml
    done <<'END'
.format = 2@its "format" is not 1
.cells@not a JSON object
{}@not the results of
.cells[1].mismatches[0].cause = "luck"@cell 2: mismatch 1: no such cause: 'luck'
.cells[0] |= (.exakt = .exact | del(.exact))@cell 1: "exact" is missing
del(.cells[1].arch)@cell 2: "arch" is missing
.cells[0].status = "fine"@cell 1: no such status
.cells[0].exact = 101@cell 1: it has more exact snapshots
.cells[0].snapshots = -1@cell 1: "snapshots" is not a count
.cells[1].mismatches[0].first = "x"@cell 2: mismatch 1: "first" is not a count
.shard = {index: 3, count: 2}@its "shard" is malformed
END
    refuses 2 'is an input' report good.json --html ./good.json
    refuses 2 'named for two outputs' report good.json --junit out.xml --tap out.xml
    refuses 2 no/such report good.json --junit out.xml --html no/such/page.html
    [[ $(<out.xml) == earlier ]]
    refuses 3 'No space' report good.json --junit /dev/full
}

@test "results as an editor saves them are read" {
    every_status plain.json
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' plain.json; } >'mes résultats.json'
    run -1 stepwind report 'mes résultats.json' --tap 'à lire.tap'
    diff 'à lire.tap' <(stepwind report plain.json --tap -)
}

@test "JUnit counts each status, and a failure has what reproduces it" {
    every_status in.json
    run -1 stepwind report in.json --junit out.xml
    [[ $(xpath out.xml 'concat(/*/@tests, /*/@failures, /*/@errors, /*/@skipped)') == 7211 ]]
    [[ $(xpath out.xml 'concat(count(//testcase), count(//failure), count(//error), count(//skipped))') == 7211 ]]
    [[ $(xpath out.xml 'concat(sum(//testsuite/@tests), sum(//testsuite/@failures))') == 72 ]]
    run xpath out.xml 'string(//testcase[@name="riscv64/plt/O2/libunwind"]/failure)'
    says 'program main wrong-frame wrong-cfa: 1, and the baseline has 0'
    says 'reproduce: stepwind run --case plt --libunwind mine'
    says 'reproducer: kept/plt.swr'
    [[ $(xpath out.xml 'string(//skipped/@message)') == 'skip: only ELFv1 has them' ]]
    run xpath out.xml 'string(//testsuite[@name="csky"]/testcase)'
    says 'Replayed from a recording'
    says "libunwind for csky is stepwind's port"
}

@test "prove fails the unexpected cells of the TAP, and no others" {
    every_status in.json
    run -1 stepwind report in.json --tap out.tap
    run -1 prove --exec cat out.tap
    says 'Tests: 7 Failed: 3'
    [[ $output != *'Parse errors'* ]]
    grep -x 'ok . - arm64/descriptors/O2/libdw # SKIP only ELFv1 has them' out.tap
    grep 'csky/leaf.*replayed' out.tap
    grep "^# QEMU for csky is stepwind's port" out.tap

    jq '.cells |= map(select(.status | IN("pass", "xfail", "skip")))' in.json >expected.json
    stepwind report expected.json --tap out.tap
    run -0 prove --exec cat out.tap
    says 'Tests=4'
}

@test "Markdown, the picture and the console mark failures, ports, replays and skips" {
    every_status in.json
    run -1 stepwind report in.json --markdown out.md --svg out.svg
    says 'Not run live: freestanding (replayed), on csky.'
    says '1 skip'
    for text in "$output" "$(<out.md)" "$(xpath out.svg 'string(/)')"; do
        [[ $text == *"† On csky, QEMU and libunwind are stepwind's ports"* ]]
    done
    run rows out.md
    says '|Unwinder|riscv64|arm64|csky † (replayed)|'
    says '|libdw|95.00% (0)|✗ 100% (0)|-|'
    says '|libunwind|✗ 50.00% (0)|✗ -|100% (0)|'
    says '|only ELFv1 has them|arm64|1|'
    says '|no-tables|plt-stub|the linker|libdw|riscv64|10|'
    grep -F '**✗ 3 unexpected.** 7 cells: 2 pass, 1 xfail, 1 skip, 1 fail, 1 xpass, 1 error.' out.md
    run xpath out.svg 'string(/)'
    says '✗ 50.00%'
    says $'csky †\nreplayed'
    says 'Cells skipped, which count in no share: 1.'
}

@test "each format has own faults beside the exact share, and frame pointers only where they are built" {
    blamed_results in.json
    run -0 stepwind report in.json --markdown out.md --svg out.svg
    output=$(tr -s ' ' <<<"$output")
    says $'perf-libdw 90.00 3.00 - -\nlibunwind - - 5.66 11.00\nfp 80.00 0 50.00 0\ncfi 96.00 - - -'
    says 'fp: only programs built with frame pointers count'
    says $'none.\nfp: judged on fewer cells'
    says 'explain --cause stale-cache arm64/signal/O2 --unwinder libunwind'
    run rows out.md
    says $'|perf-libdw|90.00% (3.00%)|-|\n|libunwind|-|5.66% (11.00%)|\n|fp|80.00% (0)|50.00% (0)|\n|cfi|96.00% (-)|-|'
    output=$(xpath out.svg 'normalize-space(/)')
    says 'riscv64 90.00% (3.00%) - 80.00% (0) 96.00% (-) arm64 - 5.66% (11.00%) 50.00% (0) -'
}

@test "a profile's flags say whether it has frame pointers, whatever its name" {
    printf '[%s]\npurpose=A test\ncflags=%s\n' fp '-O0 -O2' plain '-O2 -fomit-frame-pointer -fno-omit-frame-pointer' >mine.ini
    stepwind run --arch riscv64 --case recursion --profiles mine.ini --profile fp,plain --unwinder fp+ \
        --baseline baselines --update-baseline --json in.json
    holds in.json '.cells | map({(.profile): [.frame_pointers, .exact * 2 > .snapshots]}) | add ==
        {fp: [false, false], plain: [true, true]}'
    jq '.cells |= map(select(.profile == "fp"))' in.json >without.json
    stepwind report without.json --markdown out.md
    run rows out.md
    says '|fp+|-|'
}

@test "the console ends with one table within 100 columns, and with what to look at" {
    whole_headline in.json
    jq '.cells[-1].inspect = "stepwind explain this"' in.json >all.json
    run -1 stepwind report all.json --markdown out.md
    [[ $(grep -c '^llvm-libunwind\( \+!55.55 44.44\)\{6\}$' <<<"$output") == 1 ]]
    says '78 cells are unexpected'
    [[ ${lines[-1]} == '  stepwind explain this' ]]
    run -1 grep '.\{101\}' <<<"$output"
    run rows out.md
    says '|csky|libdw|99.90%|0.20%|'
    says '|csky|cached|99.90%|-|'
}

@test "the command that a green run suggests shows the fault" {
    run -0 stepwind run --arch riscv64 --case plt --profile O2 --unwinder libdw --baseline baselines --update-baseline
    says $'Nothing is unexpected.\nNext, see the largest known fault'
    says ' report results.json --html matrix.html'
    run bash -c "$(grep ' explain ' <<<"$output")"
    says plt-stub
    says jalr
}

@test "the ports are marked from what a real run says of its tools" {
    replay in.json --arch csky,arm64
    run -0 stepwind report in.json --markdown -
    says 'csky † (replayed)'
    says 'arm64 (replayed)'
}

@test "a share is 100% only if all are exact" {
    build in.json '[cell("arm64/a/O2/libdw"; "xfail"; 10000000; [mismatch("truncated"; "no-frame-record"; "f"; 1)])] | results'
    run -0 stepwind report in.json --markdown -
    says '99.99%'
}

@test "a job summary stays small when everything fails" {
    build in.json '[range(5000) | cell("arm64/case\(.)/O2/libdw"; "fail"; 9; [mismatch("crash"; "no-frame-record"; "f"; 1)])] | results'
    run -1 stepwind report in.json --markdown out.md
    grep 'The other formats list 4950 more' out.md
    (($(wc -c <out.md) < 50000))
}

@test "hostile names stay text in JUnit, SVG, TAP, Markdown, JSON and the console" {
    hostile_results in.json
    run -1 stepwind report in.json --junit out.xml --svg out.svg --tap out.tap --markdown out.md \
        --json out.json
    says "$hostile_shown"
    [[ $output != *[$'\e\r']* ]]
    [[ $(jq -r '.cells[] | select(.status == "fail").case' out.json) == "$hostile" ]]

    [[ $(xpath out.xml 'string(//testsuite/@name)') == "$hostile_shown" ]]
    [[ $(xpath out.xml 'string(//failure)') == *"reproduce: $hostile_shown"* ]]
    [[ $(xpath out.xml 'count(//*)') == 8 ]]
    [[ $(xpath out.svg 'string(/)') == *"$hostile_shown"* ]]
    [[ $(xpath out.svg 'count(//*[not(contains("svg rect text", local-name()))])') == 0 ]]

    run -1 prove --exec cat out.tap
    says 'Tests: 2 Failed: 1'
    [[ $output != *'Parse errors'* ]]

    { echo '<body>' && render out.md && echo '</body>'; } >rendered.xml
    [[ $(xpath rendered.xml 'count(//a | //img | //script | //em | //td/* | //li/*)') == 0 ]]
    [[ $(xpath rendered.xml 'string(//table[1]//td[1])') == "$hostile_shown" ]]
    [[ $(xpath rendered.xml 'string(//pre)') == *"reproduce: $hostile_shown"* ]]
}

@test "frame pointers against DWARF: shares of the cases that both had, and the costs" {
    frame_pointer_results in.json
    stepwind report in.json --markdown out.md
    run rows out.md
    says '|riscv64|fp|1000|80.00%|15.00%|2.00%|2.50%|0.50%|'
    says '|riscv64|libdw|1000|99.00%|0|0|1.00%|0|'
    # 1000 / 900; between 120 / 100 and 880 / 800; 4160 / 4000; between 1100 / 1000 and 3060 / 3000
    says '|riscv64|O2|2|+11.11%|+15.00%|+4.00%|+6.00%|200|8193|1 of 2|'

    build more.json '[cell("riscv64/one/no-fp/fp"; "pass"; 30; []) + {stride: 2}] | results'
    stepwind report in.json more.json --markdown out.md
    run rows out.md
    says '|riscv64|no-fp|1|+100.00%|+100.00%|-|-|200|'
}

@test "that table, from a real run, has the cost that the recordings show" {
    stepwind run --arch riscv64 --case recursion --profile O2,fp --unwinder fp,libdw \
        --baseline baselines --update-baseline --json in.json
    stepwind report in.json --markdown out.md
    local counts=() profile cost
    for profile in O2 fp; do
        counts+=("$(stepwind show "riscv64/recursion/$profile" --folded | awk '{ n += $NF } END { print n }')")
    done
    ((counts[1] > counts[0]))
    cost=$(awk "BEGIN { printf \"%+.2f%%\", 100 * (${counts[1]} / ${counts[0]} - 1) }")
    run rows out.md
    says "|riscv64|O2|1|$cost|$cost|+"
    says "|riscv64|fp|${counts[1]}|"
    says '|1 of 1|'
}

@test "the recovered registers and the endings are summed over cells" {
    build in.json '[("one", "two") as $name | cell("arm64/\($name)/O2/libdw"; "pass"; 10; []) +
        {frames: {found: 20, right_sp: 20, right_registers: 15},
         endings: {clean: 7, error: 2, silent: 1, overrun: 0}}] | results'
    stepwind report in.json --markdown out.md
    run rows out.md
    says '|arm64|libdw|100%|75.00%|70.00%|20.00%|10.00%|0|'
}

@test "make publish writes the page, the summary and the picture from earlier results" {
    replay 'my results.json' --arch arm64
    timings bench.json
    publish() { make -s -C "$root" publish BUILD="$build" PUBLISHED="$PWD/$1" "${@:2}"; }
    publish first RESULTS="$PWD/my results.json" BENCH="$PWD/bench.json"
    [[ $(echo first/*) == 'first/matrix.html first/matrix.md first/matrix.svg' ]]
    grep '>replayed<' first/matrix.svg
    grep -F 'href="../docs/method.md"' first/matrix.html
    grep '^## Throughput' first/matrix.md
    publish second RESULTS="$PWD/my results.json" BENCH="$PWD/bench.json"
    diff -r first second
    run ! publish first RESULTS="$PWD/absent.json" BENCH="$PWD/bench.json"
    diff -r first second
}
