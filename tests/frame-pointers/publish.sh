#!/usr/bin/env bash
# Puts the figures of one architecture, from standard input, in place of its earlier ones in
# DIRECTORY/frame-pointers.jsonl, and writes DIRECTORY/frame-pointers.md from them all.
#
#   tests/frame-pointers/publish.sh DIRECTORY ARCH...
#
# The ARCHs are all that the page names, measured or not. With no input it only writes the page anew.
set -euo pipefail
stem=$1/frame-pointers
new=$(cat)
mkdir -p -- "$1"
trap 'rm -f -- "$stem".{jsonl,md}.new' EXIT
{ [[ ! -e $stem.jsonl ]] || cat -- "$stem.jsonl"; } |
    jq -cs --slurpfile new <(echo "$new") 'map(select(.arch != $new[0].arch)) + $new | sort_by(.arch)[]' \
        >"$stem.jsonl.new"
jq -rs -f "$(dirname "$0")/report.jq" --arg arches "${*:2}" <"$stem.jsonl.new" >"$stem.md.new"
mv -- "$stem.jsonl.new" "$stem.jsonl"
mv -- "$stem.md.new" "$stem.md"
