#!/usr/bin/env bats
# `stepwind show --syscalls`, held against the kernel's headers, QEMU's -strace and the C source.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables
# shellcheck disable=SC2030,SC2031 # each test has its own copy of them

load core

@test "the committed table is the one that the kernel's headers give" {
    [[ -z ${ARCH:-} ]] || skip "it needs the toolchain of every target"
    "$root/toolchains/syscall-table/generate.sh" >table
    diff "$root/arch/syscall_table.inc" table
}

names_are_qemus() {
    compile guest "$guests/system-calls.c" -static -fno-pie -no-pie
    "$(fact "qemu:$arch" program)" -strace -D trace ./guest
    # The child's lines have another number, and may break into its parent's.
    parent=$(awk 'NR == 1 { print $1 }' trace)
    sed 's/Unknown syscall \([0-9]*\)/syscall_\1(/' trace | grep -oE "$parent [a-z0-9_]+\(" |
        sed 's/.* //; s/($//' >expected
    (($(sort -u expected | wc -l) >= 20))
    stepwind show guest --from _start --syscalls --json - |
        jq -r '.snapshots[].syscall.name' >found
    diff expected found
}

@test "a whole program's calls have the names that QEMU's -strace gives, in its order" {
    for_each_arch names_are_qemus
}

calls_are_the_sources() {
    record guest.swr "$guests/system-calls.c" --cflags "-I$root/targets/include" -- exit
    run -0 stepwind show guest.swr --syscalls
    says 'openat(dfd: -100, filename: "no such \"file\"", flags: 0'
    says 'mode: 0) = -1 ENOENT'
    says 'mode: 0640) = '
    says 'count: 1, pos: 4294967301) = 1'
    says 'buf: "two\nlines\000\377", count: 11) = 11'
    says 'buf: "more than the thirty-two bytes t"..., count: 45) = 45'
    says 'close(fd: -1) = -1 EBADF'
    says 'len: 8192) = 0'
    says 'syscall_999(arg1: 0x1, arg2: 0x2, arg3: 0x3, arg4: 0x4, arg5: 0x5, arg6: 0x6) = -1 ENOSYS'
    says 'exit_group(error_code: 0) = ?'
    # A snapshot doesn't hold writable data, and the file's copy is out of date.
    [[ $output != *'as in the file'* ]]

    stepwind show guest.swr --syscalls --json calls.json
    holds calls.json "(.snapshots | length) == $(grep -c ' snapshot ' <<<"$output")"
    holds calls.json '
        def call($name): first(.snapshots[] | select(.syscall.name | test("^\($name)$")));
        def callers: [.frames[] | select(.module == "system-calls").function | select(. != "_start")];
        .format == 1 and .chains == "truth" and
        (call("close") | .syscall.error == "EBADF" and callers == ["use_files", "main"]) and
        (call("getppid") | callers == ["handle", "use_processes", "main"]) and
        call("mmap2?").syscall.result == call("munmap").syscall.arguments[0].value and
        call("getpid").syscall.result == call("tgkill").syscall.arguments[0].text and
        call("clone").syscall.result == call("wait4").syscall.result and
        (call("exit_group").syscall | has("result") or has("error") | not)'
}

@test "arguments, results and callchains are those of the source, as text and as JSON" {
    for_each_arch calls_are_the_sources
}

@test "--syscalls goes with --at, --folded and an unwinder" {
    record guest.swr "$guests/system-calls.c" --cflags "-I$root/targets/include"
    stepwind show guest.swr --syscalls --at getppid --unwinder libdw+ --json one.json
    holds one.json '.chains == "libdw+" and [.snapshots[].syscall.name] == ["getppid"]'
    run -0 stepwind show guest.swr --syscalls --folded
    says ';main;use_memory;munmap 1'
    refuses 2 'no system call is among the chosen' show guest.swr --syscalls --at main
    refuses 2 'give one' show guest.swr --folded --json one.json
}

@test "a window with no system call says so, and writes no file" {
    record guest.swr "$guests/calls.c" --cflags "-I$root/targets/include"
    refuses 2 '--from _start' show guest.swr --syscalls --json none.json
    [[ ! -e none.json ]]
}
