#!/usr/bin/env bats
# A user's own libdw, libunwind, compiler or unwinder under test: other versions, copies that are
# broken on purpose, and git bisect.
# shellcheck disable=SC2030,SC2031 # each test has its own variables

bats_require_minimum_version 1.5.0

fact() { "$root/ci/setup.sh" "$1" | sed -n "s/^$2=//p"; }

setup() {
    root=$(realpath "$BATS_TEST_DIRNAME/../..")
    build=${STEPWIND_BUILD:-$root/build}
    cd "$BATS_TEST_TMPDIR" || return
}

# judge ARCH UNWINDER OPTION...
judge() {
    "$build/stepwind" run --arch "$1" --unwinder "$2" --case recursion,qsort --profile O2 \
        --json result.json "${@:3}"
}

version_of() { jq -r --arg tool "$1" '.tools[$tool]' result.json; }

is_blamed_on() {
    jq -e --arg blame "$1" '[.cells[] | select(.status == "fail") | .mismatches[]]
                            | max_by(.snapshots).blame == $blame' result.json
}

copy_libdw() {
    mkdir -p "$1"
    cp "$build"/lib/lib{dw,elf}.so.1 "$1"
}

# break_libdw DIRECTORY: puts a library in front of the real one, with the same symbol versions,
# which drops the registers that it is given.
break_libdw() {
    patchelf --set-soname libdw-real.so --output "$1/libdw-real.so" "$1/libdw.so.1"
    cc -shared -fPIC -o "$1/libdw.so.1" -Wl,--no-as-needed,-soname,libdw.so.1 "$1/libdw-real.so" \
        -Wl,--version-script,<(nm -D "$1/libdw-real.so" | sed -n 's/.* A \(.*\)/\1 {};/p') \
        -x c - <<<'int dwfl_thread_state_registers(void) { return 1; }'
}

# Every saved register is then read from the wrong slot.
break_libunwind() {
    sed -i 's/DWARF_MEM_LOC (c, cfa + rs->reg.val\[i\]/& + 8/' "$1/src/dwarf/Gparser.c"
    grep -qF 'rs->reg.val[i] + 8' "$1/src/dwarf/Gparser.c"
}

build_example() { cc -shared -fPIC -I"$build/include" "$@"; }

commit() {
    git add -A
    git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -q -m "$1"
}

@test "--libdw loads Debian 12's build, and the run says that it isn't the baseline's" {
    local version
    version=$(fact older-libraries libdw_version)
    run -0 judge riscv64 libdw --libdw "$(fact older-libraries libdw)"
    [[ $(version_of libdw) == "$version" ]]
    [[ $output == *"libdw is $version, but the baseline was made with $(fact elfutils version)"* ]]
}

@test "that build can't strip signatures from return addresses, which turns arm64 red" {
    run -0 judge arm64 libdw
    run -1 judge arm64 libdw --libdw "$(fact older-libraries libdw)"
    is_blamed_on unwinder
}

@test "--libdw loads a newer version, from conda-forge" {
    command -v micromamba || skip "there is no micromamba"
    run -0 judge arm64 libdw --libdw "$(fact conda-forge prefix)"
    [[ $(version_of libdw) == 0.194 ]]
}

@test "a broken libdw turns the run red, and the printed command does so again" {
    copy_libdw "my café/lib"
    run -0 judge ppc64 libdw --libdw "my café"
    break_libdw "my café/lib"
    run -1 judge ppc64 libdw --libdw "my café"
    is_blamed_on unwinder
    run -1 bash -c "$(jq -r '.cells[0].reproduce' result.json)"
    run -1 judge ppc64 libdw,libunwind,libunwind+,cached --libdw "my café"
    jq -e '[.cells[] | select(.status == "fail").unwinder] | unique == ["libdw"]' result.json
}

@test "a libdw that the loader would pass over is refused, not replaced by the pinned one" {
    mkdir -p empty foreign/lib text/lib
    cp "$(fact gcc:riscv64 sysroot)/lib/libc.so.6" foreign/lib/libdw.so.1
    echo text >text/lib/libdw.so.1
    copy_libdw a:b
    run -2 judge riscv64 libdw --libdw absent
    [[ $output == *'absent: no such directory'* ]]
    run -2 judge riscv64 libdw --libdw empty
    [[ $output == *'there is no libdw.so.1'* ]]
    run -2 judge riscv64 libdw --libdw foreign
    [[ $output == *'foreign/lib/libdw.so.1 is not a library for this host'* ]]
    run -2 judge riscv64 libdw --libdw text
    run -2 judge riscv64 libdw --libdw a:b
    [[ $output == *"can't search"* ]]
}

@test "--libunwind builds Debian 12's source, and a broken copy of that turns the run red" {
    cp -R "$(fact older-libraries libunwind)" "my tree"
    run -0 judge ppc64le libunwind --libunwind "my tree"
    [[ $(version_of libunwind) == "$(fact older-libraries libunwind_version)" ]]
    [[ $output == *'libunwind is 1.6.2, but the baseline was made with '* ]]
    break_libunwind "my tree"
    run -1 judge ppc64le libunwind --libunwind "my tree"
    is_blamed_on unwinder
    run -2 judge ppc64le libunwind --libunwind "my tree/src"
    [[ $output == *"not the top of libunwind's source tree"* ]]
}

