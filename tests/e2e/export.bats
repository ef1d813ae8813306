#!/usr/bin/env bats
# `stepwind export`, read back by gdb, eu-stack, Debian's own perf and stepwind.
# shellcheck disable=SC2016,SC2154 # jq and awk have the $s, and core.bash sets the variables
# shellcheck disable=SC2030,SC2031 # each test has its own copy of them

load core

unset DEBUGINFOD_URLS

# Sets $recording to that of a guest, which the tests of this file share.
shared() {
    recording=$BATS_FILE_TMPDIR/$1-$arch.swr
    [[ -e $recording ]] || record "$recording" "$guests/$1.c" --cflags "-I$root/targets/include"
}

# Prints the true addresses of snapshot $number, out to main's return address.
true_chain() {
    stepwind show "$recording" --snapshot "$number" --json - |
        jq -r '.snapshots[0].frames | .[:(map(.function) | index("main")) + 2][].pc'
}

# reads_cores READER: its chain is true in a callback from libc, and in a recursive function.
reads_cores() {
    shared calls
    for function in compare countdown; do
        number=$(stepwind show "$recording" --at "$function" --json - |
            jq '.snapshots | max_by(.frames | length).snapshot')
        stepwind export "$recording" --snapshot "$number" --core "my core"
        true_chain >expected
        (($(wc -l <expected) >= 5))
        "$1" >printed 2>&1 || true
        cat printed
        sed -n 's/^#[0-9]* \+0x0*\([0-9a-f]*\).*/0x\1/p' printed | head -n "$(wc -l <expected)" |
            diff expected -
        grep -q "^#0 .* \.\?$function" printed
    done
}

gdb_chain() {
    "$(fact core-readers bin)/gdb-multiarch" -nx -batch -iex 'set sysroot my core.root' \
        -iex 'set backtrace past-main' -iex 'set print frame-info location-and-address' \
        --se 'my core.root/bin/calls' --core 'my core' -ex 'echo chain\n' -ex bt | sed '1,/^chain$/d'
}

eu_stack_chain() { "$(fact core-readers bin)/eu-stack" --core 'my core' --sysroot 'my core.root'; }

