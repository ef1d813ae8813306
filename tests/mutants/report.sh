#!/usr/bin/env bash
# Prints the report on a finished run of mutants.sh for both libraries, as Markdown.
# The status is 1 if a survivor has no reason in survivors.tsv.
#
#   tests/mutants/report.sh BUILD/mutation
set -euo pipefail
export LC_ALL=C
here=$(dirname "$0")

# Prints LIBRARY, NAME, OLD TEXT, NEW TEXT, VERDICT, CLASS and what to say of it.
classified() {
    local library name old new verdict cell entry reason
    for library in libdw libunwind; do
        while IFS=$'\t' read -r name old new verdict cell entry; do
            case $verdict in
            uncompiled) reason=$'uncompiled\t-' ;;
            caught) reason=$'caught\t'"\`$cell\`: \`$entry\`" ;;
            *) reason=$(awk -f "$here/reason.awk" -v name="$name" \
                -v reached="$([[ $verdict == unreached ]] || echo 1)" "$here/survivors.tsv") ;;
            esac
            printf '%s\t' "$library" "$name" "$old" "$new" "$verdict"
            printf '%s\n' "${reason:-$'missed\t'}"
        done < <(sort -V "$1/$library/verdicts")
    done
}

# Prints LIBRARY, FILE, and its numbers of lines of code that ran and in all.
coverage() {
    local library
    for library in libdw libunwind; do
        awk -v library="$library" '{ ran[$1 "\t" $2] += $3 } END {
            for (line in ran) { split(line, at, "\t"); all[at[1]]++; some[at[1]] += ran[line] > 0 }
            for (file in all) print library "\t" file "\t" some[file] "\t" all[file]
        }' "$1/$library"/coverage/*/* | sort
    done
}

awk -f "$here/report.awk" -v seed="$(<"$1/libdw/seed")" \
    -v faults="$(cat "$1"/lib{dw,unwind}/faults | wc -l)" \
    -v libdw="$(<"$1/libdw/version")" -v libunwind="$(<"$1/libunwind/version")" \
    part=coverage <(coverage "$1") part=mutants <(classified "$1")
