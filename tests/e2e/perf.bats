#!/usr/bin/env bats
# The columns perf-libdw and perf-libunwind: what perf is given, what it is blamed for, and a user's perf.
# shellcheck disable=SC2016,SC2154 # jq and awk have the $s, and core.bash sets the variables
# shellcheck disable=SC2030,SC2031 # each test has its own copy of them

load imports
load ../perf/tree.sh

both='perf-libdw,perf-libunwind'

setup_file() {
    pinned=$(fact linux-source source)
    export pinned
}

needs_perf() { [[ -n $pinned ]] || skip "the mirror has no backports"; }

# perf_chains FILE STYLE: for each sample, a line with the user's addresses as perf prints them.
perf_chains() {
    PERF_CONFIG=/dev/null "$(fact "perf:$arch" program)" script -i "$1" --symfs "$1.root" \
        --no-inline --unwind-style "$2" -F tid,ip,dso 2>/dev/null |
        awk '/^\t/ { if ($2 !~ /kernel/ && $1 != "0" && (length($1) < 16 || $1 !~ /^(ffff|c00)/)) printf " %s%s", $1, ($2 ~ /vdso/ ? "v" : ""); next }
             NF && samples++ { print "" } END { print "" }'
}

# The kernel's own chain comes first in these files. perf's starts where the first address comes last.
unwound() {
    awk '{ for (i = NF; i > 1 && $i "" != $1 ""; i--); while (i > 1 && i <= NF) printf " %s", $(i++); print "" }'
}

# The first sample's header, and each mapping of a file or of the vDSO.
outline() {
    local perf
    perf=$(fact "perf:$arch" program)
    "$perf" evlist -v -i "$1" | grep -o 'sample_regs_user: [^,]*'
    "$perf" script -i "$1" --symfs "$1.root" --show-mmap-events -F event 2>/dev/null |
        sed -n 's/.*\[\(0x[0-9a-f]*\)(.* @ \([0-9a-fx]*\) .*: \(r-x.\) .*\(guest\|\[vdso\]\)$/\1 \2 \3 \4/p' |
        sort -u
}

as_the_kernel() {
    local style
    stepwind export "$kernel/dwarf.data" --perf ours.data
    for style in libunwind libdw; do
        perf_chains "$kernel/dwarf.data" "$style" | unwound >theirs
        perf_chains ours.data "$style" >ours
        [[ $(wc -l <ours) == "$(wc -l <theirs)" ]]
        # The kernel's file has no build id for its vDSO, so there perf takes that of the host.
        paste -d '|' theirs ours | grep -v v >pairs
        awk -F '|' '$1 != $2 { print; failed = 1 } END { exit failed }' pairs
    done
    (($(awk 'NF > 6' pairs | wc -l) > 10))
    diff <(outline "$kernel/dwarf.data") <(outline ours.data)
    outline ours.data | grep -q 'r-xp guest'
}

@test "perf finds in an export the chains, registers and mappings that it finds in the kernel's own file" {
    needs_perf
    for_each_kernel as_the_kernel
}

# shows CAUSE CELL COLUMN: the column has that cause, and its library alone doesn't have that miss.
shows() {
    [[ " ${arches[*]} " == *" ${2%%/*} "* ]] || return 0
    echo "$*"
    run -1 stepwind check "$2" --unwinder "perf-$3,$3" --stack-size 8192 --json result.json
    holds result.json ".cells | .[0].exact < .[1].exact and any(.[0].mismatches[]; .cause == \"$1\")"
    holds result.json 'all(.cells[0].mismatches[]; .cause != "perf-wrong-input")'
}

@test "each of perf's known faults is named for what perf did" {
    needs_perf
    shows perf-max-stack riscv64/recursion-deep/O0 libdw
    shows perf-signed-address arm64/qsort/O2 libdw
    shows perf-never-steps arm64/leaf/O2 libunwind
    shows perf-never-steps loongarch64/leaf/O2 libunwind
    shows perf-elf-flags csky/leaf/O2 libdw
    shows perf-byte-order ppc64/leaf/O2 libunwind
    shows perf-module-base ppc64le/veneer/O2 libdw
    shows perf-module-base ppc64le/qsort/lld libdw
    shows perf-lost-module arm64/libc-callbacks/O2 libdw
    shows perf-code-without-file ppc64le/generated-code/O2 libunwind
    shows perf-vector-length arm64/scalable-vector/sve-512 libdw
    shows perf-discards-chain ppc64le/scheduler-stack/O2 libunwind
    shows perf-search-table ppc64le/dwarf-wide-search-table/O2 libunwind
    run -1 stepwind check riscv64/signal/kernel --unwinder perf-libunwind --json result.json
    holds result.json 'any(.cells[0].flaws[]; .cause == "perf-interrupted-address")'
    # A cause that no test of this file names has no scene.
    while read -r cause; do
        grep -qE "(shows |\")$cause\b" "$BATS_TEST_FILENAME"
    done < <(sed -n 's/^\[\(perf-.*\)\]$/\1/p' "$root/results/causes.ini")
}

