#!/usr/bin/env bats
# perf.data as input: that of three real kernels, and stepwind's own exports for every target.
# shellcheck disable=SC2016,SC2154 # awk and jq have the $s, and core.bash sets the variables

load imports

sample=$root/fixtures/kernel/riscv64

print_as_perf() {
    # perf names the kernel's functions, gives a module's whole path, and has its own word for none.
    local alike='s/ [^ ]+ (\(\[kernel.kallsyms)/ \1/; s|\(/guest|(guest|; s/\[anonymous/[unknown/'
    # ppc64le's is perf 6.1, which prints offsets in files where later ones print addresses.
    [[ $arch != ppc64le ]] || alike+='; s/^\t *[0-9a-f]+ /\t/'
    xzcat "$kernel/fp.script.xz" | sed -E "$alike" >expected
    (($(grep -c 'leaf+0x' expected) > 5))
    stepwind show "$kernel/fp.data" | sed -E "$alike" | diff -b expected - |
        sed -n '/^[<>]/p' >changes
    # perf also corrects the kernel's chain by CFI: on arm64 it adds a leaf's caller, at an odd
    # address, and on ppc64 it drops one entry.
    case $arch in
    arm64) run -1 grep -Ev '^<\s+[0-9a-f]+[37bf] ' changes ;;
    ppc64le) run -1 grep -v $'^> \t' changes ;;
    *) diff /dev/null changes ;;
    esac
    (($(wc -l <changes) <= $(grep -c '^$' expected)))
    for name in dwarf pipe; do
        stepwind show "$kernel/$name.data" | grep -v $'^\t\|^$' >found
        xzcat "$kernel/$name.script.xz" | sed 's/^ *//' | diff -b - found
    done
}

@test "show prints what perf script printed on the machine that made the recording" {
    for_each_kernel print_as_perf
}

walk_as_kernel() {
    run -1 stepwind check "$kernel/dwarf.data" --unwinder fp,libdw+,cached --json result.json
    holds result.json '.cells[0] | .snapshots > 50 and .recorded_chains == .snapshots
        and .as_recorded == .snapshots and .agreeing < .snapshots'
    says "are the chain that the kernel recorded"
    run stepwind check "$kernel/dwarf.data" --unwinder fp --stack-size 64 --json result.json
    holds result.json '.cells[0] | .as_recorded < .snapshots / 2'
}

@test "the frame-pointer walk gives the kernel's own chain from the same bytes" {
    for_each_kernel walk_as_kernel
}

# The chains that fixtures/kernel/src/guest.c can have. A sample that the kernel takes in rt_sigreturn has
# its pc just after the trampoline, where there is no symbol.
calls='outer(;inner(;leaf)?)?'
signal="take_signal(;interrupted(;\[(unknown|vdso)\]|;SIGRETURN(;handler(;$calls)?)?)?)?"
work="work(;$calls|;$signal|(;ask_time)?(;CLOCK)*)"
possible="^(\[unknown\]|_start(;start(;main(;$work)?)?)?) [0-9]+$"

follow_source() {
    local unwinder
    stepwind check "$kernel/dwarf.data" --unwinder libdw+,cached --json result.json
    for unwinder in libdw+ libunwind+ cached; do
        folded "$kernel/dwarf.data" --unwinder "$unwinder" >stacks
        run -1 grep -Ev "$possible" stacks
        grep -q ';interrupted;SIGRETURN;handler;outer;inner;leaf ' stacks
        grep -q ';work;ask_time;CLOCK' stacks
        # Only a sample with no stack, as during execve, has no chain.
        grep -Fqx "[unknown] $(jq '.cells[0].unjudged' result.json)" stacks
    done
    folded "$kernel/dwarf.data" --unwinder libdw | grep -Evq "$possible"
}

@test "the assisted walks cross the kernel's own signal frames and vDSO, and raw libdw doesn't" {
    for_each_kernel follow_source
}

