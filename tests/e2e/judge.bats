#!/usr/bin/env bats
# The judge, against faults that are planted in tables and in unwinders, and against readelf.
# shellcheck disable=SC2016,SC2154 # awk and jq have the $s, and core.bash sets the variables
# shellcheck disable=SC2030,SC2031 # helpers run inside the test that calls them

load core

# judge STATUS ARGUMENT...: leaves the results in ./result.json.
judge() { run "-$1" stepwind check --arch "$arch" --json result.json "${@:2}"; }

# Prints "UNWINDER FUNCTION BLAME CAUSE SNAPSHOTS INSTRUCTIONS" for each mismatch.
mismatches() {
    jq -r '.cells[] | .unwinder as $unwinder | .mismatches[]
           | "\($unwinder) \(.function) \(.blame) \(.cause) \(.snapshots) \(.instructions)"' \
        result.json | sort
}

prove_counts() {
    judge 1 "$guests/wrong-cfi.c" --cflags "-DWRONG=$1" --unwinder libdw,libunwind
    local counts="$((3 * $1)) $1" unwinder
    # libunwind guesses where it has no tables, and on some targets is right about a leaf.
    mismatches | grep -v '^libunwind without_cfi no-tables no-cfi ' >found
    for unwinder in libdw libunwind; do
        echo "$unwinder hides_fp tables wrong-register-rule $counts"
        echo "$unwinder no_caller tables return-address-undefined $counts"
        echo "$unwinder short_cfa tables wrong-cfa $counts"
        echo "$unwinder stale_link tables wrong-return-address-rule $counts"
        [[ $unwinder != libdw ]] || echo "libdw without_cfi no-tables no-cfi $counts"
    done | diff - found
    holds result.json ".cells[0] | .snapshots - .exact == 15 * $1 and .status == \"fail\"
        and .instructions - .exact_instructions == 5 * $1 and .unjudged == 0"
}

@test "CFI that is wrong at N instructions gives N mismatches, with the culprit and its fault" {
    for_each_arch prove_counts 1
    for_each_arch prove_counts 7
}

prove_lost_register() {
    record wrong.swr "$guests/wrong-cfi.c"
    judge 1 wrong.swr --unwinder libdw
    local first
    first=$(jq '.cells[0].mismatches[] | select(.function == "hides_fp").first' result.json)
    run -0 stepwind show wrong.swr --unwinder libdw --snapshot "$first"
    [[ ${lines[0]} == *' at frame 2' && ${lines[1]} == *hides_fp* && ${lines[2]} == *needs_fp* ]]
}

@test "the culprit is the frame that lost a register, not the one where the chains part" {
    for_each_arch prove_lost_register
}

# plant FAULT STATUS: judges ./guest.swr with the fault at each of the $count snapshots in `leaf`.
plant() {
    echo "with $1:"
    PLANTED_FAULT=$1 judge "$2" guest.swr --unwinder "$unwinders/planted.so" --walk-timeout 0.2
}

