#!/usr/bin/env bats
# Capture through the gdb remote protocol, held against capture by the plugin.
# shellcheck disable=SC2154 # core.bash sets the variables

load core

sources=$BATS_TEST_DIRNAME/stub
started=()

teardown() {
    ((${#started[@]} == 0)) || kill -KILL "${started[@]}" 2>/dev/null || true
}

# capture NAME INPUT OPTION...: leaves NAME.swr, its truth in NAME.txt and NAME.places, and NAME.log.
capture() {
    stepwind check --unwinder fp --save "$1.swr" --timeout 600 "${@:2}" >"$1.log" 2>&1 ||
        (($? == 1)) || { cat "$1.log" && false; }
    "$build/tests/tools/print-truth" "$1.swr" >"$1.txt" 2>>"$1.log"
    "$build/tests/tools/print-truth" --places "$1.swr" >"$1.places" 2>/dev/null
}

# capture_both INPUT OPTION...
capture_both() {
    capture plugin --capture plugin "$@"
    capture gdb --capture gdb "$@"
    grep -q 'capture=plugin emulated=1' plugin.log
    grep -q 'capture=gdb emulated=1' gdb.log
    (($(wc -l <gdb.txt) > 3))
}

same() { diff "$1" "$2" >difference || { head -n 6 difference | cut -c -200 && false; }; }

# build_guest ARCH SOURCE: leaves ./guest.
build_guest() { "$(fact "gcc:$1" bin)/cc" -O2 -pthread -Wl,-z,now -I"$root/targets/include" "$2" -o guest; }

# start_stub ARCH ARGUMENT...: runs ./guest behind the socket ./socket.
start_stub() {
    rm -f socket
    "$(fact "qemu:$1" program)" -L "$(fact "gcc:$1" sysroot)" -g ./socket ./guest "${@:2}" 3>&- &
    started+=($!)
    until [[ -S socket ]]; do sleep 0.1; done
}

@test "plugin and stub give the same registers, stack bytes and truth on every target" {
    for arch in "${arches[@]}"; do
        capture_both "$sources/stores.c" --arch "$arch"
        run ! grep -E 'exited|crashed' gdb.log
        grep -q ' on_fault+' gdb.places
        same plugin.txt gdb.txt
    done
}

@test "they give the same truth through nested signals on every target" {
    for arch in "${arches[@]}"; do
        capture_both "$arch/signal-nested/O2"
        same plugin.places gdb.places
    done
}

@test "they give the same truth in a new thread on every target" {
    for arch in "${arches[@]}"; do
        capture_both "$arch/own-clone/O2"
        grep -q '^thread=1' gdb.places
        same <(sort -u plugin.places) <(sort -u gdb.places)
    done
}

@test "a signal from one thread to another is followed" {
    capture_both ppc64/thread-signal/O2
    same <(grep '^thread=1.*/1' plugin.places | sort -u) <(grep '^thread=1.*/1' gdb.places | sort -u)
    grep -q '^thread=1.*/1' gdb.places
}

@test "an exclusive sequence succeeds, with a snapshot at each instruction" {
    capture_both "$sources/stores.c" --arch arm64 --from swap --cflags -mno-outline-atomics
    same plugin.txt gdb.txt
}

@test "the window opens at the ELF entry, and in a library" {
    capture_both ppc64/own-start/O2
    same plugin.places gdb.places
    capture_both "$sources/stores.c" --arch loongarch64 --from uname
    same plugin.places gdb.places
    refuses 2 "no function named 'nowhere'" \
        check "$sources/stores.c" --arch riscv64 --capture gdb --from nowhere
}

@test "a crash, an exit, an exec, a fork, a SIGTRAP and a limit end as under the plugin" {
    build_guest arm64 "$sources/endings.c"
    while IFS='|' read -r options expected; do
        # shellcheck disable=SC2086 # several words
        capture_both guest $options
        same plugin.places gdb.places
        cat gdb.log gdb.places | grep -q "$expected"
    done <<'LIST'
-- crash|killed by SIGSEGV
-- quit|exited with status 4
-- exec|exited with status 5
-- fork|ending=return
--follow-child -- fork|in_child
-- trap|on_trap
--max-instructions 300 --every 7 -- loop|ending=limit
LIST
    [[ -z $(find . -name '*core*') ]]
    refuses 2 "within 2 seconds" check guest --capture gdb --timeout 2 -- hang
}

@test "Debian's static qemu-user is driven by its stub, and its version is recorded" {
    for arch in "${arches[@]}"; do
        [[ $arch != csky ]] || continue
        qemu=$(fact "qemu-static:$arch" program)
        capture static "$arch/signal/O2" --qemu "$qemu"
        capture plugin "$arch/signal/O2"
        grep -q capture=gdb static.log
        grep -qF "qemu $("$qemu" --version | awk 'NR == 1 { print $3 }')" <(tr -s ' \n' ' ' <static.log)
        same plugin.places static.places
    done
    qemu=$(fact qemu-static:loongarch64 program)
    refuses 2 "can't load stepwind's plugin" \
        check loongarch64/leaf/O2 --qemu "$qemu" --capture plugin
    refuses 2 "emulates loongarch64, not arm64" check arm64/leaf/O2 --qemu "$qemu"
}

@test "a user's qemu that can load the plugin is given it" {
    capture own riscv64/leaf/O2 --qemu "$(fact qemu:riscv64 program)"
    grep -q capture=plugin own.log
}

@test "--remote takes QEMU's stub on a unix socket" {
    build_guest ppc64le "$sources/stores.c"
    start_stub ppc64le
    capture remote guest --remote ./socket --from fill
    capture plugin guest --from fill
    grep -q 'capture=gdb emulated=1' remote.log
    same plugin.places remote.places
    wait "${started[0]}"
}

@test "--remote takes another stub over TCP, fetches its libraries, and calls it no emulator" {
    build_guest riscv64 "$sources/endings.c"
    start_stub riscv64 quit
    mkdir empty
    read -r port < <(exec "$build/tests/tools/relay-stub" --board ./socket transcript 3>&-)
    capture remote guest --remote "127.0.0.1:$port" --sysroot empty
    capture plugin guest -- quit
    grep -q 'capture=gdb emulated=0' remote.log
    grep -q ' _[eE]xit+' remote.places
    same plugin.places remote.places
}

@test "a stub with no breakpoints gets them in memory, and its guest runs as it would without" {
    for arch in riscv64 loongarch64; do
        build_guest "$arch" "$sources/stores.c"
        start_stub "$arch"
        read -r port < <(exec "$build/tests/tools/relay-stub" --bare-board ./socket transcript 3>&-)
        capture remote guest --remote "127.0.0.1:$port" --from swap --json remote.json
        capture plugin guest --from swap
        same plugin.places remote.places
        holds remote.json '.cells[0].guest.status == 0'
    done
}

@test "Debian 12's qemu-user loses the truth, or is refused, and nobody is blamed for it" {
    run -1 stepwind check "$sources/one-signal.c" --arch arm64 --unwinder libdw --json arm64.json \
        --qemu "$(fact older-qemu:arm64 program)"
    says 'gives no pointer-authentication mask'
    holds arm64.json '.cells[0] | .status == "error" and all(.mismatches[]; .blame == "no-tables")'
    refuses 2 "isn't laid out as Linux's" check "$sources/one-signal.c" --arch ppc64le \
        --qemu "$(fact older-qemu:ppc64le program)"
}

@test "--remote refuses what can't work, and says why" {
    build_guest riscv64 "$sources/stores.c"
    mv guest other
    build_guest arm64 "$sources/endings.c"
    mv guest foreign
    build_guest riscv64 "$sources/endings.c"
    refuses 2 "no gdb stub at ./socket" check guest --remote ./socket
    refuses 2 "--env can't be used with --remote" check guest --remote ./socket --env A=1
    refuses 2 "where its stub is started" check guest --remote ./socket -- quit
    refuses 2 "--remote takes the ELF file" check riscv64/leaf/O2 --remote ./socket
    refuses 2 "expected plugin or gdb" check guest --capture ptrace
    start_stub riscv64 quit
    refuses 2 "running another program" check other --remote ./socket
    wait "${started[0]}" || true
    start_stub riscv64 quit
    refuses 2 "isn't arm64" check foreign --remote ./socket
}

@test "a user's compiler brings its own libraries, whether or not it states a sysroot" {
    mkdir -p 'own root/lib'
    cp -L "$(fact gcc:riscv64 sysroot)"/lib/{ld-linux-riscv64-lp64d.so.1,libc.so.6} 'own root/lib'
    mv 'own root/lib/'{libc.so.6,libc-own.so}
    ln -s libc-own.so 'own root/lib/libc.so.6'
    for answer in "-print-sysroot) echo '$PWD/own root'" \
        "-print-sysroot) ;; -print-file-name=*) echo '$PWD/own root/lib/libc.so'"; do
        # shellcheck disable=SC2016 # the script expands these
        printf '#!/bin/sh\ncase $1 in %s ;; *) exec "%s/cc" "$@" ;; esac\n' "$answer" \
            "$(fact gcc:riscv64 bin)" >cc
        chmod +x cc
        for input in riscv64/plt/O2 "$root/targets/plt.c"; do
            capture own "$input" --arch riscv64 --cc ./cc
            stepwind show own.swr --snapshot 0 | grep -q libc-own.so
        done
    done
}
