#!/usr/bin/env bats
# Every printed command shows the fault that it stands beside.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

directory="no base'lines é"

# Runs both commands of each red cell in ./result.json, and holds them against its first change.
commands_show_their_faults() {
    local entry reproduce inspect kind cause ran=0
    while IFS=$'\x1f' read -r entry reproduce inspect; do
        echo "$entry: $inspect"
        run -1 eval "$reproduce" </dev/null
        says "$entry: "
        run -0 eval "$inspect" </dev/null
        cause=${entry##* } kind=${entry% *}
        says "Cause: $cause."
        [[ ${kind##* } != wrong-* || $output == *'wrong'* ]]
        ((++ran))
    done < <(jq -r '.cells[] | select(.status == "fail" and .changes[0].entry != "unjudged")
        | [.changes[0].entry, .reproduce, .inspect] | join("\u001f")' result.json)
    ((ran >= $1))
}

@test "those of a sample of red cells, with mismatches, flaws, threads and a replay" {
    mkdir "$directory"
    run -1 stepwind run --arch "$arch" --case plt,own-clone,thread-signal --profile O2 \
        --unwinder libdw,libunwind,fp --baseline "$directory" --json result.json
    holds result.json '[.cells[] | select(.threaded and .inspect)] | length > 0 and
        all(.inspect | test("--at .* --cause ") and (test("--snapshot") | not))'
    commands_show_their_faults 6
    run -1 stepwind run --arch csky --replay --case signal --unwinder libdw --baseline "$directory" \
        --json result.json
    commands_show_their_faults 1
}

@test "a red cell points at what is new, and not at its worst known fault" {
    local selection=(--arch "$arch" --case signal --profile O2 --unwinder fp --baseline "$directory")
    stepwind run "${selection[@]}" --update-baseline --json result.json
    local least
    least=$(jq -r '.cells[0].mismatches | (map(.cause) - [.[0].cause])[-1]' result.json)
    [[ $least != null ]]
    sed -i "/ \* $least /d" "$directory/$arch/O2.txt"
    run -1 stepwind run "${selection[@]}" --json result.json --keep kept
    holds result.json ".cells[0].changes | length == 1"
    commands_show_their_faults 1
}

@test "a cell whose faults have only gone has nothing to inspect" {
    local selection=(--arch "$arch" --case plt --profile O2 --unwinder fp --baseline "$directory")
    stepwind run "${selection[@]}" --update-baseline
    echo 'plt fp plt main truncated no-cfi 2' >>"$directory/$arch/O2.txt"
    run -1 stepwind run "${selection[@]}" --json result.json
    holds result.json '.cells[0] | .status == "xpass" and .inspect == null'
}

@test "they keep the user's library and settings, in expected cells too" {
    mkdir "$directory"
    ln -s "$build/lib" 'my libdw'
    local selection=(--arch "$arch" --case no-cfi --profile O2 --unwinder libdw --libdw 'my libdw'
        --walk-timeout 5)
    run -1 stepwind run "${selection[@]}" --baseline "$directory" --json result.json
    holds result.json '.cells[0] | [.reproduce, .inspect] | all(test("my libdw") and test("--walk-timeout 5"))'
    commands_show_their_faults 1
    run -0 stepwind run "${selection[@]}" --json result.json
    run -0 eval "stepwind explain $(jq -r '.cells[0].arguments' result.json)"
    says 'my libdw'
}
