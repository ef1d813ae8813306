#!/usr/bin/env bash
# Disables each rule of the shadow stack in turn, and drops each class of instruction from each
# decoder. Each such mutant must lose the truth in some program, and must make no accusation that
# the sound plugin doesn't make. tests/truth/silent-mutants.txt has the exceptions, with reasons.
#
#   tests/truth/mutants.sh BUILD_DIRECTORY [--arch A,..] [--mutant M,..]
set -euo pipefail
build=$(realpath -e "$1")
cd "$(dirname "$0")/../.."

programs=(targets/{local-call,outlined-epilogue,moved-stack,scheduler-stack,shared-stack}.c
    targets/{side-exit,injected-call,return-hook,fault-skip,signal-pending,longjmp}.c
    targets/{swapcontext,jump-table,read-pc}.c tests/guests/{setjmp-coroutines,saves}.c
    targets/exception.cc)
arches=riscv64,arm64,ppc64,ppc64le,loongarch64,csky
mutants=$({
    cat harness/capture/*.c | tr -d '\n' | grep -oE 'RULE\([^()]*\)'
    grep '"no-' tests/truth/mutant.c
} | grep -oE '"[a-z-]+"' | tr -d '"' | sort -u | paste -sd ,)
known=$mutants
while (($# > 2)); do
    case $2 in
    --arch) arches=$3 ;;
    --mutant) mutants=$3 ;;
    *) echo "$0: no such option: $2" >&2 && exit 2 ;;
    esac
    set -- "$1" "${@:4}"
done

fact() { ci/setup.sh "$1" | sed -n "s/^$2=//p"; }

compile_programs() {
    local source compiler bin
    bin=$(fact "gcc:$arch" bin)
    mkdir "$work/$arch"
    for source in "${programs[@]}"; do
        compiler=$bin/cc
        [[ $source == *.c ]] || compiler=$bin/c++
        [[ ! -x $compiler ]] || "$compiler" -O2 -fasynchronous-unwind-tables -Wl,-z,now \
            -static-libstdc++ -I targets/include "$source" -o "$work/$arch/$(basename "${source%.*}")"
    done
}

# judge MUTANT: writes the cells of all programs to $work/MUTANT.json. The emulator is a script that
# gives QEMU the other plugin, and keeps the mutant's name from the guest.
judge() {
    local program
    # shellcheck disable=SC2016 # the script expands it
    printf '#!/bin/bash\nexec env -i STEPWIND_MUTANT=%q %q -U STEPWIND_MUTANT "${@/%s/%s}"\n' \
        "$1" "$qemu" 'lib\/capture.so' 'mutants\/capture.so' >"$work/qemu"
    chmod +x "$work/qemu"
    for program in "$work/$arch"/*; do
        "$build/stepwind" check "$program" --qemu "$work/qemu" --sysroot "$sysroot" \
            --unwinder cached --jobs 1 --json - 2>"$work/errors" || (($? == 1)) ||
            { cat "$work/errors" >&2 && return 1; }
    done | jq -s 'map(.cells[0])' >"$work/$1.json"
}

# Prints `lost`, `silent` or `accuses`, and the evidence.
verdict() {
    jq -r --slurpfile sound "$work/sound.json" '
        def accusations: [.[] | .case as $case | .mismatches[]? |
            {key: "\($case): \(.cause) in \(.function)", snapshots}] |
            group_by(.key) | map({key: .[0].key, value: (map(.snapshots) | add)}) | from_entries;
        ($sound[0] | accusations) as $old |
        (accusations | with_entries(select(.value > ($old[.key] // 0))) | keys) as $new |
        map(select(.losses | length > 0).case) as $lost |
        if $new != [] then "accuses \($new | join("; "))"
        elif $lost != [] then "lost in \($lost | length) of \(length) programs, such as \($lost[0])"
        else "silent" end' "$work/$1.json"
}

# Prints why the mutant can't lose the truth on this architecture, if that is known.
excuse() {
    awk -v mutant="$1" -v arch="$arch" '$1 == mutant && ($2 == "all" || ("," $2 ",") ~ "," arch ",") {
        $1 = $2 = ""; print substr($0, 3) }' tests/truth/silent-mutants.txt
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failed=0
for arch in ${arches//,/ }; do
    qemu=$(fact "qemu:$arch" program) sysroot=$(fact "gcc:$arch" sysroot)
    compile_programs
    judge sound
    [[ $(verdict sound) == silent ]] || { echo "$arch: the sound plugin $(verdict sound)" && exit 1; }
    for mutant in ${mutants//,/ }; do
        [[ ,$known, == *,$mutant,* ]] || { echo "$0: the mutants are $known" >&2 && exit 2; }
        judge "$mutant"
        found=$(verdict "$mutant") reason=$(excuse "$mutant") wanted=lost mark=ok
        [[ -z $reason ]] || wanted=silent
        [[ $found == $wanted* ]] || mark=FAILED failed=1
        printf '%-6s %-11s %-24s %s\n' "$mark" "$arch" "$mutant" "$found${reason:+: $reason}"
    done
done
exit $failed
