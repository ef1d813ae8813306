#!/usr/bin/env bats
# diff: what was fixed, what broke and what changed kind.
# shellcheck disable=SC2154,SC2016 # reports.bash sets the variables, and $ is jq's

load reports

# differs STATUS FILTER: compares every_status with what the filter makes of it.
differs() {
    every_status old.json
    jq "$builders $2" old.json >new.json
    run "-$1" stepwind diff old.json new.json --json diff.json
}

only() { holds diff.json "[to_entries[] | select(.value | arrays | length > 0).key] == [\"$1\"]"; }

@test "the same results, in any order, don't differ" {
    differs 0 '.cells |= reverse'
    [[ $output == '7 cells compared: no differences' ]]
}

@test "a new mismatch broke, and read backwards it was fixed" {
    differs 1 '.cells[0] = cell("riscv64/leaf/O2/libdw"; "fail"; 100; [mismatch("truncated"; "wrong-cfa"; "f"; 3)])'
    only broke
    says $'Broke\n  riscv64/leaf/O2/libdw\n    f (program): truncated, wrong-cfa: 0 -> 1'
    run -0 stepwind diff new.json old.json
    says $'Fixed\n  riscv64/leaf/O2/libdw\n    f (program): truncated, wrong-cfa: 1 -> 0'
}

@test "more wrong instructions broke, but a loop that runs longer is no difference" {
    differs 1 '.cells[1].mismatches[0].instructions = 2'
    only broke
    differs 0 '.cells[1] |= (.snapshots += 10 | .mismatches[0].snapshots += 10)'
    says 'no differences'
}

@test "another kind or cause in the same function changed kind" {
    differs 1 '.cells[1].mismatches[0].kind = "crash"'
    only changed
    says 'puts@plt (program): was truncated, plt-stub: 1, and is crash, plt-stub: 1'
    differs 1 '.cells[0].unjudged = 5'
    only changed
}

@test "a fix doesn't hide a break in the same cell" {
    differs 1 '.cells[1].mismatches[0].function = "other"'
    says '1 broke, 1 fixed'
}

@test "an error broke, and a cell that comes, goes or is skipped is only listed" {
    differs 1 '.cells[0] = unjudged("riscv64/leaf/O2/libdw"; "error"; "the guest crashed")'
    only broke
    says 'error: the guest crashed'
    differs 0 '.cells[0] = unjudged("riscv64/leaf/O2/libdw"; "skip"; "why not") | del(.cells[1])'
    only removed
    says '2 no longer run'
    run -0 stepwind diff new.json old.json
    says '2 newly run'
}

@test "a new baseline changes only the status, and new tools are named" {
    differs 0 '.cells[2].status = "xfail" | .tools_by_arch.csky.qemu = "11"'
    only status
    says 'fail -> xfail'
    says "qemu on csky: 1.0 with stepwind's csky port -> 11"
}

@test "an unwinder that really got worse broke" {
    local options=(run --replay --arch arm64 --case recursion --unwinder libdw --baseline .)
    stepwind "${options[@]}" --json old.json || (($? == 1))
    stepwind "${options[@]}" --json same.json || (($? == 1))
    stepwind "${options[@]}" --stack-size 16 --json new.json || (($? == 1))
    stepwind diff old.json same.json
    run -1 stepwind diff old.json new.json
    says $'Broke\n  arm64/recursion/freestanding/libdw'
}

@test "hostile names stay on their lines" {
    hostile_results new.json
    jq '.cells[0] |= (.mismatches = [] | .exact = .snapshots)' new.json >old.json
    run -1 stepwind diff old.json new.json
    says "$hostile_shown"
    ((${#lines[@]} == 4))
}

@test "what can't be compared is refused" {
    every_status old.json
    timings bench.json
    jq '.cells[].profile = "other"' old.json >other.json
    jq '.cells += [.cells[0]]' old.json >twice.json
    refuses 2 'needs two results' diff old.json
    refuses 2 absent.json diff old.json absent.json
    refuses 2 'bench --compare' diff bench.json old.json
    refuses 2 'no cell in common' diff old.json other.json
    refuses 2 'riscv64/leaf/O2/libdw is duplicated' diff old.json twice.json
}
