#!/usr/bin/env bats
# The truth, against chains that follow from the guests' source alone. Each guest lists in its first
# comment every chain that it can have, and no unwinder takes part.
# shellcheck disable=SC2016,SC2154 # awk has the $1s, and core.bash sets the variables
# shellcheck disable=SC2030,SC2031 # helpers run inside the test that calls them

load core

expected_chains() { sed -n 's/^ \* > //p' "$1" | sort; }

# Turns folded stacks into the form of the guests' comments. Frames that the source doesn't name are
# libc's: they become one `*` between two that it does, and are dropped at either end.
own_chains() {
    awk -v names="$(expected_chains "$1" | tr ';\n' '  ')" '
        BEGIN { split(names, list, " "); for (i in list) own[list[i]] }
        {
            chain = gap = ""
            sub(/ [0-9]+$/, "")
            count = split($0, frames, ";")
            for (i = 1; i <= count; i++) {
                name = frames[i] ~ /^__(vdso|kernel)_.*sig/ ? "<signal>" : frames[i]
                if (name in own) {
                    chain = chain (chain ? ";" gap : "") name
                    gap = ""
                } else {
                    gap = "*;"
                }
            }
            if (chain) print chain
        }' | sort -u
}

# chains_match SOURCE ARGUMENT...: the guest ends well, and has had its chains and no other.
chains_match() {
    stepwind show --arch "$arch" --folded "${@:2}" >folded 2>complaints
    # csky's QEMU names an illegal instruction, and an exec of a host program gets a line.
    sed '/^qemu-csky: privileged instruction/d; /guest ran the host/d' complaints | diff /dev/null -
    diff <(expected_chains "$1") <(own_chains "$1" <folded)
}

addresses() {
    stepwind show "$1" --every "${stride:-1}" | awk '/^\t/ { print $1; next } { print $3, $4, $5 }'
}

# The shadow stack consults symbols in unclear cases, but must not need them.
prove() {
    compile guest "$guests/$1" "${@:2}"
    chains_match "$guests/$1" guest
    mkdir -p stripped
    cross objcopy --strip-all --keep-symbol main guest stripped/guest
    [[ $1 == threads.c || $1 == coroutines.c || $1 == shared-stack.c ||
        $1 == processes.c ]] ||
        diff <(addresses guest) <(cd stripped && addresses guest) | head -n 20 | diff /dev/null -
}

@test "recursion, tail calls, callbacks, computed jumps and calls that only read the pc" {
    for_each_arch prove calls.c
}

@test "signals: nested, two at once, on an alternate stack, from a fault and left by siglongjmp" {
    for_each_arch prove signals.c
}

@test "longjmp, out of a callee and out of recursion" {
    for_each_arch prove jumps.c
}

prove_exceptions() { [[ $arch == csky ]] || stride=17 prove exceptions.cc -lstdc++; }

@test "C++ exceptions, on the targets that have a C++ compiler" {
    for_each_arch prove_exceptions
}

prove_recursive_catch() {
    [[ $arch != csky ]] || return 0
    compile guest "$guests/recursive-catch.cc" -fno-reorder-blocks-and-partition -lstdc++
    chains_match "$guests/recursive-catch.cc" guest
}

@test "an exception that lands at the innermost return address, in an outer frame" {
    for_each_arch prove_recursive_catch
}

prove_redirections() {
    # There a function's first entry needs its own address in r12, which the handler doesn't give.
    [[ $arch == ppc64le ]] || chains_match "$guests/redirections.c" "$guests/redirections.c" \
        --cflags "-I $root/targets/include"
}

@test "a handler that returns from a leaf or resumes elsewhere, and a branch to a fresh stack" {
    for_each_arch prove_redirections
}

@test "threads" {
    for_each_arch prove threads.c
}

@test "coroutines that migrate, or whose stack is a local array" {
    for_each_arch prove coroutines.c
}

