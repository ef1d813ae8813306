#!/usr/bin/env bats
# `stepwind check` on a user's own program: its window, its input and its debug files.
# shellcheck disable=SC2016,SC2154 # awk has the $s, and core.bash sets the variables

load core

chains() { stepwind show "$@" | awk '/^\t/ { printf "%s ", $1 } /^$/ { print "" }'; }

@test "--from opens the window at a function, and closes it when that call returns" {
    compile guest "$guests/calls.c"
    stepwind show guest --folded | grep ';countdown' >expected
    stepwind show guest --folded --from countdown | diff expected -
    stepwind show guest --folded | grep ';leaf ' >expected
    stepwind show guest --folded --from leaf | diff expected -
    run -0 stepwind show guest --folded --from lfind
    [[ ${lines[0]} == *';searches;lfind '* && $output == *';lfind;compare;leaf '* ]]
    refuses 2 "no function named 'absent'" check guest --from absent
    refuses 2 'the window is empty: the guest exited with status 0 before it reached qsort' \
        check guest --from qsort
}

@test "frames beyond the window's function are not judged" {
    compile guest "$guests/wrong-cfi.c"
    run -0 stepwind check guest --from needs_fp --unwinder libdw --max-instructions 4
    run -1 stepwind check guest --from needs_fp --unwinder libdw
    # Its wrong rule only spoils the step out of its caller, so here it is a flaw in exact walks.
    run -1 stepwind check guest --from hides_fp --unwinder libdw --json result.json
    holds result.json '.cells[0] | .exact == .snapshots and .mismatches == []
        and any(.flaws[]; .kind == "wrong-register" and .function == "hides_fp")'
}

check_every() {
    compile guest "$guests/signals.c"
    chains guest >all
    chains guest --every 7 | diff <(awk 'NR % 7 == 1' all) -
    chains guest --max-instructions 100 | diff <(head -n 100 all) -
    chains guest --max-instructions 100 --every 30 | diff <(sed -n '1p;31p;61p;91p' all) -
}

@test "--every and --max-instructions keep a part of the same snapshots" {
    check_every
    run stepwind check guest --every 7 --max-instructions 700 --unwinder libdw --json result.json
    says 'guest was stopped at the limit of 700 instructions'
    says 'one instruction in 7'
    holds result.json '.cells[0] | .stride == 7 and .snapshots + .unjudged == 100'
}

@test "a stride changes no verdict, since memory is followed between snapshots" {
    compile guest "$guests/signals.c"
    chains guest --unwinder libdw | awk 'NR % 5 == 1' >expected
    chains guest --unwinder libdw --every 5 | diff expected -
}

guest_prints() { { stepwind show guest --snapshot 0 "$@" >/dev/null; } 2>&1; }

@test "the guest gets its arguments, environment and input, and nothing else" {
    compile guest "$guests/echo.c"
    echo 'from a file' >'in put'
    guest_prints --env 'A=b, c=é' --stdin 'in put' -- --arch 'two words' '' -- >printed
    diff - printed <<'END'
argument <--arch>
argument <two words>
argument <>
argument <-->
variable <A=b, c=é>
input from a file
stepwind: guest exited with status 4
END
    [[ $(echo 'from a pipe' | guest_prints --stdin -) == 'input from a pipe' ]]
    [[ -z $(echo 'not for the guest' | guest_prints) ]]
}

@test "a variable for the guest doesn't act on the emulator" {
    compile guest "$guests/echo.c"
    guest_prints --env LD_PRELOAD= --env QEMU_STRACE=1 --env LD_DEBUG=libs | grep -v '^ *[0-9]*:' |
        sort >printed
    printf 'variable <%s>\n' LD_DEBUG=libs LD_PRELOAD= QEMU_STRACE=1 | diff - printed
    [[ $(guest_prints --env LIST=a,b=c) == 'variable <LIST=a,b=c>' ]]
    refuses 2 'act on the emulator' show guest --env LD_DEBUG=libs,files
}

@test "C, C++ and assembly are linked together, and a program needs no permission to run" {
    echo 'int from_cxx(void), bare(int); int main(void) { return from_cxx() + bare(0); }' >main.c
    echo 'extern "C" int from_cxx() { return 0; }' >part.cc
    echo 'int bare(int value) { return value; }' >bare.c
    [[ $arch != csky ]] || skip "csky has no C++ compiler"
    cross cc -O2 -fPIE -S bare.c -o bare.S
    run -0 stepwind show main.c part.cc bare.S --arch "$arch" --folded
    [[ $output == *';main;bare '* && $output == *';main;from_cxx '* ]]
    compile guest "$guests/calls.c"
    chmod a-x guest
    stepwind show guest --at leaf
    [[ ! -x guest ]]
}

# The program's symbols and CFI are then only in guest.debug.
split_guest() {
    compile guest "$guests/tiny.c" "${tiny_flags[@]}" -Wl,--build-id \
        -fno-asynchronous-unwind-tables -fno-unwind-tables "$@"
    cross objcopy --only-keep-debug guest guest.debug
    cross objcopy --strip-all guest
}

debug_file_is_used() {
    run -0 stepwind check guest --unwinder libdw --save guest.swr "$@"
    stepwind show guest.swr --folded | grep '^_start;run;sized;leaf '
}

debug_file_is_missed() {
    run -1 stepwind check guest --unwinder libdw
    says '[unknown] (guest)'
    says 'blame: no-tables'
}

@test "a debug link is followed, beside the program, in .debug and in --debug-dir" {
    split_guest
    debug_file_is_missed
    cross objcopy --add-gnu-debuglink guest.debug guest
    debug_file_is_used
    mkdir .debug elsewhere
    mv guest.debug .debug
    debug_file_is_used
    mv .debug/guest.debug elsewhere
    debug_file_is_missed
    debug_file_is_used --debug-dir elsewhere
    # The recording holds it.
    rm -r elsewhere guest
    run -0 stepwind check guest.swr --unwinder libdw
}

@test "build-id directories are searched, in --debug-dir and in the sysroot" {
    split_guest
    id=$(cross readelf -n guest | sed -n 's/.*Build ID: //p')
    install -D guest.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
    rm guest.debug
    debug_file_is_used --sysroot root
    debug_file_is_used --debug-dir root/usr/lib/debug
}

check_other_build() {
    split_guest -O1 "$@"
    mv guest.debug other.debug
    split_guest "$@"
    cross objcopy --add-gnu-debuglink guest.debug guest
    debug_file_is_used
    mv other.debug guest.debug
    debug_file_is_missed
}

@test "the debug file of another build is not used, with a build id or without" {
    check_other_build
    check_other_build -Wl,--build-id=none
}

check_compressed() {
    split_guest
    cross objcopy "--compress-debug-sections=$1" guest.debug
    cross readelf -SW guest.debug 2>/dev/null | grep -E 'debug_info .* C |zdebug_info'
    cross objcopy --add-gnu-debuglink guest.debug guest
    debug_file_is_used
}

@test "compressed debug sections are read, on every target" {
    for_each_arch check_compressed zlib
    [[ $arch == csky ]] || check_compressed zstd
    check_compressed zlib-gnu
}
