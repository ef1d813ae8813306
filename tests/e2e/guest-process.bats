#!/usr/bin/env bats
# A guest's process is its own: whatever it does there, it is recorded, and its ending is told.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash the variables
# shellcheck disable=SC2030,SC2031 # helpers run inside the test that calls them

load core

build_unruly() {
    compile guest "$guests/unruly.c"
    echo 'int in_library(int value) { return value + 1; }' >library.c
    cross cc -O2 -g -fasynchronous-unwind-tables -fPIC -shared library.c -o library.so
}

# judge ARGUMENT...: records the guest, and leaves what was said in $output and its chains in a file.
judge() {
    run stepwind check guest --unwinder fp --json result.json --save guest.swr "$@"
    ((status <= 1))
    holds result.json '.cells[0] | (.status == "error") == (.guest.end_missing == true)'
    stepwind show guest.swr --folded 2>said >chains
}

ran() { grep -q ";$1 " chains; }
ended() { holds result.json ".cells[0].guest == $1"; }

# undisturbed WORD...: after this, a batch is written and a module is met for the first time.
undisturbed() {
    judge -- load "$@" busy
    ended '{ended: "exit", status: 0}'
    ran 'main;use_library;in_library'
    ran 'main;last'
}

@test "a guest has no descriptor but the standard three" {
    build_unruly
    judge -- busy descriptors 7</dev/null
    [[ $(grep '^descriptor' <<<"$output" | xargs) == 'descriptor 0 descriptor 1 descriptor 2' ]]
}

@test "a guest may close all its descriptors" {
    build_unruly
    undisturbed close
}

@test "the recorder takes no descriptor's number, and writes into no file of the guest's" {
    build_unruly
    run -0 stepwind show guest --snapshot 0 --every 50 -- reopen
    [[ $output != *'exited with'* && -e own && ! -s own ]]
}

lower_limits() {
    build_unruly
    undisturbed limits
}

@test "a guest may lower its limits" {
    for_each_arch lower_limits
}

@test "a library's debug file is read when the guest can open nothing" {
    build_unruly
    echo 'static __attribute__((noipa)) int hidden(int value) { return value; }
          int in_library(int value) { return hidden(value) + 1; }' >library.c
    cross cc -O2 -g -fPIC -shared library.c -o library.so
    cross objcopy --only-keep-debug library.so library.debug
    cross objcopy --strip-all --add-gnu-debuglink library.debug library.so
    judge --from hidden -- load limits
    ran 'in_library;hidden'
}

@test "a guest may change its directory" {
    build_unruly
    undisturbed directory
}

@test "a guest may change its root and its user" {
    ((EUID == 0)) || skip "only root can do either"
    build_unruly
    mkdir empty
    undisturbed user
    undisturbed root directory user
}

@test "closed standard streams change nothing" {
    build_unruly
    record=(stepwind check guest --unwinder libdw+ --stdin - --json)
    "${record[@]}" open.json -- descriptors fail </dev/null &>/dev/null
    "${record[@]}" closed.json -- descriptors fail <&- >&- 2>&-
    cmp open.json closed.json
}

load_from_memfd() {
    build_unruly
    judge -- load-memfd
    ran 'main;use_library;in_library'
    stepwind check guest --from in_library --unwinder libdw -- load-memfd
    stepwind show guest.swr --at in_library | grep -F '(memfd:packed)'
    stepwind check guest --from use_library --unwinder libdw,cached --capture gdb --save guest.swr \
        -- load-memfd
    # A stub gives no sections, and ELFv1's symbols need one.
    [[ $arch == ppc64 ]] || stepwind show guest.swr --at in_library | grep -F '(memfd:packed)'
}

@test "a library that is loaded from a memfd is a module" {
    for_each_arch load_from_memfd
}

@test "a library that is removed before its code runs is a module" {
    build_unruly
    cross cc -O2 -g -fPIC -shared -nostartfiles library.c -o library.so
    undisturbed remove
}

# tells TEXT: the live run and its recording both said it.
tells() {
    says "stepwind: guest $1"
    grep -F "stepwind: guest $1" said
}

check_endings() {
    build_unruly
    judge "$@" -- fail
    ended '{ended: "exit", status: 7}'
    tells 'exited with status 7'
    judge "$@" -- crash
    ended '{ended: "signal", signal: "SIGSEGV"}'
    tells 'crashed: it was killed by SIGSEGV'
    ran 'main;last'
    judge "$@" --max-instructions 100 -- busy
    ended '{ended: "limit", limit: 100}'
    tells 'was stopped at the limit of 100 instructions'
}