prove_resumed() {
    stepwind show "$arch/swapcontext/O2" --folded >stacks
    grep -q 'main;next;swapcontext ' stacks
    run -1 grep '^swapcontext' stacks
}

@test "swapcontext has its callers to its last instruction, even where it resumes inside itself" {
    for_each_arch prove_resumed
}

@test "coroutines that are switched by longjmp" {
    for_each_arch prove setjmp-coroutines.c
}

@test "a call on another stack" {
    for_each_arch prove other-stack.c
}

# prove_case NAME: a case has the chains that it lists, with and without symbols, and none is lost.
prove_case() {
    guests=$root/targets prove "$1.c"
    run -1 grep lost <(stepwind show guest)
}

@test "a call to a label in the same symbol is a frame only if it returns" {
    for_each_arch prove_case local-call
}

@test "a call whose callee throws the return address away is no frame" {
    for_each_arch prove_case side-exit
}

@test "outlined code that pops its caller's frame" {
    for_each_arch prove_case outlined-epilogue
}

@test "a stack that is moved while live" {
    for_each_arch prove_case moved-stack
}

@test "a scheduler that is called on its own stack, and resumes a task on a moved one" {
    for_each_arch prove_case scheduler-stack
}

@test "a helper that makes its caller's frame" {
    for_each_arch prove saves.c
}

@test "coroutines that share one stack by copying" {
    for_each_arch prove_case shared-stack
}

@test "a call that a signal handler injects" {
    for_each_arch prove_case injected-call
}

@test "a return address that a tracer replaces" {
    for_each_arch prove_case return-hook
}

prove_late_loss() {
    compile guest "$guests/wrong-return.c"
    for stride in 1 7; do
        run -1 --separate-stderr stepwind show guest --every "$stride" --folded
        # All of the first call of spins is lost, and all of the second is judged.
        [[ $output != *main\;repeats\;strays* ]]
        lost=$(awk '/^\[truth lost\]/ { sum += $NF } END { print sum }' <<<"$output")
        judged=$(awk '/;main;spins / { print $NF }' <<<"$output")
        ((judged * stride > 60000 && lost >= judged && lost < judged + 50))
    done
}

@test "a failed return loses the truth back to its call, over many batches and with a stride" {
    for_each_arch prove_late_loss
}

prove_library() {
    compile libplugin.so "$guests/library.c" -shared -fPIC -DLIBRARY
    chains_match "$guests/library.c" "$guests/library.c"
}

@test "dlopen and dlclose" {
    for_each_arch prove_library
}

prove_processes() {
    prove processes.c
    run -0 stepwind show guest --folded --follow-child
    says ';main;forks;in_child '
    [[ $output != *in_parent* && $output != *replaces* ]]
}

@test "fork follows one side, and only an exec that succeeds ends the recording" {
    for_each_arch prove_processes
}

prove_other_builds() {
    chains_match "$guests/jumps.c" "$guests/jumps.c" --cflags '-O0 -fno-pie -no-pie'
    chains_match "$guests/signals.c" "$guests/signals.c" --cflags '-Os -fno-pie -no-pie -static'
}

@test "the chains are the same at -O0, at a fixed address and in a static program" {
    for_each_arch prove_other_builds
}

prove_lazy_binding() {
    chains_match "$guests/calls.c" "$guests/calls.c" --cflags -Wl,-z,lazy
    # Neither the stub nor the resolver is left beneath the function.
    [[ $(grep -c ';lfind [0-9]*$' folded) == 1 ]]
    grep ';main;searches;lfind [0-9]*$' folded
    grep ';main;searches;lfind;compare;leaf ' folded
    (($(awk '/;searches;/ && !/;lfind[; ]/ { sum += $2 } END { print sum }' folded) > 200))
}

@test "a PLT stub and the lazy resolver leave no frame" {
    for_each_arch prove_lazy_binding
}