@test "--cc takes another compiler, whose own baseline it then keeps to" {
    local clang
    clang=$(printf '%q' "$(fact clang:arm64 bin)/cc")
    run -0 judge arm64 libdw --cc "$clang" --baseline mine --update-baseline
    [[ $(version_of cc) == *'clang version '* && -s mine/arm64/O2.txt ]]
    run -0 judge arm64 libdw --cc "$clang" --baseline mine
    [[ $output != *'but the baseline'* ]]
}

@test "a compiler that emits wrong CFI turns the run red, and its tables are blamed" {
    mkdir broken
    # GCC looks for the assembler in -B's directory. This one adds 16 to each CFA offset.
    cat >broken/as <<'SCRIPT'
#!/usr/bin/env bash
sed -i 's/\.cfi_def_cfa_offset [1-9].*/&+16/' "${@: -1}"
exec "$REAL_ASSEMBLER" "$@"
SCRIPT
    chmod +x broken/as
    local gcc
    gcc=$(fact gcc:riscv64 bin)/cc
    REAL_ASSEMBLER=$("$gcc" -print-prog-name=as)
    export REAL_ASSEMBLER
    run -0 judge riscv64 libdw --cc "${gcc@Q}"
    run -1 judge riscv64 libdw --cc "${gcc@Q} -B broken/"
    is_blamed_on tables
}

@test "the example unwinder follows frame records, and on arm64 scores as the kernel's walk does" {
    build_example "$root/examples/unwinder/records.c" -o records.so
    run -1 "$build/stepwind" run --arch arm64,riscv64,loongarch64 --case recursion --profile fp \
        --unwinder ./records.so,fp --json result.json
    [[ $(version_of records.so) == 1.0 ]]
    jq -e '[.cells[] | select(.arch == "arm64").exact] | .[0] == .[1]' result.json
    jq -e '[.cells[] | select(.unwinder == "records.so" and .exact > .snapshots / 3)] | length == 3' \
        result.json
}

@test "an unwinder of one's own is blamed by what it says it reads, and sees what it asks for" {
    local options=(run --arch arm64 --case recursion --profile fp -u ./records.so --json result.json)
    blames() { jq -r '[.cells[0].mismatches[].blame] | unique | join(" ")' result.json; }
    build_example "$root/examples/unwinder/records.c" -o records.so
    run -1 "$build/stepwind" "${options[@]}"
    [[ $(blames) == method ]]
    local exact
    exact=$(jq '.cells[0].exact' result.json)

    sed '/stepwind_description/d' "$root/examples/unwinder/records.c" >silent.c
    build_example silent.c -o records.so
    run -1 "$build/stepwind" "${options[@]}"
    [[ $(blames) == unwinder ]]

    sed 's/.traits = 0/.stack_size = 64/' "$root/examples/unwinder/records.c" >cut.c
    build_example cut.c -o records.so
    run "$build/stepwind" "${options[@]}"
    jq -e ".cells[0] | .stack_size == 64 and .exact < $exact" result.json
}

@test "an unwinder of one's own keeps to its baseline until it is broken" {
    local options=(run --arch arm64 --case recursion --profile fp -u ./records.so --baseline mine)
    build_example "$root/examples/unwinder/records.c" -o records.so
    run -0 "$build/stepwind" "${options[@]}" --update-baseline
    run -0 "$build/stepwind" "${options[@]}"
    sed 's/? 0 : 16/? 8 : 16/' "$root/examples/unwinder/records.c" >broken.c
    build_example broken.c -o records.so
    run -1 "$build/stepwind" "${options[@]}"
    [[ $output == *'FAIL arm64/recursion/fp/records.so'* ]]
}

@test "a shared object for another version of the interface, or for none, is refused" {
    sed 's/= SW_UNWINDER_ABI/= 99/' "$root/examples/unwinder/records.c" >later.c
    build_example later.c -o later.so
    run -2 judge arm64 ./later.so
    [[ $output == *'version 99 of the interface'* ]]
    echo 'int other;' | build_example -x c - -o other.so
    run -2 judge arm64 ./other.so
    [[ $output == *stepwind_unwinder* ]]
}

@test "git bisect finds the commit that broke libdw, past those that don't build" {
    git init -q history
    cd history
    # Laid out as elfutils' build tree is.
    copy_libdw source
    printf '%s\n' /libdw /libelf >.gitignore
    echo 'install -Dt libdw source/libdw* && install -Dt libelf source/libelf.so.1' >build
    commit first
    echo 'exit 1' >>build && commit "doesn't build"
    echo '# nor does this' >>build && commit "doesn't build either"
    sed -i '2,$d' build && commit builds
    break_libdw source && commit culprit
    echo 1 >notes && commit last
    git bisect start HEAD HEAD~5
    run -0 git bisect run "$root/ci/bisect.sh" --build 'sh build' \
        run --libdw . --arch riscv64 --case recursion --profile O2 --unwinder libdw
    [[ $output == *"skipping this commit, which doesn't build"* ]]
    [[ $(git log -1 --format=%s refs/bisect/bad) == culprit ]]
}

@test "bisect skips a library that doesn't compile or load, and stops at bad usage" {
    copy_libdw lib
    patchelf --add-needed libabsent.so lib/libdw.so.1
    run -125 "$root/ci/bisect.sh" run --libdw . --arch ppc64le --case leaf -u libdw
    [[ $output == *libabsent.so* ]]
    cp -R "$(fact older-libraries libunwind)" tree
    echo '#error not yet' >>tree/include/libunwind_i.h
    run -125 "$root/ci/bisect.sh" run --libunwind tree --arch ppc64le --case leaf -u libunwind
    run -128 "$root/ci/bisect.sh" run --arch vax
    run -128 "$root/ci/bisect.sh" --build make
}
