#!/usr/bin/env bats
# The commands as a user meets them: messages, exit statuses, terminals and interruptions.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

@test "every command has help with examples" {
    run -0 stepwind --help
    says 'Exit status'
    commands=$(awk '/^  [a-z]+  / && $1 != "stepwind" { print $1 }' <<<"$output")
    for command in setup list run check show; do
        grep -x "$command" <<<"$commands"
    done
    for command in $commands; do
        run -0 stepwind "$command" --help
        says "Examples:"$'\n'"  stepwind $command"
        diff <(stepwind help "$command") <(stepwind "$command" --help)
    done
    refuses 2 'Usage: stepwind COMMAND'
    run -0 stepwind --version
}

@test "a misspelt name is refused, with a guess" {
    refuses 2 "no such command: 'chekc'. Did you mean 'check'?" chekc
    refuses 2 "Did you mean 'riscv64'?" run --arch risc64
    refuses 2 "Did you mean 'riscv64'?" setup --arch risc64
    refuses 2 "Did you mean 'qsort'?" run --arch "$arch" --case qsrot
    refuses 2 "Did you mean 'static'?" run --arch "$arch" --profile statik
    refuses 2 "Did you mean 'libunwind'?" run --arch "$arch" --unwinder libunwnd
    refuses 2 "Did you mean 'plt'?" show "$arch/pltt/O2"
    refuses 2 '`stepwind run --help` lists the options' run --architecture "$arch"
    refuses 2 "takes only options, not 'plt'" run plt
}

@test "a selection that matches nothing is an error" {
    refuses 2 "'zz*'" run --arch "$arch" --case 'zz*'
    refuses 2 "''" run --arch ''
    refuses 2 'those profiles are for other architectures' run --arch ppc64 --profile sve-128
    refuses 2 'is skipped: no other ABI' show arm64/alternate-link/O2
    build_tiny
    refuses 2 "no snapshot is in a function named 'absent'" show tiny --at absent
    refuses 2 'it has no snapshot 5000' show tiny --snapshot 5000
    refuses 2 'it has no snapshot -1' show tiny --snapshot -1
}

@test "a bad value names its option" {
    build_tiny
    while read -ra option; do
        refuses 2 "${option[0]}" check tiny "${option[@]}"
    done <<'END'
--jobs 0
--jobs many
--every 0
--max-instructions -1
--timeout -1
--timeout nan
--walk-timeout 0
--stack-size -8
--stack-size 8k
--env NAME
--stdin absent
--stdin .
--sysroot absent
--debug-dir absent
--qemu absent
--cc absent
--libdw absent
--libunwind absent
END
    refuses 2 "isn't that of a qemu-user" run --arch "$arch" --case leaf --qemu false
    refuses 2 'absent.so: no such shared object' check tiny --unwinder ./absent.so
    refuses 2 "can't write absent/result.json" check tiny --json absent/result.json
    refuses 2 "can't write .: Is a directory" check tiny --save .
    refuses 2 'show takes one unwinder at a time' show tiny --unwinder libdw,fp
    refuses 2 '--save needs one architecture' check "$guests/tiny.c" --arch arm64,ppc64 --save x.swr
    refuses 2 'choose one architecture' show "$guests/tiny.c"
}

@test "a file that can't be run is named, with the cause" {
    build_tiny
    compile tiny.o -c "$guests/tiny.c"
    head -c 300 tiny >short
    touch empty empty.swr
    echo 'some words' >notes
    refuses 2 'name a source, a program, a recording, ' check
    refuses 2 'absent.c: No such file or directory' check absent.c
    refuses 2 'temporary: not a regular file' check temporary
    refuses 2 'empty: not an ELF file' check empty
    refuses 2 'notes: not an ELF file' check notes
    refuses 2 'empty.swr: not a stepwind recording' check empty.swr
    refuses 2 "tiny.o can't be built into a program" check tiny.o
    refuses 2 'short: ' check short
    refuses 2 "the guest's arguments follow --" check tiny notes
    # e_machine becomes that of x86-64, or of nothing in the other byte order.
    cp tiny foreign
    printf '\x3e\x00' | dd of=foreign bs=1 seek=18 conv=notrunc status=none
    refuses 2 "foreign: built for an architecture that stepwind doesn't run" check foreign
    other=$([[ $arch == arm64 ]] && echo ppc64 || echo arm64)
    refuses 2 "tiny is for $arch" check tiny --arch "$other"
    compile dynamic "$guests/echo.c"
    refuses 2 '--sysroot names where it is' check dynamic --sysroot temporary
}

@test "a source that doesn't compile shows the compiler's words" {
    echo 'int main(void) { return undeclared; }' >bad.c
    refuses 2 "bad.c doesn't compile for $arch" check bad.c --arch "$arch" --json result.json
    says 'bad.c:1:25: error:'
    [[ ! -e result.json ]]
}

