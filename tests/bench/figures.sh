#!/usr/bin/env bash
# Measures the unwinders, and writes the figures into Markdown files. `make bench-docs` calls it.
#
#   [BENCH=FILE.json] [FRAMEHOP=FILE.json] tests/bench/figures.sh BUILD_DIRECTORY FILE.md..
#
# What isn't given is measured, and kept in BUILD_DIRECTORY. Each block of figures.jq replaces the
# lines between <!-- figures: NAME --> and <!-- end -->, and is printed too.
set -euo pipefail
here=$(dirname -- "$0")
build=$1
shift

if [[ -z ${BENCH:-} ]]; then
    BENCH=$build/bench-docs.json
    "$build/stepwind" bench --arch all --rounds 3 --unwinder libdw,libunwind,fp,cached \
        --json "$BENCH" >/dev/null
fi
if [[ -z ${FRAMEHOP:-} ]]; then
    FRAMEHOP=$build/bench-framehop.json
    adapter=$("$here/../../ci/setup.sh" framehop | sed -n 's/^adapter=//p')
    "$build/stepwind" bench --arch arm64 --rounds 11 --where-exact --unwinder cached \
        --unwinder "$adapter" --json "$FRAMEHOP" >/dev/null
fi

blocks=$(jq -r --slurpfile framehop "$FRAMEHOP" -f "$here/figures.jq" "$BENCH")
for file; do
    awk 'NR == FNR { if (/^@/) name = substr($0, 2); else block[name] = block[name] $0 "\n"; next }
        /^<!-- end -->/ { inside = 0 }
        !inside
        /^<!-- figures: / && $3 in block { printf "\n%s\n", block[$3]; inside = 1 }' \
        - "$file" <<<"$blocks" >"$file.new"
    mv -- "$file.new" "$file"
done
awk '{ sub(/^@/, "\n# ") } 1' <<<"$blocks"
