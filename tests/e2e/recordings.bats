#!/usr/bin/env bats
# Recordings that are damaged, too large, or far from the machine that made them.
# shellcheck disable=SC2154 # core.bash sets the variables
# shellcheck disable=SC2030,SC2031 # helpers run inside the test that calls them

load core

# overwrite FILE OFFSET BYTES
overwrite() { printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }

@test "a recording is judged with no toolchain, and without the files that it ran" {
    compile guest "$guests/signals.c"
    stepwind check guest --unwinder libdw,fp --save guest.swr --json live.json || true
    rm guest
    mkdir cache
    export STEPWIND_CACHE=$PWD/cache
    run -1 stepwind check guest.swr --unwinder libdw,fp --json replay.json
    diff <(jq 'del(.cells[].source)' live.json) <(jq 'del(.cells[].source)' replay.json)
    stepwind show guest.swr --folded | grep ';inner;leaf '
    [[ -z $(ls -A cache) ]]
}

@test "an unwinder that can't be set up is skipped in a replay, unless it is asked for" {
    build_tiny
    record tiny.swr tiny
    export STEPWIND_CACHE=$PWD/tiny/cache
    run -0 stepwind check tiny.swr --json result.json
    says 'libunwind: skip: set-up could not build'
    holds result.json '.cells[] | select(.unwinder == "libdw") | .status == "pass"'
    refuses 3 'set-up failed' check tiny.swr --unwinder libunwind
}

@test "what comes before the damage is still shown and judged" {
    record whole.swr "$guests/endless.c" --max-instructions 40000
    stepwind show whole.swr >whole
    size=$(stat -c %s whole.swr)
    head -c $((size - 200)) whole.swr >cut.swr
    cp whole.swr changed.swr
    overwrite changed.swr $((size - 200)) '\xde\xad\xbe\xef'
    refuses 2 'the file is cut short' show cut.swr
    refuses 2 'changed.swr: damaged at offset ' show changed.swr
    for file in cut.swr changed.swr; do
        stepwind show $file >shown || true
        count=$(grep -c snapshot shown)
        ((count >= 16384 && count < 40000))
        cmp -n "$(stat -c %s shown)" whole shown
        run -2 stepwind check $file --unwinder libdw --json result.json
        holds result.json ".cells[0] | .status == \"error\" and .snapshots == $count"
        stepwind show $file --snapshot 16000 | cmp - <(stepwind show whole.swr --snapshot 16000)
    done
}

@test "a recording of a later format, or mangled as text, is refused" {
    build_tiny
    record tiny.swr tiny
    sed 's/\r$//' tiny.swr >text.swr
    refuses 2 'text.swr: not a stepwind recording' check text.swr
    overwrite tiny.swr 8 '\x03'
    refuses 2 'a recording of format 3, but this stepwind reads only up to 2' check tiny.swr
}

# limit THING MOST BEYOND MEBIBYTES MESSAGE
limit() {
    echo "$1:"
    "$build/tests/tools/make-oversized" "$1" "$2" tiny most.swr
    stepwind show most.swr --folded >/dev/null
    "$build/tests/tools/make-oversized" "$1" "$3" tiny beyond.swr
    capped "$4" refuses 2 "$5" show beyond.swr
    capped "$4" refuses 2 "$5" check beyond.swr --unwinder fp --jobs 1
}

@test "a recording at each limit is read, and one beyond it is refused in little time and memory" {
    build_tiny
    limit modules 4096 4097 100 'beyond the limit of 4096 modules'
    limit areas 4096 4097 100 'beyond the limit of 4096 ranges of memory'
    limit snapshots 65536 65537 100 'a chunk has more snapshots than the format allows'
    limit heading 1000000 $((1 << 20)) 100 'a chunk is larger than the format allows'
    limit depth $((1 << 20)) $((1 << 20 | 1)) 100 'beyond the limit of 1048576 frames'
    limit stack $((256 << 20)) $((257 << 20)) 400 'beyond the limit of 268435456 bytes of stack'
    capped 100 refuses 3 "there isn't enough memory" show most.swr
    limit growth 4096 $((257 << 20)) 400 'beyond the limit of 268435456 bytes of stack'
}

@test "amendments beyond the limit are refused before all of them are in memory" {
    build_tiny
    limit amendments 1000 $((3 << 22)) 700 'beyond the limit of 4194304 amendments'
    limit far-amendments 1000 $((3 << 22)) 700 'more amendments than the format allows'
}

@test "a chunk that claims to be huge is refused before it is read" {
    build_tiny
    record tiny.swr tiny
    # The size field of the chunk that follows the heading.
    offset=$((12 + 32 + $(od -An -tu4 --endian=little -j 16 -N 4 tiny.swr)))
    overwrite tiny.swr $((offset + 8)) '\x01\x00\x00\x40'
    capped 100 refuses 2 "damaged at offset $offset: a chunk is larger than the format allows" \
        show tiny.swr
}
