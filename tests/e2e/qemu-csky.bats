#!/usr/bin/env bats
# stepwind's csky port of qemu-user, used alone.

bats_require_minimum_version 1.5.0

fact() { "$root/ci/setup.sh" "$1" | sed -n "s/^$2=//p"; }

setup_file() {
    root=$(realpath "$BATS_TEST_DIRNAME/../..")
    sources=$BATS_TEST_DIRNAME/qemu-csky
    qemu=$(fact qemu:csky program)
    bin=$(fact gcc:csky bin)
    sysroot=$(fact gcc:csky sysroot)
    export root sources qemu bin sysroot
    [[ -x $qemu && -x $bin/cc ]]
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ulimit -S -c 0
}

# build SOURCE OPTION...: leaves ./guest.
build() { "$bin/cc" -O2 -Wall -Wextra -Werror "$sources/$1" "${@:2}" -o guest; }

# build_instruction INSTRUCTION OPTION...
build_instruction() { build one-instruction.S -nostdlib -static -DINSTRUCTION="$1" "${@:2}"; }

emulate() { timeout 300 "$qemu" -L "$sysroot" "$@"; }

address_of() { "$bin/readelf" -s guest | awk -v name="$1" '$NF == name { print $2 }'; }

# A word as the gdb protocol writes it.
little_endian() { printf '%08x' "$1" | sed -E 's/(..)(..)(..)(..)/\4\3\2\1/'; }

# expect_sigill ENCODING MESSAGE
expect_sigill() {
    build_instruction "$1"
    run -132 emulate ./guest
    [[ ${lines[0]} == "qemu-csky: $2 at 0x$(address_of subject)" ]]
}

@test "set-up and the program both say whose port it is" {
    [[ $(fact qemu:csky version) == 10.*" with stepwind's csky port" ]]
    run -0 "$qemu" --version
    [[ ${lines[0]} == "qemu-csky version 10."*" (stepwind csky port)" ]]
}

@test "instructions that compilers seldom emit give the right results" {
    build instructions.S -nostdlib -static
    run -0 emulate ./guest
}

@test "any other instruction raises SIGILL, with a message that names it" {
    expect_sigill '.short 0xf400, 0x0000' 'unsupported floating-point instruction fadds (0xf4000000)'
    expect_sigill 'rte' 'privileged instruction rte (0xc0004020)'
    expect_sigill 'mvtc' 'unsupported DSP instruction mvtc (0xc4009a00)'
    expect_sigill '.short 0xe820, 0' 'non-ck810 instruction bnezad (0xe8200000)'
    expect_sigill '.short 0x7c03' 'undefined instruction 0x7c03'
}

@test "a hard-float program is refused by name" {
    build_instruction nop -mcpu=ck810f -mfloat-abi=hard
    run -255 emulate ./guest
    [[ $output == *"guest: C-SKY hard-float programs are not supported"* ]]
}

@test "an ABIv1 program is refused by name" {
    build_instruction nop
    run -0 emulate ./guest
    # The top byte of e_flags.
    printf '\x10' | dd of=guest bs=1 seek=39 conv=notrunc status=none
    run -255 emulate ./guest
    [[ $output == *"guest: C-SKY ABIv1 programs are not supported"* ]]
}

@test "threads lose no update to atomics or mutexes, static or dynamic" {
    for linking in -static -pie; do
        build threads.c -pthread -fPIE "$linking"
        run -0 emulate ./guest
        [[ $output == "800000 800000 800000 800000" ]]
    done
}

@test "signal frames are laid out as Linux does it, static or dynamic" {
    for linking in -static -no-pie; do
        build signals.c "$linking"
        run -0 emulate ./guest
        [[ $output == handled ]]
    done
}

@test "a dynamic program loads libraries, calls the vDSO and makes 64-bit system calls" {
    build dynamic.c
    run -0 emulate ./guest sparse-file
    [[ $output == "csky 1.259921" ]]
}