read_pipe() {
    folded - --sysroot "$kernel/root" < <(cat "$kernel/pipe.data") >stacks
    run -1 grep -Ev "$possible" stacks
    run -1 grep -F '[unknown] ' stacks
    # Both events, in the parent and in the child that it forks.
    (($(stepwind show "$kernel/pipe.data" | awk '/clock:u/ { print $2, $6 }' | sort -u | wc -l) == 4))
}

@test "pipe mode is read from a file or a pipe, with two events, compression and a fork" {
    for_each_kernel read_pipe
}

@test "check says that there is no truth, and fails only those that disagree" {
    run -1 stepwind check "$sample/dwarf.data" --json result.json
    says "There is no truth"
    holds result.json '[.cells[] | {(.unwinder): .status}] | add | .libdw == "fail"
        and .["libdw+"] == "pass" and .cached == "pass" and .fp == "xfail"'
    holds result.json 'all(.cells[]; .truth == false and .source == "replay"
        and ([.mismatches[].snapshots] | add // 0) == .snapshots - .agreeing)'
    holds result.json '.cells[0].mismatches[0] | .function == "__vdso_rt_sigreturn"'
    run -0 stepwind check "$sample/dwarf.data" --unwinder libdw+
    run -1 stepwind check "$sample/dwarf.data" --unwinder libdw
    run -0 --separate-stderr stepwind show "$sample/dwarf.data" --snapshot 9
    [[ $stderr == *"no truth: these chains are libdw+'s" ]]
}

@test "explain shows the disagreement that check puts first" {
    run -1 stepwind check "$sample/dwarf.data" --unwinder libdw --json result.json
    run -0 stepwind explain "$sample/dwarf.data" --unwinder libdw
    says "$(jq -r '.cells[0].mismatches[0] | "snapshot \(.first): libdw disagrees"' result.json)"
    says "$(jq -r '.cells[0] | "at \(.mismatches[0].snapshots) of \(.snapshots) "' result.json)"
    says "There is no truth"
    says "they part here"
    says "Code of __vdso_rt_sigreturn"
    run -0 stepwind explain "$sample/dwarf.data" --unwinder libdw --at __vdso_clock_gettime
    says "Code of __vdso_clock_gettime"
    run -0 stepwind explain "$sample/dwarf.data" --unwinder cached
    says "none of which is disputed"
}

@test "a recording of frame pointers alone has nothing to compare, and says so" {
    run -2 stepwind check "$sample/fp.data" --json result.json
    says "nothing was compared"
    holds result.json 'all(.cells[]; .status == "skip")'
    run -0 stepwind explain "$sample/fp.data"
    says "--call-graph dwarf"
    says "outer+0x18 (guest)"
}

build_id() { readelf -n "$1" | sed -n 's/.*Build ID: //p'; }

# Leaves ./perf.data with no binary near it, and what it should show in ./expected.
take_away() {
    export STEPWIND_CACHE=${STEPWIND_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stepwind}
    export HOME=$PWD
    cp "$sample/dwarf.data" perf.data
    stepwind show "$sample/dwarf.data" >expected
    id=$(build_id "$sample/root/guest")
}

@test "a missing binary is named, and so is one with the wrong build id" {
    take_away
    refuses 0 "missing /guest, with build id $id: not found" show perf.data
    run -0 stepwind show perf.data --snapshot 9
    says "[unknown] (/guest)"
    refuses 2 "every snapshot is in a missing binary" check perf.data
    mkdir wrong
    cp "$sample/root/[vdso]" wrong/guest
    refuses 0 "wrong/guest has the wrong build id, $(build_id wrong/guest)" \
        show perf.data --sysroot wrong
    cp "$sample/../arm64/root/guest" wrong
    refuses 0 "wrong/guest is for arm64" show perf.data --sysroot wrong
}

@test "chains are compared only as far as a missing binary" {
    take_away
    cp "$sample/root/guest" .
    run -0 stepwind check perf.data --json result.json
    says "compared only up to [vdso]"
    holds result.json '.cells[0] | .missing["[vdso]"] > 55 and .agreeing > 100'
    run -0 stepwind explain perf.data --snapshot 9
    says "Nothing is compared beyond [vdso]"
}

# cache DIRECTORY FILE NAME: files it as perf does.
cache() {
    local id
    id=$(build_id "$sample/root/$2")
    install -D "$sample/root/$2" "$1/$2/$id/$3"
    mkdir -p "$1/.build-id/${id:0:2}"
    ln -s "../../$2/$id" "$1/.build-id/${id:0:2}/${id:2}"
}

@test "binaries are found in a sysroot and in perf's build-id cache, and --save keeps them" {
    take_away
    cp -r "$sample/root" "a sysrôot"
    stepwind show perf.data --sysroot "a sysrôot" | diff expected -
    # Only this one has a build id for the vDSO.
    cp "$sample/fp.data" perf.data
    stepwind show "$sample/fp.data" >expected
    cache .debug guest elf
    cache .debug '[vdso]' vdso
    stepwind show perf.data | diff expected -
    mv .debug moved
    PERF_BUILDID_DIR=moved stepwind show perf.data | diff expected -
    run -2 stepwind check perf.data --debug-dir moved --unwinder cached --save saved.swr
    rm -r moved
    stepwind show saved.swr | diff expected -
}

# shows_start FILE: it is damaged, and shows some first samples of ./whole.
shows_start() {
    local command
    run -2 --separate-stderr stepwind show "$1" --sysroot "$sample/root"
    [[ $stderr == *"$1: damaged at offset "[0-9]* ]]
    frames "$1" --sysroot "$sample/root" >found
    (($(wc -l <found) > 10))
    head -n "$(wc -l <found)" whole | diff - found
    for command in check explain 'export --perf out'; do
        # shellcheck disable=SC2086 # a command and its flag
        refuses 2 "$1: damaged at offset " $command "$1" --sysroot "$sample/root"
    done
}

@test "a file that is cut short or corrupt gives the offset, after what could be read" {
    for name in dwarf fp pipe; do
        frames "$sample/$name.data" >whole
        head -c $(($(stat -c %s "$sample/$name.data") - 1)) \
            "$sample/$name.data" >cut.data
        shows_start cut.data
    done
    frames "$sample/fp.data" >whole
    head -c 5000 "$sample/fp.data" >cut.data
    shows_start cut.data
    cp "$sample/fp.data" corrupt.data
    dd if=/dev/zero of=corrupt.data bs=1 seek=4968 count=8 conv=notrunc status=none
    shows_start corrupt.data
    says "damaged at offset 4968: no record starts here"
    head -c 50 "$sample/fp.data" >cut.data
    refuses 2 "cut.data: damaged at offset 50" show cut.data
}

@test "what stepwind can't unwind is refused by name" {
    LC_ALL=C sed 's/riscv64\x00/x86_64\x00\x00/g' "$sample/fp.data" >host.data
    refuses 2 "host.data: recorded on x86_64" show host.data
    refuses 2 "is for riscv64, but --arch says arm64" show "$sample/fp.data" --arch arm64
    refuses 2 "neither perf.data nor a core file" show - <<<"some text"
    refuses 2 "dwarf.data: it has no snapshot 9999" explain "$sample/dwarf.data" --snapshot 9999
}

round_trip() {
    local recording=$root/fixtures/replay/$arch/recursion.swr
    stepwind export "$recording" --perf out.data
    frames "$recording" >expected
    frames out.data | diff expected -
    run -0 stepwind check out.data --unwinder libdw+,cached --json result.json
    holds result.json "all(.cells[]; .arch == \"$arch\" and .agreeing == $(grep -c '^$' expected))"

    # With libraries and a vDSO. perf.data has no room for a red zone, so neither has the model.
    stepwind check "$arch/signal/O2" --unwinder cached --save signal.swr >/dev/null
    stepwind export signal.swr --perf out.data --stack-size 16384
    frames signal.swr --unwinder libdw+ --stack-size 16384 >expected
    frames out.data | diff expected -
}

@test "an export is read back with no flag, and unwinds to the truth, on every target" {
    for_each_arch round_trip
}
