#!/usr/bin/env bats
# The `kernel` profile, which is replayed from recordings of Linux.
# shellcheck disable=SC2154 # core.bash sets the variables

load core

@test "the profile is as its baselines say, and needs no compiler and no emulator" {
    run -0 stepwind run --profile kernel --cc false --json run.json
    says 'kernel (replayed)'
    holds run.json '[.cells[] | select(.status != "skip")] |
        all(.source == "replay" and .snapshots > 0 and .guest.status == 0) and
        (map(.arch) | unique) == ["arm64", "ppc64le", "riscv64"] and
        (map(.case) | unique | length) == 16'
    holds run.json '.tools | has("linux") and (has("qemu") | not)'
}

@test "--case takes it beside the live profiles, and shards divide it" {
    stepwind run --arch riscv64 --case signal-leaf --unwinder libdw --json run.json
    holds run.json '[.cells[] | [.profile, .source]] ==
        [["O0", "live"], ["O2", "live"], ["fp", "live"], ["kernel", "replay"]]'
    for shard in 1 2; do
        stepwind run -a arm64 -p kernel -c 'fault*' -u fp --shard "$shard/2" --json "$shard.json"
    done
    [[ $(jq -r '.cells[].case' 1.json 2.json | sort | xargs) == 'fault fault-at-entry fault-skip' ]]
}

@test "an unexpected cell names commands that work" {
    mkdir -p wrong/ppc64le
    grep -v '^signal ' "$root/results/baselines/ppc64le/kernel.txt" >wrong/ppc64le/kernel.txt
    run -1 stepwind run -a ppc64le -p kernel -c signal -u libdw --baseline wrong --json run.json
    run -1 bash -c "$(jq -r '.cells[0].reproduce' run.json)"
    says 'signal'
    run bash -c "$(jq -r '.cells[0].inspect' run.json)"
    says '__kernel_sigtramp_rt64'
}

@test "its cells can be shown and exported by name, with Linux's trampoline in the truth" {
    run -0 stepwind show riscv64/signal/kernel --folded
    says 'main;interrupted;raise;__vdso_rt_sigreturn;handler;add'
    stepwind export arm64/signal/kernel --snapshot 0 --save one.swr
    [[ -s one.swr ]]
    refuses 2 'is skipped' show loongarch64/signal/kernel
    refuses 2 'has run already, so --cpu' show arm64/signal/kernel --cpu max
}

@test "no breakpoint shows in riscv64's vDSO, though each case had them in another part of it" {
    for name in signal vdso; do
        stepwind export "riscv64/$name/kernel" --perf "$name.data"
    done
    cmp {signal,vdso}.data.root/lib/linux-vdso.so.1
}