# caught FAULT KIND CAUSE
caught() {
    plant "$1" 1
    says "leaf (guest): $2"
    holds result.json ".cells[0] | .exact == $all - $count and .snapshots == $all and
        (.mismatches | map([.function, .kind, .blame, .cause, .snapshots])) ==
        [[\"leaf\", \"$2\", \"unwinder\", \"$3\", $count]]"
}

prepare_planting() {
    compile guest "$guests/tiny.c" "${tiny_flags[@]}"
    record guest.swr guest
    PLANTED_AT=" $(stepwind show guest.swr --at leaf | awk '/snapshot/ { getline; printf "%s ", $1 }')"
    export PLANTED_AT PLANTED_BASE=$build/lib/unwinder-libdw.so
    count=$(wc -w <<<"$PLANTED_AT")
    all=$(stepwind show guest.swr | grep -c snapshot)
    ((count >= 2))
    plant none 0
    holds result.json ".cells[0] | .exact == $all and .status == \"pass\""
    cp result.json sound.json
}

prove_wrong_frames() {
    prepare_planting
    caught drop missing-frame wrong-step
    caught add extra-frame wrong-step
    caught change wrong-frame wrong-step
    caught stop truncated wrong-step
    caught crash crash crash
    caught read hang hang
}

@test "an unwinder that drops, adds or changes a frame, stops, crashes or loops is caught" {
    for_each_arch prove_wrong_frames
}

@test "an unwinder that exits, or spins without reading, costs only its own snapshots" {
    prepare_planting
    caught exit crash crash
    caught spin hang hang
}

@test "a mismatch that needs a warm cache is marked" {
    prepare_planting
    caught stale wrong-frame stale-cache
}

# score FILTER: how much a planted fault has changed a number.
score() { jq -s "map(.cells[0]$1) | .[1] - .[0]" sound.json result.json; }

@test "wrong registers and bad endings are scored apart from exactness" {
    prepare_planting
    plant registers 1
    (($(score .frames.right_registers) == -count && $(score .frames.right_sp) == 0))
    (($(score .exact) == 0 && $(score .flawed) >= 0))
    plant overrun 1
    (($(score .endings.overrun) + $(score .endings.clean) + $(score .endings.error) == 0))
    holds result.json ".cells[0].endings.overrun >= $count"
    plant stop 1
    (($(score .endings.silent) == count))
}

# Prints "START END CFA" for each row of a file's tables. An FDE with no row has its CIE's.
readelf_rows() {
    cross readelf -wFN "$1" 2>/dev/null | tr -d '$' | awk '
        function finish() { if (in_fde) print start, end, cfa; in_fde = 0 }
        $4 == "CIE" { finish(); cie = $1 }
        $4 == "FDE" {
            finish()
            split($6, range, /[=.]+/)
            start = range[2]; end = range[3]; cfa = initial[substr($5, 5)]; in_fde = 1
        }
        /^[0-9a-f]+ / && ($2 ~ /[+-]/ || $2 == "exp") {
            if (!in_fde) initial[cie] = $2
            else if (($1 "") != (start "")) print start, $1, cfa
            start = $1; cfa = $2
        }
        END { finish() }'
}

# For each line of true-cfa's, says whether the file's row is right, wrong or absent.
hold_against_readelf() {
    awk 'NR == FNR { starts[NR] = $1; ends[NR] = $2; cfas[NR] = $3; rows = NR; next }
         {
             verdict = "absent"
             for (i = 1; i <= rows; i++)
                 if ((starts[i] "") <= ($3 "") && ($3 "") < (ends[i] ""))
                     verdict = index($0 " ", " " cfas[i] " ") ? "right" : "wrong"
             print verdict
         }' <(readelf_rows "$1") -
}

prove_planted_rows() {
    compile guest "$guests/wrong-cfi.c"
    record guest.swr guest
    "$build/tests/tools/true-cfa" guest.swr | hold_against_readelf guest | sort | uniq -c >verdicts
    cat verdicts
    judge 1 guest.swr --unwinder libdw
    holds result.json ".cells[0] | (.mismatches | map({(.cause): .snapshots}) | add) as \$by |
        \$by[\"wrong-cfa\"] == $(awk '/wrong/ { print $1 }' verdicts) and
        \$by[\"no-cfi\"] == $(awk '/absent/ { print $1 }' verdicts)"
}

@test "readelf finds as many wrong and absent rows as the judge, and agrees with all other truth" {
    for_each_arch prove_planted_rows
}

confirm_verdicts() {
    compile guest "$guests/calls.c" -Wl,-z,lazy
    record guest.swr guest
    judge 1 guest.swr --unwinder libdw
    local cause module address first file expected
    while read -r cause module address first; do
        echo "$cause in $module at $address"
        file=guest
        [[ $module == guest ]] || file=$(fact "gcc:$arch" sysroot)/lib/$module
        expected=absent
        [[ $cause != wrong-cfa ]] || expected=wrong
        "$build/tests/tools/true-cfa" guest.swr "$first" | grep -F "$module $address " |
            hold_against_readelf "$file" | sort -u | diff <(echo "$expected") -
        echo "$expected" >>confirmed
    done < <(jq -r '.cells[0].mismatches[] | select(.cause == "wrong-cfa" or .blame == "no-tables")
                    | "\(.cause) \(.module) \(.address) \(.first)"' result.json)
}

@test "readelf confirms the verdicts on the linker's stubs and the dynamic resolver" {
    for_each_arch confirm_verdicts
    grep absent confirmed
    grep wrong confirmed
}

prove_renaming() {
    compile guest "$guests/wrong-cfi.c"
    judge 1 guest --unwinder libdw
    mismatches | cut -d ' ' -f 3- | sort >named
    cross objcopy --redefine-sym short_cfa=_dl_runtime_resolve \
        --redefine-sym stale_link=__kernel_rt_sigreturn guest
    judge 1 guest --unwinder libdw
    mismatches | grep ' _dl_runtime_resolve tables wrong-cfa '
    mismatches | cut -d ' ' -f 3- | sort | diff named -
    cross objcopy --strip-all --keep-symbol main guest
    judge 1 guest --unwinder libdw
    mismatches | grep -c ' \[unknown\] '
    mismatches | cut -d ' ' -f 3- | sort | diff named -
}

@test "blame doesn't depend on what functions are called, or on their having names" {
    for_each_arch prove_renaming
}

prove_stack_size() {
    # With lazy binding, every target has some mismatches that the cut must leave as they are.
    record guest.swr "$guests/calls.c" --cflags -Wl,-z,lazy
    judge 1 guest.swr --unwinder libdw
    mismatches >whole
    holds result.json '.cells[0].stack_bytes | .most > 20000 and .most < 22000'
    local size
    for size in 8192 32768; do
        judge 1 guest.swr --unwinder libdw --stack-size "$size"
        holds result.json ".cells[0].stack_size == $size"
        mismatches | grep -v ' method outside-stack-copy ' | diff whole -
        mismatches | awk '/ sized method / { sum += $5 } END { print sum + 0 }' >"cut-$size"
    done
    # `sized` takes 20,000 bytes and calls a leaf. ppc64 also loses its red zone at any size.
    (($(<cut-8192) >= $(<cut-32768) + 3))
}

@test "--stack-size cuts off the frames beyond it, and blames the method" {
    for_each_arch prove_stack_size
}

prove_unjudged() {
    record guest.swr "$guests/jumps.c"
    stepwind check guest.swr --unwinder libdw --json result.json || true
    stepwind show guest.swr >listing
    holds result.json ".cells[0] | .unjudged == $(grep -c unjudged listing) and
        .snapshots + .unjudged == $(grep -c snapshot listing) and .unjudged < 300"
    # Three jumps make three runs of unjudged snapshots.
    [[ $(awk '/snapshot/ { print /unjudged/ }' listing | uniq | grep -c 1) == 3 ]]
}

@test "only switches of context are unjudged, and they are counted" {
    for_each_arch prove_unjudged
}

@test "verdicts don't depend on --jobs, even for an unwinder that depends on its history" {
    record guest.swr "$guests/endless.c" --max-instructions 70000
    PLANTED_AT=" $(stepwind show guest.swr --at leaf | awk '/snapshot/ { getline; print $1 }' |
        sort -u | xargs) "
    export PLANTED_AT PLANTED_BASE=$build/lib/unwinder-libdw.so PLANTED_FAULT=stale
    for jobs in 1 2 5; do
        judge 1 guest.swr --unwinder "libunwind,fp,$unwinders/planted.so" --jobs "$jobs"
        mv result.json "$jobs.json"
    done
    holds 1.json '.cells[2] | .snapshots == 70000 and .exact < .snapshots'
    cmp 1.json 2.json
    cmp 1.json 5.json
}

@test "a table that ends its segment, in the middle of a word, can be read to its end" {
    run stepwind run --arch arm64 --case tls --profile mold --unwinder libunwind --json result.json
    holds result.json '.cells[0] | .snapshots > 0 and all(.mismatches[]; .blame != "unwinder")'
}

prove_edge() {
    record guest.swr "$guests/stack-at-edge.c"
    stepwind show guest.swr --at leaf --folded | grep -q 'on_edge;leaf '
    judge 1 guest.swr --unwinder libdw
    holds result.json 'all(.cells[0].mismatches[]; .function != "on_edge" and .function != "leaf")'
}

@test "a stack that starts where its mapping ends is in the snapshots" {
    for_each_arch prove_edge
}

@test "an unwinder that stops at a wrong sp from the tables is not blamed for it" {
    # GCC's epilogue gives the caller the CFA of the frame above, so libunwind sees no progress.
    run stepwind run --arch loongarch64 --case recursion --profile O0 --unwinder libunwind --json result.json
    holds result.json '.cells[0].mismatches | length > 0 and all(.blame == "tables")'
}

# fp_causes ARCH CASE: prints "FUNCTION CAUSE" for the culprits of the kernel's walk.
fp_causes() {
    stepwind run --arch "$1" --case "$2" --profile fp --unwinder fp --json result.json >log
    jq -r '.cells[0].mismatches[] | "\(.function) \(.cause)"' result.json | sort -u
}

@test "a function whose frame record is in place isn't said to lack one" {
    fp_causes loongarch64 recursion | grep -x 'main next-record-below'
    fp_causes arm64 stack-switch | grep ' next-record-below$'
    # ppc64's kernel gives the first caller twice, which a recursive chain hides for a while.
    [[ $(fp_causes ppc64 recursion | grep '^main ') == 'main stale-link-register' ]]
}

@test "the bytes that follow a module's data in its file aren't taken for its .bss" {
    stepwind run --arch arm64 --case longjmp --profile O2 --unwinder libdw --json result.json
    holds result.json '.cells[0].mismatches | map(select(.cause == "wrong-cfa"))
        | length > 0 and all(.kind == "truncated")'
}