@test "a plugin reads every register as it is before each instruction" {
    read -r -a glib < <(pkg-config --cflags glib-2.0)
    cc -shared -fPIC -I "$(fact qemu-header include)" "${glib[@]}" "$sources/print-registers.c" \
        -o plugin.so
    build instructions.S -nostdlib -static
    emulate -plugin ./plugin.so -d plugin -D plugin.log ./guest
    # Between blocks of one instruction, QEMU has all of its state in memory.
    emulate -one-insn-per-tb -d cpu,nochain -D cpu.log ./guest
    by_name() { sort -s -t = -k 1,1; }
    sed 's/ *=/=/g' cpu.log | tr ' ' '\n' | by_name >expected
    by_name <plugin.log >actual
    (($(wc -l <actual) > 36 * 500))
    cmp expected actual
}

@test "the gdb stub describes, reads and writes registers, breaks, and steps over a system call" {
    cc "$sources/ask-stub.c" -o ask-stub
    build_instruction 'movi r7, 172; trap 0' # getpid
    subject=$((16#$(address_of subject)))
    emulate -g stub.socket ./guest 3>&- &
    run -0 ./ask-stub stub.socket qXfer:features:read:target.xml:0,7ff \
        qXfer:features:read:csky-core.xml:0,7ff "Z0,$(address_of subject),2" c p1f p20 \
        "z0,$(address_of subject),2" s s p20 "Z0,$(address_of leave),2" c P0=2a000000 \
        "z0,$(address_of leave),2" c
    wait $! || exited=$?
    [[ ${lines[0]} == *"<architecture>csky</architecture>"* ]]
    [[ $(grep -oP '<reg name="\K\w+' <<<"${lines[1]}" | xargs) == "$(echo r{0..31} pc psr hi lo)" ]]
    [[ ${lines[3]} == T05* && ${lines[4]} == 1f010000 ]]
    [[ ${lines[5]} == "$(little_endian "$subject")" ]]
    [[ ${lines[9]} == "$(little_endian $((subject + 2 + 4)))" ]]
    [[ ${lines[14]} == W2a* && $exited == 42 ]]
}

@test "a core dump has the registers where binutils looks for them, in Linux's order" {
    [[ $(ulimit -H -c) == unlimited ]] || skip "this user may not dump core"
    build_instruction 'ld.w r0, (r0, 0)'
    ulimit -S -c unlimited
    run -139 emulate ./guest
    core=(qemu_guest_*.core)
    offset=$("$bin/objdump" -h "${core[0]}" | awk '$2 == ".reg" { print $6 }')
    read -r -a words < <(od -A n -t x4 -w136 -j "0x$offset" -N 136 "${core[0]}")
    [[ ${words[*]:0:3} == "$(address_of subject) 00000101 00000100" ]]
    for register in {2..13} {15..31}; do
        ((16#${words[register + 2]} == 0x100 + register))
    done
}

@test "a slice of GCC's torture tests passes" {
    run -0 "$root/ci/csky-torture.sh" slice
    [[ ${lines[-1]} == "198 passed, 0 failed, 3 skipped" ]] # one test needs __int128
}

@test "a slice of Csmith's programs prints the host's checksums" {
    [[ $(uname -m) == x86_64 ]] || skip "the reference programs are for i686"
    run -0 "$root/ci/csky-csmith.sh" slice
    [[ ${lines[-1]} == *" passed, 0 failed, "* ]]
}

@test "the torture tests fail an emulator that fails" {
    STEPWIND_QEMU_CSKY=false run -1 "$root/ci/csky-torture.sh" 20000112-1.c
    [[ $output == *"0 passed, 3 failed, 0 skipped"* ]]
}

@test "Csmith's programs fail an emulator that runs nothing" {
    [[ $(uname -m) == x86_64 ]] || skip "the reference programs are for i686"
    STEPWIND_QEMU_CSKY=true run -1 "$root/ci/csky-csmith.sh" 3
    [[ ${lines[0]} == "FAIL seed 3 -O0 prints '', not 'checksum = "* ]]
}

@test "both proofs refuse arguments that they don't know" {
    run -2 "$root/ci/csky-torture.sh"
    run -2 "$root/ci/csky-torture.sh" no-such-test.c
    run -2 "$root/ci/csky-csmith.sh" some
}
