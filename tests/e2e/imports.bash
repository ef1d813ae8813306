# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # the tests and core.bash share these variables
# What the tests of perf.data and of core files share.

load core

# for_each_kernel COMMAND...: runs it with each $arch that has real files, which are in $kernel.
for_each_kernel() {
    local arch kernel
    for arch in arm64 riscv64 ppc64le; do
        echo "on $arch:"
        kernel=$root/fixtures/kernel/$arch
        "$@"
    done
}

# folded ARGUMENT...: the stacks that `show` counts, with every architecture's names for the vDSO's
# functions made the same.
folded() {
    stepwind show --folded "$@" |
        sed -E 's/__[a-z]+_(rt_sigreturn|sigtramp_rt64)/SIGRETURN/; s/__[a-z_]+_clock_gettime/CLOCK/g'
}

# frames ARGUMENT...: only the addresses and functions that `show` prints, with a line between chains.
frames() { stepwind show "$@" | awk '/^\t/ { print $1, $2 } !NF'; }
