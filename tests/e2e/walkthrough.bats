#!/usr/bin/env bats
# Runs the commands of docs/walkthrough.md, and holds their output against the page's.
# shellcheck disable=SC2016,SC2154 # awk has the $s, and core.bash sets the variables

load core

export LC_ALL=C.UTF-8

@test "the walk-through's commands print what it shows" {
    [[ " ${arches[*]} " == *' arm64 '* ]] || skip "it is about arm64"
    stepwind setup --arch arm64
    ln -s "$root"/{fixtures,targets} .
    awk '/^```/ { inside = $0 == "```console"; next }
         !inside { next }
         /^\$ / { step++; folded = 1 }
         folded { print substr($0, 3) >(step ".sh"); folded = /\\$/; next }
         { print >(step ".shown") }' "$root/docs/walkthrough.md"
    steps=(*.sh)
    ((${#steps[@]} >= 8))
    for ((step = 1; step <= ${#steps[@]}; step++)); do
        cat "$step.sh"
        run bash "$step.sh"
        ((status == 0)) || { ((status == 1)) && grep -q 'stepwind check' "$step.sh"; }
        # A line of three dots stands for any lines.
        pattern=$(sed 's/[][*?\\()]/\\&/g' "$step.shown" | sed -z 's/\(^\|\n\)\.\.\.\n/\1*/g')
        # shellcheck disable=SC2053 # it is a pattern
        [[ $output$'\n' == $pattern?($'\n') ]] || {
            diff "$step.shown" - <<<"$output"
            false
        }
    done
}