@test "a helper that is called through t0 is a frame until it returns" {
    [[ ${arches[*]} == *riscv64* ]] || skip "only riscv64 has a second link register"
    arch=riscv64
    chains_match "$guests/calls.c" "$guests/calls.c" --cflags '-Os -msave-restore'
    grep ';main;indirect;__riscv_save_[0-9]* ' folded
    grep ';main;__riscv_restore_[0-9]* ' folded
    run -1 grep '__riscv_[a-z]*_[0-9]*;' folded
}

prove_addresses() {
    stepwind show "$guests/addresses.c" --arch "$arch" --at innermost >listing 2>printed
    [[ $(wc -l <printed) == 3 ]]
    # The three callers of every snapshot.
    awk '!/^\t/ { level = 0 } /^\t/ && ++level >= 2 && level <= 4 { print level, $1 }' listing |
        sort -u | cut -d ' ' -f 2 | diff printed -
}

@test "return addresses are those that the guest itself sees" {
    for_each_arch prove_addresses
}

prove_every_instruction() {
    compile guest "$guests/tiny.c" "${tiny_flags[@]}"
    env -i "$(fact "qemu:$arch" program)" -one-insn-per-tb -d exec,nochain -D log ./guest
    sed -n 's|^Trace.*\[[0-9a-f]*/0*\([0-9a-f]*\)/.*|\1|p' log >executed
    (($(wc -l <executed) > 20))
    stepwind show guest | awk '/snapshot/ { getline; print $1 }' | diff executed -
}

@test "there is one snapshot for each instruction in QEMU's own log" {
    for_each_arch prove_every_instruction
}

prove_stripped() {
    compile guest "$guests/addresses.c" -s -fno-pie -no-pie -static
    stepwind show guest >listing 2>printed
    [[ $(wc -l <printed) == 3 ]]
    # With no main, the window opens at the entry point, where nothing has been called.
    [[ $(awk '/snapshot 1:/ { exit } /^\t/ { frames++ } END { print frames }' listing) == 1 ]]
    awk '/^\t/ { printf "%s ", $1; next } { print "" }' listing | grep -q " $(xargs <printed) "
}

@test "a program with no symbol at all is followed from its entry point" {
    for_each_arch prove_stripped
}

prove_repeatable() {
    compile guest "$guests/signals.c"
    stepwind show guest >first
    # Neither the environment, the limits nor the place of the program may reach the guest.
    mkdir -p 'a longer directory'
    cp guest 'a longer directory'
    (cd 'a longer directory' && ulimit -s 4096 && PADDING=$(printf '%999s' '') stepwind show guest) |
        cmp first -
}

@test "snapshots have the same numbers and addresses on every run" {
    for_each_arch prove_repeatable
}

@test "a case's threads don't format their ids, whose length the host chooses" {
    stepwind show "$arch/threads/static" --folded >stacks
    grep -q 'start_thread;.*snprintf' stacks
    run -1 grep itoa stacks
}

@test "a guest sees the same limit on its stack, whatever the host's is" {
    cat >limit.c <<'END'
#include <stdio.h>
#include <sys/resource.h>
int main(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    printf("limit %lu\n", (unsigned long)limit.rlim_cur);
}
END
    ulimit -S -s 4096
    run -0 stepwind show limit.c --arch "$arch" --folded
    says 'limit 8388608'
}

@test "a pop that returns to itself, in a recursive function, drops a frame each time" {
    arch=csky
    compile guest "$guests/calls.c"
    cross objdump -d --disassemble=countdown guest | grep -A 1 jsr | grep -q pop
    stepwind show guest --at countdown --json - | jq -r '.snapshots[] | "\(.frames[0].pc) \(.frames | length)"' >depths
    # On the way out, one pc comes again and again, and never twice at one depth.
    (($(cut -d ' ' -f 1 depths | uniq -d | wc -l) == 1))
    [[ -z $(uniq -d depths) ]]
}
