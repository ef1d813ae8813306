# shellcheck shell=bash
# shellcheck disable=SC2154 # core.bash sets the variables
# What the tests of `export --test` and of `debug` share.

# Records ./guest.swr, and has planted.so go wrong in its function `leaf`, which main calls.
record_for_planting() {
    printf '%s\n' '__attribute__((noipa)) int leaf(int n) { return n + 1; }' \
        'int main(void) { return leaf(1) != 2; }' >guest.c
    record guest.swr guest.c
    PLANTED_AT=" $(stepwind show guest.swr --at leaf | awk '/snapshot/ { getline; printf "%s ", $1 }')"
    export PLANTED_AT PLANTED_BASE=$build/lib/unwinder-libdw.so
}

# Gives DW_CFA_register the value that the register had before the row was applied.
mend_libunwind() {
    sed -i 's/new_loc\[i\] = new_loc\[rs/new_loc[i] = c->loc[rs/' "$1/src/dwarf/Gparser.c"
    grep -qF 'new_loc[i] = c->loc[rs' "$1/src/dwarf/Gparser.c"
}
