#!/usr/bin/env bats
# The lint that keeps includes pointing down.
# shellcheck disable=SC2154 # core.bash sets the variables

load core

# includes FILE HEADER: checks a tree that has only this include.
includes() {
    rm -rf tree
    mkdir -p tree/{arch,unwind,harness} "tree/${1%/*}"
    printf '#include <glib.h>\n#include "%s"\n' "$2" >"tree/$1"
    run "$root/ci/check-layers.sh" tree
}

@test "an include may point down, or stay in its folder" {
    includes harness/report/a.c harness/explain/b.h
    ((status == 0))
    includes harness/capture/gdb/a.c harness/capture/b.h
    ((status == 0))
}

@test "one that points up or across, or has no layer, is refused by file and line" {
    includes harness/judge/a.c harness/report/b.h
    ((status == 1))
    says 'harness/judge/a.c:2: harness/judge may not include harness/report/b.h'
    for pair in 'harness/bench/a.c harness/suite/b.h' 'arch/csky/a.h unwind/b.h' \
        'harness/misc/a.c arch/b.h' 'harness/judge/a.c harness/judge/../report/b.h'; do
        includes "${pair% *}" "${pair#* }"
        ((status == 1))
    done
}
