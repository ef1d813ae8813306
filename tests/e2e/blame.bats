#!/usr/bin/env bats
# Blame and cause, where the first answer that comes to hand is the wrong one.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables
# shellcheck disable=SC2030,SC2031 # helpers run inside the test that calls them

load core

# causes UNWINDER INPUT ARGUMENT...: "FUNCTION BLAME CAUSE" for each sort of mismatch, in ./found.
causes() {
    run -1 stepwind check --arch "$arch" --json result.json --unwinder "$@"
    jq -r '.cells[0].mismatches[] | select(.cause != "plt-stub") | "\(.function) \(.blame) \(.cause)"' \
        result.json | sort -u >found
}

# explains UNWINDER CAUSE INPUT: leaves the text on one line, in $output.
explains() {
    run -0 stepwind explain --unwinder "$1" --cause "$2" "${@:3}"
    output=$(tr -s ' \n' ' ' <<<"$output")
}

@test "a signing state that comes late is the tables' fault, in whichever way it is stated" {
    arch=arm64
    compile guest "$guests/odd-cfi.c"
    causes libdw guest --save guest.swr
    grep -x 'negated_late tables wrong-signing-state' found
    grep -x 'stated_late tables wrong-signing-state' found
    run ! grep -q 'wrong-step\|no-tables' found
    explains libdw wrong-signing-state guest.swr
    says 'signing state not signed'
    says 'it has a signature WRONG'

    [[ $(grep with_pc found) == 'with_pc unwinder rare-cfi-opcode' ]]
    explains libdw rare-cfi-opcode guest.swr
    says 'by way of DW_CFA_AARCH64_negate_ra_state_with_pc'
    says 'signing state signed'
}

prove_unreadable() {
    compile guest "$guests/odd-cfi.c" -DUNREADABLE
    causes libdw guest --save guest.swr
    diff found - <<'CAUSES'
bad_expression tables malformed-cfi
unknown_opcode unknown unknown-cfi-opcode
unremembered tables malformed-cfi
CAUSES
    explains libdw unknown-cfi-opcode guest.swr
    says 'its FDE in guest has the unknown opcode 0x3e'
}

@test "an FDE that can't be read is not a missing one" {
    for_each_arch prove_unreadable
}

@test "an expression for a register that no caller needs is the cause, and is shown" {
    arch=arm64
    "$(fact clang:arm64 bin)/cc" -O2 -fsanitize=shadow-call-stack -ffixed-x18 \
        -I "$root/targets/include" "$guests/shadow-call-stack.c" -o guest
    causes libunwind guest --save guest.swr
    [[ $(grep unwinder found) == 'outer unwinder cfi-expression' ]]
    explains libunwind cfi-expression guest.swr
    says 'x18 equal to x18 - 8'
}

@test "a program's own trampoline is not the vDSO's, nor is the function before it at fault" {
    local flag
    arch=arm64
    for flag in -DALONE -DPRECEDED; do
        compile guest "$guests/own-restorer.c" "$flag"
        causes libdw guest --save guest.swr
        [[ $(<found) == 'restorer no-tables restorer-without-cfi' ]]
    done
    explains libdw restorer-without-cfi guest.swr
    says 'At fault: the program or libc that has the stub'
}

@test "explain shows the later row that a lost register spoils" {
    record guest.swr "$guests/wrong-cfi.c"
    explains libdw wrong-register-rule guest.swr
    says 'It shows at frame 1, whose row has the CFA '
}

# plant_in RECORDING FUNCTION: planted.so will have its fault at each instruction of the function.
plant_in() {
    PLANTED_AT=" $(stepwind show "$1" --at "$2" --unwinder cached |
        awk '/snapshot/ { getline; printf "%s ", $1 }')"
    export PLANTED_AT PLANTED_BASE=$build/lib/unwinder-libdw.so
}

prove_zero_frame_pointer() {
    # A back chain has no frame pointer to stop at.
    [[ $arch != ppc64* ]] || return 0
    compile guest "$guests/tiny.c" "${tiny_flags[@]}" -fomit-frame-pointer
    record guest.swr guest
    plant_in guest.swr sized
    PLANTED_FAULT=zero-fp causes "$unwinders/planted.so" guest.swr
    [[ $(<found) == 'sized unwinder zero-frame-pointer' ]]
    PLANTED_FAULT=zero-fp explains "$unwinders/planted.so" zero-frame-pointer guest.swr
    says 'Cause: zero-frame-pointer'
    PLANTED_FAULT=stop causes "$unwinders/planted.so" guest.swr
    [[ $(<found) == 'sized unwinder wrong-step' ]]
    PLANTED_FAULT=stop explains "$unwinders/planted.so" wrong-step guest.swr
    says 'Cause: wrong-step'
}

@test "a walk that stops where the frame pointer is 0 gets that cause only if another value cures it" {
    for_each_arch prove_zero_frame_pointer
}

# linger STATUS DEPTH: half a second of processor time goes into each walk, and 0.2 is allowed.
linger() {
    compile guest "$guests/deep-chain.c" "-DDEPTH=$2"
    record guest.swr guest --from deepest --max-instructions 1
    PLANTED_AT=" $(stepwind show guest.swr --unwinder fp | awk '/snapshot/ { getline; print $1 }') "
    PLANTED_AT=$PLANTED_AT PLANTED_BASE=$build/lib/unwinder-libdw.so PLANTED_FAULT=linger \
        run "-$1" stepwind check guest.swr --unwinder "$unwinders/planted.so" --walk-timeout 0.2
}

@test "the time for a walk grows with the depth of the true chain" {
    linger 1 10
    says 'cause: hang'
    linger 0 600000
    says '100% exact'
}

@test "a walk of frame records that goes wrong where every record is in place is its own fault" {
    arch=arm64
    sed 's/? 0 : 16/? 8 : 16/' "$root/examples/unwinder/records.c" >broken.c
    cc -shared -fPIC -I "$build/include" broken.c -o broken.so
    run -1 stepwind run --arch arm64 --case recursion --profile fp -u ./broken.so --json result.json
    holds result.json '[.cells[0].mismatches[] | select(.blame == "unwinder").cause] | unique
        == ["wrong-record-step"]'
}
