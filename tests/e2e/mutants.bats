#!/usr/bin/env bats
# A slice of `make truth-mutants`.
# shellcheck disable=SC2154 # core.bash sets the variables

load core

mutants() { "$root/tests/truth/mutants.sh" "$build" "$@"; }

@test "with a rule of the shadow stack disabled, the truth is lost and nobody new is accused" {
    run -0 mutants --arch arm64 --mutant jump,return,resume-moved,signal
    [[ $(grep -c '^ok .* lost in ' <<<"$output") == 4 ]]
}

@test "with a class of instruction dropped from a decoder, the same" {
    run -0 mutants --arch riscv64 --mutant no-returns,no-sp-changes
    [[ $(grep -c '^ok .* lost in ' <<<"$output") == 2 ]]
}

@test "the plugin that users get has no way to disable a rule" {
    grep -q STEPWIND_MUTANT "$build/mutants/capture.so"
    run -1 grep -e STEPWIND_MUTANT -e rule_is_on "$build/lib/capture.so" "$build/stepwind"
}
