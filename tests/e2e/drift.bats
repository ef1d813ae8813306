#!/usr/bin/env bats
# A run with a linker that the mirror no longer has in its locked version.
# shellcheck disable=SC2016,SC2154 # jq has the $s, and core.bash sets the variables

load core

cell=(run --arch riscv64 --case plt --profile mold --unwinder libdw --baseline mine)
file=mine/riscv64/mold.txt

# Makes a baseline as an older mold would have left it, with one instruction more in a stub.
prepare() {
    run -0 stepwind "${cell[@]}" --update-baseline
    sed 's/^\(mold trixie mold\) .*/\1 2.30.0-1/' "$root/toolchains/versions.lock" >older.lock
    awk '$2 == "mold" { $3 = "2.30.0-1" } $3 == "plt" && $6 == "plt-stub" && !done++ { $7++ } 1' \
        "$file" >changed
    mv changed "$file"
}

@test "a change that comes with a substituted tool is drift, in every report, and fails nothing" {
    prepare
    run -1 stepwind "${cell[@]}"
    says 'XPASS riscv64/plt/mold/libdw'

    STEPWIND_LOCK=$PWD/older.lock run -0 stepwind "${cell[@]}" --json result.json
    says 'DRIFT riscv64/plt/mold/libdw'
    says '  drift with mold: plt '
    says 'The mirror no longer has mold 2.30.0-1, so set-up took '
    says '0 fail, 0 xpass, 0 error, 1 drift'
    holds result.json '(.substituted | map([.package, .locked]) | index([["mold", "2.30.0-1"]])) and
        (.cells[0] | .status == "drift" and .changes == null and
        (.drift | map([.tool, .expected - .found])) == [["mold", 1]])'

    run -0 stepwind report result.json --junit junit.xml --tap tap --markdown md --html html
    grep -q 'failures="0"' junit.xml
    grep -q '^ok 1 - riscv64/plt/mold/libdw drift: ' tap
    grep -qx '## Drift' md
    grep -q 'drift with mold: ' junit.xml
    grep -q '"tool":"mold"' html
}

@test "drift hides no change whose culprit is another tool's" {
    prepare
    echo 'plt libdw libc.so.6 puts truncated wrong-cfa 2' >>"$file"
    STEPWIND_LOCK=$PWD/older.lock run -1 stepwind "${cell[@]}" --json result.json
    holds result.json '.cells[0] | .status == "xpass" and (.drift | length) == 1 and
        (.changes | map(.entry)) == ["libc.so.6 puts truncated wrong-cfa"]'
}

@test "every package of the tools that the matrix needs is locked" {
    run -0 "$root/ci/setup.sh" elfutils qemu-header lld mold "gcc:$arch" "qemu:$arch" \
        "libunwind:$arch" clang:arm64
    [[ $output != *unlocked=* ]]
}
