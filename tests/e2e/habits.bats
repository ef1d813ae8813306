#!/usr/bin/env bats
# What people expect from other tools: objects, an unpacked sysroot, a test runner's prefix, musl.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

write_parts() {
    echo 'int twice(int); int main(void) { return twice(2) != 4; }' >main.c
    echo 'int factor = 2; int twice(int value) { return factor * value; }' >twice.c
}

check_objects() {
    cross cc -O2 -g -fasynchronous-unwind-tables -c main.c
    cross cc -O2 -g -fasynchronous-unwind-tables -fno-pie -c twice.c -o 'twicé no suffix'
    run stepwind check 'twicé no suffix' main.o --unwinder cfi --json result.json
    holds result.json ".cells | length == 1 and all(.arch == \"$arch\" and .exact > 4 and .guest.status == 0)"
    rm result.json
}

@test "objects are linked for their own architecture, whether or not they are position-independent" {
    write_parts
    for_each_arch check_objects
}

@test "sources, archives and C++ objects go together" {
    [[ $arch != csky ]] || skip "csky has no C++ compiler"
    write_parts
    echo 'extern "C" int twice(int n) { int *volatile p = new int(n); return *p + n; }' >twice.cc
    cross cc -O2 -c twice.cc
    ar rcs libtwice.a twice.o
    run -0 stepwind show main.c libtwice.a --folded --at twice
    says ';main;twice '
}

@test "objects that make no program are refused, with the reason" {
    write_parts
    cross cc -c twice.c
    refuses 2 "twice.o can't be built into a program for $arch" check twice.o
    says "undefined reference to \`main'"
    ar rcsT thin.a twice.o
    refuses 2 'thin.a: a thin archive has only the names' check thin.a
    other=$([[ $arch == arm64 ]] && echo riscv64 || echo arm64)
    refuses 2 "twice.o is for $arch, but --arch says $other" check twice.o --arch "$other"
    arch=$other cross cc -c main.c
    refuses 2 "twice.o is for $arch, but main.o is for $other" check main.o twice.o
    printf '\x3e\x00' | dd of=main.o bs=1 seek=18 conv=notrunc status=none
    refuses 2 "main.o is not for any of stepwind's architectures" check main.o
    head -c 200 twice.o >short.o
    refuses 2 'short.o: cut short or damaged' check short.o
}

check_only_usr() {
    local root_copy="$arch root"
    mkdir -p "$root_copy/usr/lib"
    cp -L "$(fact "gcc:$arch" sysroot)"/lib/{ld*.so.?,libc.so.6} "$root_copy/usr/lib"
    compile guest "$guests/echo.c"
    run -0 stepwind show guest --sysroot "$root_copy" --folded --max-instructions 200 -- word
    says ';main;printf'
    [[ $(ls "$root_copy") == usr ]]
}

@test "a sysroot with only usr/lib has the loader and the libraries, and is left as it was" {
    for_each_arch check_only_usr
    mkdir "$arch root/usr/bin"
    compile "$arch root/usr/bin/other" "$guests/echo.c"
    echo '#include <unistd.h>
          int main(void) { return execl("/bin/other", "other", "followed", NULL); }' >first.c
    run -0 stepwind show first.c --arch "$arch" --sysroot "$arch root" --snapshot 0
    says 'argument <followed>'
    says 'replaced itself with /bin/other, which was followed'
}

@test "as a runner, check gives the guest its arguments, variables and streams, and takes its status" {
    compile guest "$guests/echo.c"
    run -2 --separate-stderr env -i "HOME=$HOME" "PATH=$PATH" ${STEPWIND_CACHE:+"STEPWIND_CACHE=$STEPWIND_CACHE"} \
        LIST=a,b QEMU_STRACE=1 A=old stepwind check -u cfi --env A=new -- ./guest --help -- <<<piped
    for line in 'argument <--help>' 'argument <-->' 'variable <'{LIST=a\,b,QEMU_STRACE=1,A=new}'>' \
        'input piped'; do
        grep -qxF "$line" <<<"$output"
    done
    [[ $output != *exact* && $stderr == *' cfi: '* && $stderr != *'brk('* ]]
    [[ $stderr == *'guest exited with status 2'* ]]
    run -0 --separate-stderr stepwind check -u cfi --max-instructions 20 --json - -- ./guest </dev/null
    jq -e '.cells[0].guest.status == 0' <<<"$output"
    LD_UNKNOWN=a,b refuses 2 'LD_UNKNOWN=a,b has a comma in it' check -- ./guest
}