# among NAME...: keeps those of the architectures under test.
among() {
    mapfile -t arches < <(printf '%s\n' "${arches[@]}" | grep -Fx "${@/#/-e}")
    ((${#arches[@]})) || skip "the reader has none of these architectures"
}

@test "gdb prints the true chain from a core" {
    among riscv64 arm64 ppc64 ppc64le csky
    for_each_arch reads_cores gdb_chain
}

@test "gdb finds no registers in a loongarch64 core, as the manual says" {
    among loongarch64
    arch=loongarch64
    shared calls
    stepwind export "$recording" --snapshot 1 --core 'my core'
    "$(fact core-readers bin)/gdb-multiarch" -nx -batch --core 'my core' 2>&1 |
        grep "Couldn't find general-purpose registers"
}

@test "eu-stack prints the true chain from a core" {
    among riscv64 arm64 ppc64 ppc64le loongarch64
    for_each_arch reads_cores eu_stack_chain
}

@test "eu-stack doesn't find the pc in a csky core, as the manual says" {
    stepwind export "$root/fixtures/replay/csky/recursion.swr" --snapshot 20 --core 'my core'
    pc=$(stepwind show 'my core' --json - | jq -r '.snapshots[0].frames[0].pc')
    eu_stack_chain >printed || true
    (($(awk '$1 == "#0" { print $2 }' printed) != pc))
}

foreign_perf() {
    local system
    system=$(fact "foreign-perf:$arch" root)
    HOME=$PWD "$(fact "qemu:$arch" program)" -L "$system" "$system/usr/bin/perf" "$@"
}

perf_unwinds() {
    shared calls
    stepwind export "$recording" --perf perf.data
    foreign_perf script -i perf.data --symfs perf.data.root --no-inline -F time,ip,sym >printed
    awk '/^ *1\.[0-9]+: *$/ { if (NR > 1) print ""; past = 0; printf "%d", substr($1, 3); next }
         NF && !past { printf " %s", $2; past = $2 == "main" } END { print "" }' printed >found
    stepwind show "$recording" --json - | jq -r '.snapshots[] | [.snapshot] +
        (.frames | map(.function) | .[:index("main") + 1]) | join(" ")' >expected
    [[ $(wc -l <found) == "$(wc -l <expected)" ]]
    # perf has no rule for a PLT stub, nor a mask for the addresses that arm64's libc signs.
    beyond_perf=@plt
    [[ $arch != arm64 ]] || beyond_perf=lfind
    grep -v "$beyond_perf" expected >possible
    (($(wc -l <possible) > 100))
    run -1 grep -vxFf found possible
}

@test "Debian's perf for the target unwinds an exported perf.data" {
    among riscv64 arm64 ppc64le
    for_each_arch perf_unwinds
}

addresses() { jq -c '.snapshots[].frames | map(.pc)'; }

reads_its_own() {
    shared calls
    stepwind export "$recording" --perf perf.data
    stepwind show "$recording" --at leaf --unwinder libdw --stack-size 65000 --json - | addresses >expected
    stepwind show perf.data --at leaf --unwinder libdw --json - | addresses >found
    number=$(stepwind show "$recording" --at compare --json - | jq '.snapshots[4].snapshot')
    stepwind export "$recording" --snapshot "$number" --core core
    stepwind show "$recording" --snapshot "$number" --unwinder libdw --json - | addresses >>expected
    stepwind show core --unwinder libdw --json - | addresses >>found
    diff expected found
}

@test "show reads both formats back, and finds their binaries with no flag" {
    for_each_arch reads_its_own
}

verdicts() { jq -c '[.cells[].mismatches[] | [.function, .kind, .blame, .cause, .first]]' "$1"; }

same_verdict() {
    shared wrong-cfi
    run -1 stepwind check "$recording" --unwinder libdw --json whole.json
    holds whole.json '.cells[0].mismatches | length >= 4'
    for number in $(jq '.cells[0].mismatches[].first' whole.json); do
        stepwind export "$recording" --snapshot "$number" --unwinder libdw --save bug.swr
        STEPWIND_CACHE=$PWD/empty run -1 stepwind check bug.swr --unwinder libdw --json part.json
        diff <(verdicts whole.json | jq -c "map(select(.[4] == $number))") <(verdicts part.json)
        holds part.json '.cells[0].snapshots == 1'
    done
    [[ ! -e empty ]]
}

@test "a reproducer gives the same verdict, with no tools" {
    for_each_arch same_verdict
}

@test "a reproducer of a stale cache brings the snapshots that fill it" {
    stepwind check "$arch/noreturn/O2" --unwinder libunwind --save guest.swr --json whole.json || true
    stale='[.cells[0].mismatches[] | select(.cause == "stale-cache")]'
    holds whole.json "$stale | length > 0"
    number=$(jq "${stale}[0].first" whole.json)
    run -0 stepwind export guest.swr --snapshot "$number" --unwinder libunwind --save bug.swr
    says 'that it depends on'
    run -1 stepwind check bug.swr --unwinder libunwind --json part.json
    holds part.json "(.cells[0].snapshots | . > 1 and . < 5) and ${stale}[0].first == $number"
}

@test "export replaces only what it made, and refuses what it can't do" {
    shared calls
    refuses 2 'say what to write' export "$recording"
    refuses 2 'is an input' export "$recording" --snapshot 1 --save "$recording"
    refuses 2 'named for two outputs' export "$recording" --snapshot 1 --core out --perf out
    refuses 2 'no snapshot 99999' export "$recording" --snapshot 99999 --core out
    mkdir out.root
    touch out.root/mine
    refuses 2 'is in the way' export "$recording" --snapshot 1 --core out
    [[ -e out.root/mine && ! -e out ]]
    rm -r out.root
    stepwind export "$recording" --snapshot 1 --core out
    stepwind export "$recording" --snapshot 2 --core out
    [[ $(echo out*) == 'out out.root' ]]
}
