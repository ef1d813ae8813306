#!/usr/bin/env bats
# A slice of `make mutants`.
# shellcheck disable=SC2154 # core.bash sets the variables

load core

# plant LIBRARY ARCH OPTION...
plant() {
    run -0 "$root/tests/mutants/mutants.sh" "$build" "$1" --arch "${@:2}" \
        --part smoke,dwarf,registers
}

# caught NAME PATTERN: the first entry that changed matches the pattern.
caught() { grep -P ":$1\tcaught\t.*$2" <<<"$output"; }

@test "each named fault in libdw is caught, as what it is" {
    plant libdw riscv64 --faults "$root/tests/mutants/named.tsv"
    caught register-never-restored wrong-register
    caught float-slots-off-by-8 wrong-float
    caught error-at-the-end error-at-end
    caught wrong-activation wrong-mark
    caught def_cfa_offset_sf-off-by-one cfa_def_cfa_offset_sf
    caught wrong-and op_and
}

# On riscv64 and arm64 its floating-point registers are wrong already.
@test "each named fault in libunwind is caught, as what it is" {
    plant libunwind ppc64 --faults "$root/tests/mutants/named.tsv"
    caught register-never-restored wrong-register
    caught float-slots-off-by-8 wrong-float
    caught error-at-the-end error-at-end
    caught def_cfa_offset_sf-off-by-one cfa_def_cfa_offset_sf
    caught wrong-and op_and
}

@test "a drawn sample has as many mutants as were asked for, and each is caught or has a reason" {
    local name verdict mutants=$root/tests/mutants
    plant libdw riscv64 --count 5
    [[ $(grep -cv uncompiled <<<"$output") == 5 && $output == *caught* ]]
    while read -r name verdict _; do
        [[ $verdict != survived ]] || grep -F "$name" "$mutants/survivors.tsv"
    done <<<"$output"
}