@test "a test runs on after the limit, so that a late failure or crash still counts" {
    echo 'int main(int count, char **words) {
              for (volatile int i = 0; i < 1000; i++) {}
              return count > 1 ? *(volatile char *)words[count] : 77;
          }' >late.c
    compile late late.c
    for capture in plugin gdb; do
        run -77 stepwind check -u cfi --capture $capture --max-instructions 30 --json result.json -- late
        says 'late ran on unjudged after the limit of 30 instructions'
        holds result.json '.cells[0] | .snapshots == 30 and .guest == {ended: "exit", status: 77, limit: 30}'
    done
    run -139 stepwind check -u cfi --max-instructions 30 -- late crash
    says 'late was then killed by SIGSEGV'
    run -0 stepwind check -u cfi --max-instructions 30 late
}

@test "ctest fails a test whose CFI is wrong, and one that fails by itself" {
    "$root/ci/host-packages.sh" runners
    compile right "$guests/echo.c"
    compile wrong "$guests/wrong-cfi.c"
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(tests NONE)
enable_testing()
foreach(name right wrong)
    add_executable(${name} IMPORTED)
    set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${CMAKE_SOURCE_DIR}/${name}
                          CROSSCOMPILING_EMULATOR "${CMAKE_CROSSCOMPILING_EMULATOR}")
    add_test(NAME ${name} COMMAND ${name})
endforeach()
add_test(NAME failing COMMAND right --one 'argument')
END
    setting=$(grep -o "CMAKE_CROSSCOMPILING_EMULATOR='[^']*'" "$root/docs/test-runner.md" | tr -d "'")
    cmake -B out -DCMAKE_SYSTEM_NAME=Linux "-D$setting"
    run -8 ctest --test-dir out --output-on-failure
    grep -E ': right \.+ +Passed' <<<"$output"
    grep -E ': wrong \.+\*\*\*Failed' <<<"$output"
    grep -E ': failing \.+\*\*\*Failed' <<<"$output"
    says 'argument <--one>'
    # The command that it prints shows the fault.
    run -0 bash -c "$(sed -n 's/^  inspect: //p' <<<"$output" | head -n 1)"
    says 'Blame: tables'
}

# musl_cc ARGUMENT...: as musl-gcc does, with the musl in $musl.
musl_cc() {
    local libraries=("$musl"/usr/lib/*-linux-musl) headers=("$musl"/usr/include/*-linux-musl)
    cross cc -O2 -fasynchronous-unwind-tables -nostdinc -isystem "${headers[0]}" -iwithprefix include \
        -I "$root/targets/include" -B "${libraries[0]}" -L "${libraries[0]}" "$@"
}

@test "a program that uses musl is followed through a signal, linked in either way" {
    [[ " ${arches[*]} " == *' arm64 '* ]] || skip "it is about arm64"
    arch=arm64 musl=$(fact musl:arm64 sysroot)
    musl_cc "$root/targets/signal.c" -o dynamic -Wl,--dynamic-linker=/lib/ld-musl-aarch64.so.1
    musl_cc "$root/targets/signal.c" -o static -static
    for program in static dynamic; do
        run stepwind check $program --sysroot "$musl" --unwinder libdw+ --save saved.swr --json result.json
        holds result.json '.cells[0] | .exact == .snapshots and .exact > 100 and .unjudged == 0 and
                                       .guest.status == 0'
        stepwind show saved.swr --folded | grep ';main;.*interrupted;raise;.*;handler '
    done
    [[ $(stepwind show saved.swr --at raise) != *libc.so.6* ]]
}
