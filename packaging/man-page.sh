#!/usr/bin/env bash
# Prints the man page: stepwind.1.in, with the commands as the program's own --help gives them.
#
#   packaging/man-page.sh PROGRAM
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C.UTF-8
program=$1

# GLib's help has a usage line, a summary, groups of options, and then our examples.
describe_command() {
    echo ".SS $1"
    "$program" "$1" --help | sed 's/\\/\\e/g; s/…/.../g; '"s/'/\\\\(aq/g" | awk '
        function literal(text) { gsub(/-/, "\\-", text); return text }
        function prose(text) { gsub(/--/, "\\-\\-", text); return "\\&" text }
        /^Usage:/ { part = "usage"; next }
        /^Help Options:/ { part = "skipped"; next }
        /^[A-Za-z ]+ Options:/ { part = "options"; next }
        /^Examples:/ { part = "examples"; print ".PP\nExamples:\n.PP\n.RS 2\n.EX"; next }
        { sub(/^ +/, "") }
        !NF { next }
        part == "usage" { print "\\fB" literal($0) "\\fR\n.PP"; part = "summary"; next }
        part == "summary" { print prose($0) }
        part == "examples" { print "\\&" literal($0) }
        part == "options" {
            split($0, columns, /  +/)
            print ".TP\n\\fB" literal(columns[1]) "\\fR\n" prose(columns[2])
        }
        END { if (part == "examples") print ".EE\n.RE" }'
}

commands=$("$program" --help | sed -n '/^Examples:/q; s/^  \([a-z]\+\) .*/\1/p')
version=$("$program" --version)
while IFS= read -r line; do
    if [[ $line == @COMMANDS@ ]]; then
        for command in $commands; do
            describe_command "$command"
        done
    else
        printf '%s\n' "${line//@VERSION@/$version}"
    fi
done <"$(dirname "$0")/stepwind.1.in"
