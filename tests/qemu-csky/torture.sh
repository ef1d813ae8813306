#!/usr/bin/env bash
# Runs GCC's gcc.c-torture/execute under qemu-csky at -O0, -O2 and -Os. Each test checks itself.
#
#   ci/csky-torture.sh all|slice|TEST.c...
#
# The slice is every 25th test by name. A test that doesn't build for csky is skipped.
set -euo pipefail
# shellcheck source=tests/qemu-csky/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

# Prints the options that a test asks for on every target.
options_of() {
    sed -nE 's/.*\{ *dg-(additional-)?options +(\{ *)?"([^"]*)" *(\} *)?\}.*/\3/p' "$1"
}

# judge TEST LEVEL
judge() {
    local options
    read -r -d '' -a options < <(options_of "$tests/$1")
    if ! "$cc" -w -static "$2" "${options[@]}" "$tests/$1" -o test -lm 2>errors; then
        echo "skip $1 $2 doesn't build: $(grep -m 1 -oE '(error|Error|undefined).*' errors)"
    elif limited 60 "$qemu" ./test >output 2>&1; then
        echo "pass $1 $2"
    else
        echo "FAIL $1 $2 ends with status $?; repeat it with: ci/csky-torture.sh $1"
    fi
}

list_tests() { find "$tests" -maxdepth 1 -name '*.c' -printf '%f\n' | sort; }

synopsis='all|slice|TEST.c...'
[[ $* == all || $* == slice || $* == *.c ]] || usage "$synopsis"
tests=$(fact torture tests)
case $* in
all) mapfile -t names < <(list_tests) ;;
slice) mapfile -t names < <(list_tests | awk 'NR % 25 == 1') ;;
*) names=("$@") ;;
esac
for name in "${names[@]}"; do
    [[ -f $tests/$name ]] || usage "$synopsis ($tests has no $name)"
done
find_csky_tools
export tests
export -f options_of

levels=(-O0 -O2 -Os)
runs=$((${#names[@]} * ${#levels[@]}))
for level in "${levels[@]}"; do
    printf "%s $level\n" "${names[@]}"
done | judge_all "$((runs - runs / 50))"