@test "broken tools are status 3" {
    build_tiny
    make_failing_qemu
    refuses 3 'exited with status 1 before the recording was complete' check tiny --qemu ./failing
    touch file
    STEPWIND_CACHE=$PWD/file/cache refuses 3 'STEPWIND_CACHE' run --arch "$arch" --case leaf
    TMPDIR=$PWD/absent refuses 3 absent check tiny
}

@test "a guest that crashes is judged up to the crash" {
    cat >crash.c <<'END'
__attribute__((noipa)) int reads(volatile int *pointer) { return *pointer; }
int main(void) { return reads(0) + 1; }
END
    run -0 stepwind check crash.c --arch "$arch" --unwinder libdw --save crash.swr
    says 'crash crashed: it was killed by SIGSEGV, and is judged up to there'
    says '100% exact'
    stepwind show crash.swr --folded | grep ';main;reads 1$'
    [[ -z $(find . -name '*core*') ]]
}

@test "a guest that never ends is stopped" {
    refuses 2 'did not end within 0.5 seconds. --max-instructions N' \
        check "$guests/endless.c" --arch "$arch" --timeout 0.5
    [[ -z $(ls temporary) ]]
}

@test "--json and --save are written whatever the verdict, and a replay gives the same one" {
    run -1 stepwind check "$guests/wrong-cfi.c" --arch "$arch" --json live.json --save wrong.swr
    run -1 stepwind check wrong.swr --json replay.json
    says ', replayed'
    holds live.json '.format == 1 and .tools.qemu and .tools.libdw and all(.cells[];
        .source == "live" and (.mismatches | map(.snapshots) | add // 0) == .snapshots - .exact)'
    holds replay.json 'all(.cells[]; .source == "replay")'
    diff <(jq 'del(.cells[].source)' live.json) <(jq 'del(.cells[].source)' replay.json)
    run -1 --separate-stderr stepwind check wrong.swr --json -
    diff replay.json - <<<"$output"
}

@test "only the DWARF columns set the status, unless another is asked for" {
    build_tiny
    run -0 stepwind check tiny --json result.json
    holds result.json '.cells[] | select(.unwinder == "fp") | .status == "xfail"'
    run -1 stepwind check tiny --unwinder fp
}

@test "list names every case and profile" {
    stepwind list --json lists.json >listed
    diff <(jq -r '.cases[].name' lists.json | sort) \
        <(find "$root/targets" -maxdepth 1 -name '*.c*' -printf '%f\n' | sed 's/\.c*$//' | sort)
    diff <(jq -r '.profiles[].name' lists.json) \
        <(sed -n 's/^\[\(.*\)\]$/\1/p' "$root/targets/profiles.ini")
    holds lists.json 'all(.cases[], .profiles[]; .purpose != "")'
    grep '^  O2 .*(quick)$' listed
}

on_terminal() { TERM=${terminal:-xterm} script -qec "$*" /dev/null </dev/null; }

@test "colour and the progress line appear only on a terminal" {
    command="stepwind run --arch $arch --case leaf --unwinder libdw --baseline . --update-baseline"
    colour=$'\033\\[' progress=$'\rrunning: 1 of 3 programs, about [0-9:]* left'
    unset NO_COLOR
    on_terminal "$command" >shown
    grep -q "$colour" shown
    grep -q "$progress" shown
    NO_COLOR=1 on_terminal "$command" >shown
    run -1 grep "$colour" shown
    terminal=dumb on_terminal "$command" >shown
    run -1 grep -e "$colour" -e "$progress" shown
    on_terminal "$command >piped" >shown
    run -1 grep -e "$colour" -e $'\r' piped
    $command >piped 2>&1
    run -1 grep -e "$colour" -e $'\r' piped
    grep 'Exact, as a share' piped
}

@test "a reader that stops early is no failure" {
    record long.swr "$guests/endless.c" --max-instructions 20000
    run -0 bash -o pipefail -c 'stepwind show long.swr | head -n 1'
    [[ ${#lines[@]} == 2 && ${lines[0]} == *'stopped at the limit'* ]]
}

# Every process that this test has started has its TMPDIR, or names a file in its directory.
no_process_is_left() {
    local environments
    mapfile -t environments < <(pgrep 'stepwind|qemu' | sed 's|.*|/proc/&/environ|')
    ! grep -qsaF "TMPDIR=$TMPDIR" "${environments[@]}" /dev/null &&
        ! pgrep -f -- "$BATS_TEST_TMPDIR/"
}

# interrupt SIGNAL CONDITION ARGUMENT...: signals stepwind once the condition holds.
interrupt() {
    echo earlier | tee result.json >saved.swr
    env --default-signal=HUP stepwind "${@:3}" --json result.json --save saved.swr >log 2>&1 3>&- &
    local process=$!
    await "$2"
    kill "-$1" "$process"
    status=0
    wait "$process" || status=$?
    ((status == 128 + $(kill -l "$1")))
    [[ $(<result.json) == earlier && $(echo result.* saved.*) == 'result.json saved.swr' ]]
}

guest_has_started() { grep started log; }
recording_is_saved() { ! grep -x earlier saved.swr && pgrep -f "$PWD/planted.so"; }

@test "Ctrl-C during capture leaves no process and no half-written file" {
    compile endless "$guests/endless.c"
    for signal in INT TERM HUP; do
        interrupt "$signal" guest_has_started check "$PWD/endless"
        no_process_is_left
        [[ -z $(ls temporary) && $(<saved.swr) == earlier ]]
    done
}

interrupt_judging() {
    build_tiny
    cp "$unwinders/planted.so" .
    PLANTED_AT=" $(stepwind show tiny | awk '/^\t/ { printf "%s ", $1 }')"
    export PLANTED_AT PLANTED_BASE=$build/lib/unwinder-libdw.so PLANTED_FAULT=spin
    interrupt "$1" recording_is_saved check tiny --unwinder ./planted.so --walk-timeout 100
}

@test "Ctrl-C during judging ends a worker that is stuck" {
    interrupt_judging INT
    no_process_is_left
    [[ -z $(ls temporary) ]]
    stepwind show saved.swr --at leaf
}

@test "a run that is killed outright takes its guest with it" {
    compile endless "$guests/endless.c"
    interrupt KILL guest_has_started check "$PWD/endless"
    await no_process_is_left
}

@test "a full disk is status 3, and leaves earlier files as they were" {
    build_tiny
    record tiny.swr tiny
    record calls.swr "$guests/calls.c"
    echo earlier | tee result.json >saved.swr
    refuses 3 'No space left on device' check tiny --json /dev/full
    run -3 bash -c 'stepwind show tiny.swr >/dev/full'
    says "can't write to standard output: No space left on device"
    with_room 1 refuses 3 'result.json: File too large' list --json result.json
    with_room 64 refuses 3 'saved.swr: File too large' check calls.swr --save saved.swr
    with_room 64 refuses 3 'File too large' check "$guests/calls.c" --arch "$arch" --save saved.swr
    with_room 1 refuses 3 'File too large' check "$guests/calls.c" --arch "$arch"
    [[ $(cat result.* saved.*) == $'earlier\nearlier' && -z $(ls temporary) ]]
}

@test "printed commands run as they stand, whatever the names in them" {
    mkdir -- "-it's a \$HOME é"
    source="./-it's a \$HOME é/wrong \"cfi\" \`x\`.c"
    cp "$guests/wrong-cfi.c" "$source"
    run -1 stepwind check "$source" --arch "$arch" --unwinder libdw --json result.json \
        --cflags "-DWRONG='(1 + 1)'" --env 'A=b c' --stack-size 4096 -- 'an argument' '*'
    holds result.json '.cells[0] | .case == "wrong \"cfi\" `x`" and .snapshots - .exact == 30'
    command=$(sed -n 's/^  inspect: //p' <<<"$output")
    run -0 bash -c "$command"
    says "$(jq -r '.cells[0].mismatches[0].function' result.json)"
    says "$(jq -r '.cells[0].mismatches[0].cause' result.json)"
}

@test "sources and profiles are read as editors save them" {
    cp "$guests/tiny.c" plain.c
    { printf '\xef\xbb\xbf'; sed 's/$/\r/' plain.c; } >windows.c
    printf '[mine]\npurpose=Mine é\ncflags=-O1 -fasynchronous-unwind-tables\n' >plain.ini
    { printf '\xef\xbb\xbf\r\n'; sed 's/=/ = /; s/$/ \r\n\r/' plain.ini; } >windows.ini
    for kind in plain windows; do
        stepwind show $kind.c --arch "$arch" --cflags "${tiny_flags[*]}" --folded >$kind.out
        stepwind list --profiles $kind.ini >>$kind.out
        stepwind show "$arch/leaf/mine" --profiles $kind.ini --folded >>$kind.out
    done
    grep 'mine  *Mine é$' plain.out
    diff plain.out windows.out
    iconv -f utf-8 -t utf-16 plain.ini >wide.ini
    refuses 2 'wide.ini' list --profiles wide.ini
}

@test "a profile whose compiler set-up can't provide is skipped, with the reason" {
    mkdir -p copy/data/ci
    cp -a "$build"/{stepwind,lib} copy
    ln -s "$root"/{targets,results,fixtures} copy/data
    # shellcheck disable=SC2016 # the script expands it
    printf '%s\n' 'printf "[clang-22:arm64]\nskip=the mirror has none\n"' \
        "exec ${root@Q}"'/ci/setup.sh "${@/clang-22:/gcc:}"' >copy/data/ci/setup.sh
    run -0 copy/stepwind run -a arm64 -c leaf -p O2,clang-22 -u libdw --json result.json
    holds result.json '.cells | map([.status, .reason]) == [["pass", null], ["skip", "the mirror has none"]]'
    run -3 copy/stepwind explain arm64/leaf/clang-22
    says 'the mirror has none'
}