@test "a miss that the library has too is blamed as the library's is" {
    needs_perf
    run -1 stepwind check riscv64/plt/O2 --unwinder perf-libdw,libdw --json result.json
    holds result.json '.cells | .[0].mismatches == .[1].mismatches and .[0].mismatches[0].cause == "plt-stub"'
    holds result.json '.tools["perf-script"] | test("^[0-9]+\\.[0-9]")'
}

@test "check shows a user what perf makes of signed addresses, where libdw alone agrees" {
    needs_perf
    stepwind export arm64/qsort/O2 --perf perf.data
    run -1 stepwind check perf.data --json result.json
    says 'blame: perf, cause: perf-signed-address'
    holds result.json '[.cells[] | {(.unwinder): .}] | add | .libdw.agreeing > .libdw.snapshots * 0.99
        and (.["perf-libdw"] | .status == "fail" and .agreeing < .snapshots / 10)
        and .["perf-libunwind"].status == "xfail"'
    run -0 stepwind explain perf.data
    says 'perf-libdw disagrees'
    says 'Cause: perf-signed-address'
}

@test "on a program, perf is shown and doesn't set the status unless it is asked for" {
    needs_perf
    run -0 stepwind check loongarch64/leaf/O2
    says 'perf-never-steps'
    run -1 stepwind check loongarch64/leaf/O2 --unwinder perf-libunwind
}

@test "a path that perf lacks is skipped with the reason, and is no pass" {
    needs_perf
    run -0 stepwind run --replay --arch csky --case leaf --unwinder "$both" --json result.json
    says 'perf has no libunwind path for csky'
    holds result.json '[.cells[].status] | sort == ["skip", "xfail"]'
    refuses 2 'no libunwind path for csky' check "$root/fixtures/replay/csky/leaf.swr" -u perf-libunwind
    refuses 2 'no libunwind path for csky' run --replay --arch csky --case leaf --unwinder perf-libunwind
}

@test "a mirror with no backports skips perf, and says so" {
    mkdir mirror
    STEPWIND_CACHE=$PWD/cache STEPWIND_MIRROR=copy://$PWD/mirror \
        run -0 stepwind run --replay --arch riscv64 --case leaf --unwinder perf-libdw,libdw
    says 'perf-libdw is skipped: the mirror has no trixie-backports'
}

@test "a ready perf of the host's gives what the same one gives when set-up builds it" {
    needs_perf
    ln -s "$(dirname "$(fact perf:riscv64 program)")" 'my pérf'
    run -0 stepwind run --arch riscv64 --case plt --profile O2 --unwinder "$both" \
        --perf-program 'my pérf/perf' --json result.json
    holds result.json 'all(.cells[]; .snapshots > 100 and .settings == "--perf-program")'
}

@test "the target's own perf runs under QEMU, whether it prints addresses or offsets" {
    local program
    # This is 6.1, with libunwind and offsets, where the mirror lacks what 6.12 needs.
    run -1 stepwind check ppc64le/qsort/O2 --unwinder "$both" --json result.json \
        --perf-program "$(fact foreign-perf:ppc64le root)/usr/bin/perf"
    holds result.json '[.cells[].mismatches[]?.cause] | unique == ["plt-stub"]'
    program=$(fact foreign-perf:arm64 root)/usr/bin/perf
    run -0 stepwind check "$root/fixtures/replay/arm64/recursion.swr" --unwinder "$both" \
        --perf-program "$program" --json result.json
    holds result.json '[.cells[].status] | sort == ["pass", "skip"]'
    arch=riscv64
    stepwind check riscv64/leaf/O2 --unwinder fp --save leaf.swr >/dev/null || true
    refuses 2 'neither for the host nor for riscv64' check leaf.swr -u perf-libdw --perf-program "$program"
}

@test "what is no perf, and no Linux, is refused by name" {
    local leaf=$root/fixtures/replay/riscv64/leaf.swr
    refuses 2 'absent: no such program' check "$leaf" --perf-program absent
    refuses 2 'not the top of Linux' check "$leaf" --linux .
    refuses 2 'give one' check "$leaf" --linux . --perf-program /bin/true
    refuses 2 'would have no effect' check "$leaf" --unwinder libdw --perf-program /bin/true
    refuses 3 "doesn't run as a perf" check "$leaf" --unwinder perf-libdw --perf-program /bin/true
    refuses 2 "can't be timed apart" bench "$leaf" --unwinder perf-libdw
    mkdir -p old/tools/perf
    touch old/{Makefile,tools/perf/Makefile.perf}
    refuses 3 'name it with --perf-program' check "$leaf" --linux old
}

