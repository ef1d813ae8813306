#!/usr/bin/env bats
# What is judged: every thread and every call in the window, and the programs that a guest runs.
# shellcheck disable=SC2016,SC2154 # jq and the guest's shell have the $s, and core.bash the variables
# shellcheck disable=SC2030,SC2031 # helpers run inside the test that calls them

load core

# entries FUNCTION ARGUMENT...: the thread and the true chain at each entry of the function.
entries() {
    stepwind show --at "$1" --json - "${@:2}" | jq -r '.snapshots[0].frames[0].pc as $entry |
        .snapshots[] | select(.frames[0].pc == $entry) |
        "\(.thread) \([.frames[].function] | reverse | join(";"))"' |
        sed -E 's/ .*;(main|worker);/ \1;/' | sort
}

# never FUNCTION ARGUMENT...: no snapshot is in the function.
never() {
    stepwind show --folded "${@:2}" >folded
    [[ -s folded ]]
    run -1 grep ";$1 " folded
}

judge_early_thread() {
    compile guest "$guests/window.c" -DEARLY_THREAD
    [[ $(entries wanted guest "$@") == [01]' worker;serve;wanted' ]]
    never unwanted guest "$@"
}

@test "a thread that started before the window is judged while that is open" {
    for_each_arch judge_early_thread
}

@test "the frames that a thread made before the window have their true registers" {
    compile guest "$guests/window.c" -DEARLY_THREAD -O0
    stepwind check guest --unwinder libdw+ --json result.json
    holds result.json '.cells[0] | .exact == .snapshots'
}

judge_late_thread() {
    compile guest "$guests/window.c" -DLATE_THREAD
    [[ $(entries wanted guest) == '1 worker;wanted' ]]
}

@test "the window outlasts a main that ends by pthread_exit" {
    for_each_arch judge_late_thread
}

@test "both kinds of thread are judged through QEMU's gdb stub too" {
    for_each_arch judge_early_thread --capture gdb
    compile guest "$guests/window.c" -DLATE_THREAD -DQUICK
    [[ $(entries wanted guest --capture gdb) == '1 worker;wanted' ]]
}

@test "a thread that a gdb stub didn't follow from its start is counted, and is no pass" {
    compile guest "$guests/window.c" -DCALLS
    run -1 stepwind check guest --from work --capture gdb --unwinder libdw+ --json result.json -- spin
    says 'guest had threads that were not judged (1)'
    holds result.json '.cells[0] | .guest.unfollowed_threads == 1 and .status == "error"'
    entries wanted guest --from work --capture gdb -- thread | grep '^1 worker;work;wanted'
}

judge_calls() {
    compile guest "$guests/window.c" -DCALLS
    diff <(entries wanted guest --from work "$@") - <<'END'
0 main;work;wanted
0 main;work;wanted
0 main;work;work;wanted
0 worker;work;wanted
END
    never unwanted guest --from work "$@"
}

@test "--from judges every call, recursive ones too, and nothing between them" {
    for_each_arch judge_calls
}

@test "--from judges every call through a gdb stub too" {
    judge_calls --capture gdb
}

@test "--from judges a call in another thread" {
    compile guest "$guests/window.c" -DCALLS
    entries wanted guest --from work -- thread >found
    [[ $(wc -l <found) == 4 && $(tail -n 1 found) == '1 worker;work;wanted' ]]
    never unwanted guest --from work -- thread
}

@test "the stack that changed between two calls is recorded as it is" {
    compile guest "$guests/window.c" -DCALLS
    stepwind check guest --from work --unwinder libdw+ --json result.json
    holds result.json '.cells[0] | .exact == .snapshots and .endings.clean == .snapshots'
}

judge_dotted_names() {
    compile guest "$guests/window.c" -DDOTTED
    never unwanted guest "$@"
    [[ $(entries wanted guest "$@") == '0 main;work.constprop.0.isra.0;wanted' ]]
    [[ $(entries wanted guest --from work "$@") == '0 main;work.constprop.0.isra.0;wanted' ]]
}

@test "main.init.0 isn't main, but a compiler's copy of a function is that function" {
    for_each_arch judge_dotted_names
    judge_dotted_names --capture gdb
}
