#!/usr/bin/env bats
# stepwind debug: gdb stops in the library, at the step that goes wrong, with its source.
# shellcheck disable=SC2154,SC2030,SC2031 # core.bash sets the variables; each test has its own
# shellcheck disable=SC2016 # gdb expands these

load core
load reproducers

# debug 'GDB_COMMAND;..' ARGUMENT...
debug() {
    local commands
    IFS=';' read -ra commands <<<"$1"
    printf '%s\n' "${commands[@]}" >commands
    run -0 stepwind debug "${@:2}" --gdb "'$(fact core-readers bin)/gdb-multiarch' -nx -batch -x commands"
}

# The address of the frame that the last `debug` stopped at, as the test printed it.
last_pc() { sed -n 's/^#[0-9]\+ \+\(0x[0-9a-f]*\) [^ ]* ([^ ]*)$/\1/p' <<<"$output" | tail -n 1; }

@test "it stops in libdw at the culprit's frame, with variables, and again after run" {
    debug 'printf "pc=%#lx\n", state->pc;list;run;printf "again=%#lx\n", state->pc' \
        arm64/scalable-vector/sve-128 -u libdw --cause vector-length
    says 'goes wrong at frame 1, spill+'
    says "pc=$(last_pc)"
    says "again=$(last_pc)"
    says 'if (state->unwound)'
}

@test "it stops in the user's libunwind, built with their flags, and follows an edit" {
    local options=(arm64/cfi-register/O2 -u libunwind --libunwind 'my tree')
    cp -R "$(fact libunwind:arm64 tree)" 'my tree'
    export STEPWIND_LIBUNWIND_CFLAGS='-O0 -DMINE=41'
    debug 'printf "pc=%#lx\n", ((struct cursor *)cursor)->dwarf.ip;print MINE + 1' "${options[@]}"
    says "_Uaarch64_step (cursor="
    says "$PWD/my tree/src/aarch64/Gstep.c:"
    says "pc=$(last_pc)"
    says '$1 = 42'
    [[ $output =~ snapshot\ ([0-9]+)\ goes\ wrong ]]
    mend_libunwind 'my tree'
    debug 'continue' "${options[@]}" --snapshot "${BASH_REMATCH[1]}"
    [[ $output == *$'\n#1 '*' main+0x'* && $output != *register-rule* ]]
}

@test "it stops in an unwinder of one's own, and at its crash or hang" {
    record_for_planting
    PLANTED_FAULT=change debug 'frame' guest.swr -u "$unwinders/planted.so"
    says 'tests/unwinders/planted.c:'
    PLANTED_FAULT=crash debug 'continue' guest.swr -u "$unwinders/planted.so"
    says 'received signal SIGSEGV'
    PLANTED_FAULT='read' debug 'continue' guest.swr -u "$unwinders/planted.so" --walk-timeout 1
    says 'received signal SIGVTALRM'
}

@test "a sample with no truth stops at its first step, or where the unwinder is made if it has none" {
    local profile=$root/fixtures/kernel/arm64/dwarf.data
    debug 'continue' "$profile" -u libdw --snapshot 20
    says __libdwfl_frame_unwind
    says "The true chain isn't known."
    debug 'frame' "$profile" -u libdw --snapshot 0
    says '#0  create ('
}

@test "Ctrl-C is left to gdb, and a gdb that fails is named" {
    local options=(debug "$root/fixtures/replay/arm64/leaf.swr" -u libdw --snapshot 0)
    printf '#!/bin/sh\nkill -INT $PPID && sleep 1 && echo still here\n' >interrupting
    chmod +x interrupting
    run -0 stepwind "${options[@]}" --gdb ./interrupting
    says 'still here'
    refuses 3 'gdb exited with status 1' "${options[@]}" --gdb false
    refuses 3 "can't run ./absent" "${options[@]}" --gdb ./absent
    [[ -z $(ls temporary) ]]
}

# With the flags that the other tests' libunwind has, so that nothing is built for this.
@test "it stops where perf begins the sample, in perf's source" {
    local source
    source=$(fact perf:riscv64 source)
    [[ -n $source ]] || skip "$(fact perf:riscv64 skip)"
    export STEPWIND_LIBUNWIND_CFLAGS='-O2 -g'
    debug 'frame;tbreak _Uriscv_step;continue' riscv64/qsort/O2 -u perf-libunwind --snapshot 200
    [[ $output == *'libunwind__get_entries (cb='*") at $source/tools/perf/util/"* ]]
    says "$(fact libunwind:riscv64 tree)/src/riscv/Gstep.c:"
}

@test "it stops in an in-process library, under QEMU, at the culprit's frame" {
    export STEPWIND_LIBUNWIND_CFLAGS='-O2 -g'
    stepwind export arm64/noreturn/O2 -u libunwind-local --cause stale-cache --test same
    local level
    level=$(sed -n 's/^const size_t culprit = \(.*\);/\1/p' same/snapshot.c)
    ((level > 0))
    debug 'printf "pc=%#lx\n", ((struct cursor *)cursor)->dwarf.ip;frame' \
        arm64/noreturn/O2 -u libunwind-local --cause stale-cache
    says "$(fact libunwind-local:arm64 tree)/src/aarch64/Gstep.c:"
    says "pc=$(grep -o '^    {0x[0-9a-f]*, "' same/snapshot.c | sed -n "$((level + 1))s/.*{\(.*\),.*/\1/p")"
    debug 'frame' riscv64/qsort/O2 -u libgcc --snapshot 200
    [[ $output == *'#0 '*uw_update_context* ]]
    debug 'frame' riscv64/qsort/O2 -u llvm-libunwind --snapshot 200
    [[ $output == *'#0 '*__unw_step* ]]
}