@test "how the guest ended is in the JSON, and is said for a recording too" {
    check_endings
    stepwind check guest.swr --unwinder libdw+ --json result.json
    ended '{ended: "limit", limit: 100}'
    stepwind report result.json --json again.json
    holds again.json '.cells[0].guest.limit == 100'
}

@test "the same holds through a gdb stub" {
    check_endings --capture gdb
    judge --capture gdb -- exec /bin/false
    ended '{ended: "exec", status: 1, execs: [{outcome: "unfollowed"}]}'
    tells 'left the gdb stub, by an exec'
    refuses 3 "run another program in its place, even the host's" \
        check guest --capture gdb --from last -- exec /bin/false
}

@test "a guest that kills itself is recorded to its end" {
    build_unruly
    for source in plugin gdb; do
        judge --capture "$source" -- kill
        ended '{ended: "signal", signal: "SIGKILL"}'
        ran 'main;last'
    done
}

@test "a guest that another process kills leaves a recording that says what it lacks" {
    build_unruly
    judge -- busy busy killed
    ended '{ended: "signal", signal: "SIGKILL", end_missing: true}'
    tells 'was killed with no notice'
    ran 'main;busy'
}

@test "a followed child that is killed isn't waited for" {
    build_unruly
    judge --follow-child -- fork busy busy stop
    holds result.json '.cells[0].guest.end_missing'
}

# The host has a /bin/echo too, which prints its arguments as they are.
make_sysroot() {
    build_unruly
    mkdir -p root/bin root/opt
    ln -s "$(fact "gcc:$arch" sysroot)"/lib* root/
    compile root/opt/echo "$guests/echo.c"
    ln -s /opt/echo root/bin/echo
}

follow_exec() {
    rm -rf root
    make_sysroot
    judge --sysroot root --env A=b -- directory exec /bin/echo 'two words'
    says $'argument <two words>\nvariable <A=b>'
    tells 'replaced itself with /bin/echo, which was followed'
    ended '{ended: "exit", status: 1, execs: [{path: "/bin/echo", outcome: "followed"}]}'
    ran 'main;execv'
    ran 'main;printf'
}

@test "an exec of the target's program is followed, within the sysroot" {
    for_each_arch follow_exec
}

@test "the truth is right on both sides of an exec, and a limit counts both" {
    build_unruly
    stepwind check guest --unwinder libdw+ --json result.json -- exec ./guest exec /proc/self/exe
    holds result.json '.cells[0] | .exact == .snapshots and (.guest.execs | length) == 2'
    judge --max-instructions 30000 -- busy exec ./guest busy
    holds result.json '.cells[0] | .snapshots + .unjudged == 30000'
}

@test "a script's interpreter, and a program in a memfd, are followed" {
    make_sysroot
    printf '#!/bin/echo -n\n' >script
    chmod +x script
    judge --sysroot root -- exec ./script one
    says $'argument <-n>\nargument <./script>\nargument <one>'
    judge --sysroot root -- exec-memfd root/opt/echo one
    says 'argument <one>'
    ran 'main;printf'
}

@test "a forked child runs the target's program too, and is judged with --follow-child" {
    make_sysroot
    judge --sysroot root -- fork exec /bin/echo one
    says 'argument <one>'
    tells 'ran /bin/echo in a process that is not judged'
    run -1 ran 'main;printf'
    judge --sysroot root --follow-child -- fork exec /bin/echo one
    ran 'main;printf'
}

@test "a program of the host never runs without a line that says so" {
    build_unruly
    line="ran the host's /bin/false, which is not judged"
    judge -- exec /bin/false
    tells "$line"
    ended '{ended: "exec", status: 1, execs: [{path: "/bin/false", outcome: "host"}]}'
    judge -- fork exec /bin/false
    tells "$line"
    judge -- exec ./guest fork exec ./guest exec /bin/false
    tells "$line"
    refuses 2 "$line" check guest --from last -- exec /bin/false
}

@test "an exec is followed while other threads run, and after the streams are closed" {
    build_unruly
    judge --every 20 -- reopen close exec ./guest busy fail
    ended '{ended: "exit", status: 7, execs: [{path: "./guest", outcome: "followed"}]}'
}

@test "an exec that fails changes nothing" {
    build_unruly
    undisturbed exec /no/such/program
}

@test "an exec that can't be followed is named" {
    build_unruly
    compile other "$guests/echo.c" -Wl,--dynamic-linker=/no/such/loader
    judge -- exec ./other
    tells 'asked for ./other, which is not judged'
    judge -- limits exec ./guest
    tells 'asked for ./guest, which is not judged'
}
