#!/usr/bin/env bats
# Runs the commands of the guides in docs/, and holds their output against the pages'.
# shellcheck disable=SC2016,SC2154 # awk has the $s, and core.bash sets the variables

load core

export LC_ALL=C.UTF-8

# follow PAGE STEPS [ARCH]: it has at least that many commands, which are about arm64 or ARCH.
follow() {
    local about=${3:-arm64}
    [[ " ${arches[*]} " == *" $about "* ]] || skip "it is about $about"
    stepwind setup --arch "$about"
    ln -s "$build" build
    ln -s "$root"/{examples,fixtures,targets} .
    awk '/^```/ { inside = $0 == "```console"; next }
         !inside { next }
         /^\$ / { step++; folded = 1 }
         folded { print substr($0, 3) >(step ".sh"); folded = /\\$/; next }
         { print >(step ".shown") }' "$root/docs/$1"
    steps=(*.sh)
    ((${#steps[@]} >= $2))
    for ((step = 1; step <= ${#steps[@]}; step++)); do
        cat "$step.sh"
        run bash "$step.sh"
        ((status == 0)) || { ((status == 1)) && grep -q 'stepwind \(check\|audit\)' "$step.sh"; }
        # A line of three dots stands for any lines.
        pattern=$(sed 's/[][*?\\()]/\\&/g' "$step.shown" | sed -z 's/\(^\|\n\)\.\.\.\n/\1*/g')
        # shellcheck disable=SC2053 # it is a pattern
        [[ $output$'\n' == $pattern?($'\n') ]] || {
            diff "$step.shown" - <<<"$output"
            false
        }
    done
}

@test "the README's wrong stack is what explain prints" {
    follow ../README.md 1 riscv64
}

@test "the walk-through's commands print what it shows" {
    follow walkthrough.md 8
}

@test "so do those of the guide to one's own CFI" {
    follow your-cfi.md 8
}
