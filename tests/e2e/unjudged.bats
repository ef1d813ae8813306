#!/usr/bin/env bats
# What each command says of snapshots that aren't judged, and the CPU that a guest runs on.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables
# shellcheck disable=SC2030,SC2031 # each test may choose its own $arch

load core

custom=("$guests/custom-instruction.c" --arch riscv64 --cpu 'rv64,xtheadba=true')

@test "a lost truth names its instruction, blames nobody, and fails the check" {
    run -1 stepwind check "${custom[@]}" --unwinder libdw --json result.json --save lost.swr
    says "in scaled (custom-instruction) is unknown to stepwind's decoder"
    holds result.json '.cells[0] | .status == "error" and .mismatches == [] and .unjudged > 0
        and .unjudged_by_reason == {"unknown-instruction": .unjudged}
        and [.losses[] | [.reason, .function, .snapshots]] == [["unknown-instruction", "scaled", .unjudged]]'
    arch=riscv64
    compile program "$guests/custom-instruction.c"
    local address
    address=$(jq -r '.cells[0].losses[0].address' result.json)
    cross objdump -d --start-address="$address" --stop-address=$((address + 4)) program |
        grep -E '^ +[0-9a-f]+:\s+[0-9a-f]{6}0b\s'

    run -0 eval "$(jq -r '.cells[0].inspect' result.json)"
    says 'The truth is lost here, so nobody is blamed'
    [[ $output != *Blame:* ]]
    run -0 stepwind explain lost.swr --unwinder libdw
    says 'unknown instruction'

    run -1 stepwind report result.json --json again.json --tap result.tap --junit result.xml
    holds again.json '.cells[0].losses[0].function == "scaled"'
    grep '^not ok 1 .* error: the truth is lost' result.tap
    grep '<error .*the truth is lost' result.xml
}

@test "show marks a lost chain in every format, and judging resumes after it" {
    run -1 stepwind show "${custom[@]}" --folded
    says '[truth lost];scaled '
    says ';main;later '
    run -1 stepwind show "${custom[@]}" --json chains.json
    holds chains.json '[.snapshots[] | select(.unjudged) | [.reason, (.lost_at | startswith("0x"))]]
        | unique == [["unknown-instruction", true]]'
    run -1 stepwind show "${custom[@]}"
    says 'unjudged, lost at an unknown instruction'
}

@test "a recording without its end says that its verdicts aren't sure" {
    record lost.swr "${custom[@]}"
    head -c "$(grep -abo TAIL lost.swr | tail -n 1 | cut -d: -f1)" lost.swr >cut.swr
    refuses 2 'so no verdict is sure' check cut.swr --unwinder libdw
}

@test "a switch of context is counted by its reason, and is no failure" {
    run -0 stepwind run --arch "$arch" --profile O2 --case longjmp --unwinder libdw --json result.json
    says ' in a switch of context'
    holds result.json '.cells[0] | .unjudged > 0 and .losses == null
        and .unjudged_by_reason == {"context-switch": .unjudged}'
}

@test "--cpu chooses the CPU, and one that QEMU lacks is refused" {
    stepwind check "$guests/custom-instruction.c" --arch riscv64 --unwinder libdw 2>said || true
    grep SIGILL said
    refuses 2 "--cpu nonesuch: " check "$guests/custom-instruction.c" --arch "$arch" --cpu nonesuch
    # Without pointer authentication the case's instructions do nothing, but run all the same.
    local cpu
    for cpu in max cortex-a53; do
        stepwind show arm64/leaf/O2 --cpu "$cpu" --json "$cpu.json"
        stepwind export arm64/leaf/O2 --cpu "$cpu" --snapshot 0 --core "$cpu.core"
    done
    readelf --notes max.core | grep NT_ARM_PAC_MASK
    [[ $(readelf --notes cortex-a53.core) != *NT_ARM_PAC_MASK* ]]
}

@test "a program that is built for Zcmp gets a CPU with it, and its pops are returns" {
    arch=riscv64
    compile program "$root/targets/push-pop.c" -march=rv64imafd_zca_zcmp_zcmt "${tiny_flags[@]}" \
        -include no-libc.h
    local capture
    for capture in plugin gdb; do
        stepwind show program --capture "$capture" --folded | cut -d' ' -f1 | diff - <(
            printf '_start;main%s\n' '' ';described' ';described;give_zero' \
                ';described;give_zero;twice' ';described;twice' ';described;undescribed' \
                ';described;undescribed;twice'
        )
    done
}
