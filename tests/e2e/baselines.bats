#!/usr/bin/env bats
# `stepwind run` against baselines: what keeps a run green, and what turns it red.
# shellcheck disable=SC2016,SC2154 # awk has the $s, and core.bash sets the variables

load core

directory="my base'lines é"
file=$directory/$arch/O2.txt
selection=(--arch "$arch" --profile O2 --baseline "$directory")

# judged STATUS ARGUMENT...: runs a case with known mismatches, one with unjudged snapshots, and one
# that is exact.
judged() {
    run "-$1" stepwind run "${selection[@]}" --case no-cfi,longjmp,leaf --unwinder libdw,fp \
        --json result.json "${@:2}"
}

prepare() {
    judged 0 --update-baseline
    cp "$file" original
}

statuses_are() {
    holds result.json "[.cells[] | select(.unwinder == \"libdw\" and .case != \"longjmp\").status]
        == [\"$1\", \"$2\"]"
}

# edited AWK_PROGRAM: changes the original's entry for the function with no CFI.
edited() { awk "\$1 == \"no-cfi\" && \$2 == \"libdw\" && \$6 == \"no-cfi\" { $1 } 1" original >"$file"; }

@test "with no baseline a mismatch fails, and --update-baseline makes it expected" {
    mkdir "$directory"
    judged 1
    statuses_are pass fail
    says "FAIL $arch/no-cfi/O2/libdw"
    prepare
    judged 0
    statuses_are pass xfail
    grep -v '^[#@]' "$file" | LC_ALL=C sort -c
    run -1 grep -E '0x|[0-9a-f]{8}' "$file"
    judged 0 --update-baseline --jobs 1
    cmp original "$file"
}

@test "more wrong instructions fail, and so do fewer" {
    prepare
    edited '$7 -= 1'
    judged 1
    statuses_are pass fail
    edited '$7 += 1'
    judged 1
    statuses_are pass xpass
    says "XPASS $arch/no-cfi/O2/libdw"
}

@test "with --allow-fixes, a fix or a change of kind passes, and a change for the worse fails" {
    prepare
    for change in '$7 += 1' '$5 = "hang"' '$6 = "wrong-cfa"'; do
        edited "$change"
        judged 0 --allow-fixes
        statuses_are pass xpass
        says '1 cell changed, and not for the worse'
        run -0 stepwind report result.json --junit -
        says 'failures="0"'
    done
    for change in '$7 -= 1' '$4 = "other"' 'next'; do
        edited "$change"
        judged 1 --allow-fixes
        statuses_are pass fail
        says --allow-fixes
    done
}

@test "check holds a program against a baseline of its own" {
    local own=("$guests/wrong-cfi.c" --arch "$arch" --unwinder libdw --baseline "$directory")
    refuses 2 'no such directory' check "${own[@]}"
    refuses 2 'needs --baseline' check "$guests/wrong-cfi.c" --allow-fixes
    run -0 stepwind check "${own[@]}" --cflags -DWRONG=2 --update-baseline
    run -0 stepwind check "${own[@]}" --cflags -DWRONG=2
    run -1 stepwind check "${own[@]}" --cflags -DWRONG=1
    run -0 stepwind check "${own[@]}" --cflags -DWRONG=1 --allow-fixes
    run -1 stepwind check "${own[@]}" --cflags -DWRONG=3 --allow-fixes
    says 'short_cfa'
    says ': 3, and the baseline has 2'
}

@test "an unexpected pass fails" {
    prepare
    echo 'leaf libdw leaf main truncated no-cfi 2' >>"$file"
    judged 1
    statuses_are xpass xfail
    says 'leaf main truncated no-cfi: 0, and the baseline has 2'
}

@test "a mismatch that changes its kind, cause or function fails" {
    prepare
    for change in '$5 = "hang"' '$6 = "wrong-cfa"' '$4 = "other"'; do
        edited "$change"
        judged 1
        statuses_are pass fail
    done
}

@test "the number of unjudged snapshots is pinned" {
    prepare
    awk '$3 == "unjudged" { $4 -= 1 } 1' original >"$file"
    judged 1
    says "FAIL $arch/longjmp/O2/libdw"
    says '  unjudged: '
}

@test "the commands that a failure prints reproduce it and show it" {
    prepare
    edited next
    judged 1
    printed=$output
    run -1 bash -c "$(sed -n 's/^  reproduce: *//p' <<<"$printed")"
    says "FAIL $arch/no-cfi/O2/libdw"
    says '1 cell: 0 pass, 0 xfail, 0 skip, 1 fail'
    run -0 bash -c "$(sed -n 's/^  inspect: *//p' <<<"$printed")"
    says "$(awk '$1 == "no-cfi" && $6 == "no-cfi" { print $4; exit }' original)"
}

@test "a malformed baseline stops the run, with its line" {
    prepare
    line=$(($(wc -l <original) + 1))
    while IFS='|' read -r entry message; do
        { cat original; echo "$entry"; } >"$file"
        refuses 2 "$file:$line: $message" run "${selection[@]}" --case leaf
    done <<'END'
leaf libdw leaf main truncated 2|the entry has no cause
leaf libdw leaf main truncated gremlins 2|the cause 'gremlins' is not in results/causes.ini
<<<<<<< HEAD|expected CASE UNWINDER
END
    refuses 2 '--baseline absent: no such directory' run --baseline absent
    refuses 2 'not with --stack-size' run --update-baseline --stack-size 8192 --baseline .
}

@test "an update touches only the cells that were run" {
    prepare
    edited '$7 += 1'
    cp "$file" before
    stepwind run "${selection[@]}" --case leaf --update-baseline --unwinder libdw
    stepwind run "${selection[@]}" --case no-cfi --update-baseline --unwinder fp
    cmp before "$file"
    stepwind run "${selection[@]}" --case no-cfi --update-baseline --unwinder libdw
    cmp original "$file"
}

@test "an update that can't finish leaves the baseline as it was" {
    prepare
    make_failing_qemu
    judged 3 --update-baseline --qemu ./failing
    cmp original "$file"
    judged 1 --update-baseline --profiles <(printf '[O2]\ncflags=-no-such-flag\n')
    statuses_are error error
    cmp original "$file"
    [[ $(ls "$directory/$arch") == O2.txt ]]
}

@test "tools that aren't the baseline's are pointed out, and fail nothing" {
    prepare
    sed 's/^@tool libdw .*/@tool libdw 0.100/' original >"$file"
    judged 0
    says 'but the baseline was made with 0.100'
}

@test "a baseline is read as editors save it" {
    prepare
    { printf '\xef\xbb\xbf'; tac original | sed '/^[#@]/!s/ /\t /g; s/$/ \r\n\r/'; } |
        head -c -5 >"$file"
    judged 0
    judged 0 --update-baseline
    cmp original "$file"
    iconv -f utf-8 -t utf-16 original >"$file"
    refuses 2 "$file" run "${selection[@]}" --case leaf
    says UTF-8
}

@test "a cut stack fails only on what isn't inherent in the method" {
    prepare
    judged 0 --stack-size 8
    holds result.json 'any(.cells[].mismatches[]; .cause == "outside-stack-copy")'
    edited next
    judged 1 --stack-size 8192
}

@test "results are the same for any --jobs, and on every run" {
    for jobs in 1 4; do
        stepwind run "${selection[@]}" --case 'signal*,longjmp,noreturn,swapcontext' \
            --update-baseline --jobs $jobs --json $jobs.json
    done
    cmp 1.json 4.json
}

# A directory as the first release left it: no newer case, and other counts of unjudged snapshots.
prepare_format_1() {
    prepare
    awk '$1 == "@format" { $2 = 1 } $3 == "unjudged" { $4 += 5 } 1' original >"$file"
}

@test "a baseline of format 1 stays green, and says what it doesn't pin" {
    prepare_format_1
    run -0 stepwind run "${selection[@]}" --case no-cfi,longjmp,local-call --unwinder libdw,fp \
        --json result.json
    says 'pins nothing of 2 of them'
    says '--update-baseline'
    holds result.json 'all(.cells[]; .old_baseline == 1 and (.unpinned == true) == (.case == "local-call"))'
    run -0 stepwind run --arch riscv64 --profile zcmp --case push-pop --unwinder libdw,fp,cached \
        --baseline "$directory"
    says 'pins nothing of 3 of them'

    cp "$file" original
    edited '$7 -= 1'
    judged 1
    statuses_are pass fail
}

@test "an old baseline takes the new format only from a run of all that it has" {
    prepare_format_1
    judged 0 --update-baseline
    grep -x '@format 1' "$file"
    stepwind run "${selection[@]}" --unwinder libdw --update-baseline
    grep -x '@format 1' "$file"
    sed -i '/^[^ ]* fp /d' "$file"
    run -0 stepwind run "${selection[@]}" --unwinder libdw --update-baseline
    [[ $output != *'older format'* ]]
    grep -x '@format 2' "$file"
    sed -i '/^longjmp libdw unjudged/ s/$/0/' "$file"
    run -1 stepwind run "${selection[@]}" --unwinder libdw --case longjmp
}