# As libunwind's master has done, by dropping a member of unw_dyn_info_t.
@test "perf is compiled for the structures of the libunwind that it runs with" {
    needs_perf
    cp -r "$(fact libunwind:riscv64 tree)" libunwind
    sed -i 's/^\( *\)unw_word_t start_ip;/\1unw_word_t spare[2];\n&/' libunwind/include/libunwind-dynamic.h
    grep -q spare libunwind/include/libunwind-dynamic.h
    stepwind check "$root/fixtures/replay/riscv64/recursion.swr" --unwinder perf-libunwind --libunwind libunwind
}

# One build has every fault of the next tests, and the environment chooses among them.
plant_switches() {
    copy_perf_tree "$pinned" "$1"
    sed -i '1a #include "sample.h"' "$1/tools/perf/util/unwind.c"
    insert_in "$1/tools/perf/util/unwind.c" unwind__get_entries \
        'if (getenv("AT") \&\& data->ip == strtoull(getenv("AT"), 0, 0)) while (getenv("HANG") || (abort(), 1)) continue;'
    insert_in "$1/tools/perf/util/perf-regs-arch/perf_regs_riscv.c" __perf_reg_ip_riscv \
        'extern char *getenv(const char *); if (getenv("WRONG_PC")) return PERF_REG_RISCV_RA;'
}

@test "a crash or a hang is a result for the sample at fault, and for no other" {
    needs_perf
    local leaf=$root/fixtures/replay/riscv64/recursion.swr at count first
    plant_switches 'my linüx'
    own=(check "$leaf" --unwinder "$both" --linux 'my linüx' --json result.json)
    stepwind show "$leaf" --json - | jq -r '.snapshots[].frames[0].pc' >pcs
    read -r count at < <(sort pcs | uniq -c | sort -n | awk '$1 > 1 && !found++')
    first=$(($(grep -nxm1 "$at" pcs | cut -d: -f1) - 1))
    run -0 stepwind "${own[@]}"

    AT=$at run -1 stepwind "${own[@]}"
    holds result.json "all(.cells[]; .exact == .snapshots - $count and
        (.mismatches | length == 1 and (.[0] | .first == $first and .kind == \"crash\" and .cause == \"perf-crash\")))"
    at=$(sort pcs | uniq -u | tail -n 1)
    first=$(($(grep -nx "$at" pcs | cut -d: -f1) - 1))
    AT=$at HANG=1 run -1 stepwind "${own[@]}" --walk-timeout 0.3
    holds result.json "all(.cells[]; .exact == .snapshots - 1 and
        (.mismatches[0] | .first == $first and .kind == \"hang\" and .cause == \"perf-hang\"))"
    WRONG_PC=1 run -1 stepwind "${own[@]}"
    holds result.json 'all(.cells[]; any(.mismatches[]; .cause == "perf-wrong-pc"))'
}

# The slice of `make perf-faults` that CI runs, against the baselines that come with stepwind.
@test "bisect finds the commit that gave perf a wrong link register, and the tree is left as it was" {
    needs_perf
    local commit=(git -c user.name=test -c user.email=test@example.org commit -q --allow-empty -a -m)
    copy_perf_tree "$pinned" linux
    cd linux
    git init -q
    git add tools/perf/util/{dwarf-regs-arch,libunwind-arch}
    "${commit[@]}" good
    "${commit[@]}" 'still good'
    plant_in_perf . link
    "${commit[@]}" 'wrong link'
    "${commit[@]}" 'still wrong'
    own=(run --linux . --case leaf --profile O2 --unwinder "$both")
    run -1 stepwind "${own[@]}" --arch riscv64,arm64,ppc64,ppc64le,loongarch64 --json ../red.json
    holds ../red.json '[.cells[] | select(.status == "fail" and any(.mismatches[]; .cause == "perf-wrong-input"))
        | "\(.arch) \(.unwinder)"] | sort == ["arm64 perf-libdw", "loongarch64 perf-libdw", "ppc64 perf-libdw",
            "ppc64le perf-libdw", "ppc64le perf-libunwind", "riscv64 perf-libdw", "riscv64 perf-libunwind"]'
    holds ../red.json 'all(.cells[] | select(.status == "fail"); .reproduce | contains("--linux ."))'
    git bisect start HEAD HEAD~3
    git bisect run "$root/ci/bisect.sh" "${own[@]}" --arch riscv64
    [[ $(git log -1 --format=%s refs/bisect/bad) == 'wrong link' ]]
    [[ -z $(find . -name '*.o') ]]
}
