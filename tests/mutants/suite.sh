# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # mutants.sh shares these variables
# Runs the quick set on a tree, in batches, against the baselines that the unchanged tree wrote.
#
# A batch is a part of the quick set on one target. The parts come cheapest first, and the last is
# all of it. They only decide how soon a mutant is caught.

parts=(smoke dwarf registers stubs others all)
declare -A part_cases=(
    [smoke]='cfi-remember-state'
    [dwarf]='dwarf-opcodes,dwarf-expressions,dwarf-entries,dwarf-*-pointers'
    [registers]='distinct-registers,signal-any-register,dwarf-sign[ai]*,null-call,signal-[vw]*'
    [stubs]='plt*,no-cfi*,noreturn,own-start,dwarf-*-table,dwarf-debug-frame,cfi-register'
    [others]='dwarf-absolute-header,record-without-cfi,undefined-*,short-stub,own-start-*,compressed-zlib'
)

# Prints ARCH/PART for every batch, in the order in which to run them.
batches() {
    local arch part
    for arch in "${arches[@]}"; do
        for part in "${parts[@]}"; do
            [[ $part == all ]] || echo "$arch/$part"
        done
    done
    [[ ${parts[-1]} != all ]] || printf '%s/all\n' "${arches[@]}"
}

# run_batch BATCH OPTION...: as a maintainer would run it on a checkout.
run_batch() {
    local cases=${part_cases[${1#*/}]:-}
    "$build/stepwind" run --arch "${1%/*}" ${cases:+--profile O2 --case "$cases"} \
        --unwinder "$library" "--$library" "$tree" --baseline "$work/baselines" \
        --walk-timeout 0.2 --json "$work/result.json" "${@:2}" >"$work/log" 2>&1
}

# Prints FILE, LINE and how often it ran, for each line of code in the files that are mutated.
read_counters() {
    local pattern
    pattern=$(IFS='|' && echo "${files[*]}")
    (cd "$objects" && find . -name '*.gcno' -printf '%P\n' | grep -E "$counted" |
        xargs gcov --json-format --stdout 2>"$work/log") |
        jq -r --arg pattern "($pattern)\$" '.current_working_directory as $directory | .files[]
            | (.file | if test("/") then . else "\($directory)/\(.)" end
                     | sub("/\\./"; "/") | match($pattern).string) as $file
            | .lines[] | [$file, .line_number, .count] | @tsv'
}

# Writes each batch's baseline, and its counts to $work/coverage/ARCH/PART. Both are kept for as
# long as the command and the cases stay the same.
survey() {
    local batch stamp built=''
    stamp=$(find "$build/stepwind" "$build/lib" "$root/targets" -type f -print0 | sort -z |
        xargs -0 cat | sha256sum)
    if [[ $stamp != "$(cat "$work/stamp" 2>/dev/null)" ]]; then
        rm -rf "$work"/{baselines,coverage,passed}
        echo "$stamp" >"$work/stamp"
    fi
    mkdir -p "$work"/{baselines,passed}
    for batch in $(batches); do
        [[ ! -e $work/coverage/$batch ]] || continue
        if [[ $built != "${batch%/*}" ]]; then
            built=${batch%/*}
            # A build that the cache kept wouldn't match gcov's notes, which mutants have rewritten.
            { "${library}_build" "$built" && "${library}_forget" && "${library}_build" "$built"; } \
                >"$work/log" 2>&1 || die "$library doesn't build"
        fi
        find "$objects" -name '*.gcda' -delete
        run_batch "$batch" --update-baseline || die "the unchanged $library can't be judged"
        mkdir -p "$work/coverage/${batch%/*}"
        jq -r ".tools.$library" "$work/result.json" >"$work/version"
        read_counters >"$work/counters" || die "gcov failed"
        mv "$work/counters" "$work/coverage/$batch"
    done
    "${library}_forget"
}

# batches_through FILE LINE: those that run the line.
batches_through() {
    local all
    mapfile -t all < <(batches)
    (cd "$work/coverage" && awk -v file="$1" -v line="$2" \
        '$1 == file && $2 == line && $3 && !seen[FILENAME]++ { print FILENAME }' "${all[@]}")
}

# Prints the first cell of the last run that differs from its baseline, and how. An error counts only
# if the library killed its worker, as when it frees what it has corrupted.
first_change() {
    jq -er 'first(.cells[] | select(.status == "fail" or .status == "xpass" or
                                    (.status == "error" and (.reason | test("keeps dying")))))
        | "\(.arch)/\(.case)/\(.profile)\t\(.changes[0].entry // "the worker keeps dying")"' \
        "$work/result.json"
}

# try_batches NAME BATCH...: sets $verdict to `uncompiled`, `caught` with the evidence, or `survived`.
try_batches() {
    local batch built='' passed=$work/passed/${1//\//_} status
    verdict=survived
    touch "$passed"
    for batch in "${@:2}"; do
        ! grep -qxF "$batch" "$passed" || continue
        if [[ $built != "${batch%/*}" ]]; then
            built=${batch%/*}
            "${library}_build" "$built" >"$work/log" 2>&1 || {
                grep -q 'error[: ]' "$work/log" || die "$library can't be built with $1"
                verdict=uncompiled
                return
            }
        fi
        status=0
        rm -f "$work/result.json"
        [[ $batch == */none ]] || run_batch "$batch" || status=$?
        if ((status)); then
            verdict=caught$'\t'$(first_change) || die "$1 can't be judged"
            return
        fi
        echo "$batch" >>"$passed"
    done
}
