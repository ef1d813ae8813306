# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154,SC2016 # the tests share these variables, and $ is jq's
# Results for the tests of the reports, small enough to be summed by hand.

load core

read -r -d '' builders <<'JQ' || true
def mismatch($kind; $cause; $function; $count):
    {$kind, $cause, $function, module: "program", snapshots: $count, instructions: 1, first: 7,
     blame: ({"plt-stub": "no-tables", "wrong-cfa": "tables", "stale-cache": "unwinder", "perf-crash": "perf"}[$cause] // "method")};
def cell($name; $status; $snapshots; $mismatches):
    ($name | split("/")) as [$arch, $case, $profile, $unwinder] |
    {$arch, $case, $profile, $unwinder, source: "live", $status, $snapshots, $mismatches,
     exact: ($snapshots - ([$mismatches[].snapshots] | add // 0)), unjudged: 0};
def unjudged($name; $status; $reason): cell($name; $status; 0; []) + {$reason};
def results: {format: 1, tools: {libdw: "0.192"}, cells: .};
JQ

# build FILE FILTER [JQ_OPTION...]: the filter gives results, and may use the builders.
build() { jq -n "${@:3}" "$builders $2" >"$1"; }

# One cell of each status. csky's is replayed, and rests on ports.
every_status() {
    build "$1" '[
        cell("riscv64/leaf/O2/libdw"; "pass"; 100; []),
        cell("riscv64/plt/O2/libdw"; "xfail"; 100;
             [mismatch("truncated"; "plt-stub"; "puts@plt"; 10) + {excerpt: "jalr t1,t3"}]),
        cell("riscv64/plt/O2/libunwind"; "fail"; 100;
             [mismatch("wrong-frame"; "wrong-cfa"; "main"; 50)]) +
            {changes: [{entry: "program main wrong-frame wrong-cfa", expected: 0, found: 1}],
             reproduce: "stepwind run --case plt --libunwind mine", reproducer: "kept/plt.swr",
             inspect: "stepwind explain kept/plt.swr --snapshot 7"},
        cell("arm64/plt/O2/libdw"; "xpass"; 100; []),
        unjudged("arm64/descriptors/O2/libdw"; "skip"; "only ELFv1 has them"),
        unjudged("arm64/tls/O2/libunwind"; "error"; "no compiler\nsecond line"),
        cell("csky/leaf/freestanding/libunwind"; "pass"; 40; []) + {source: "replay"}
    ] | results + {tools_by_arch: {csky: {qemu: $port, libunwind: $port}}}' \
        --arg port "1.0 with stepwind's csky port"
}

# Wrong walks of several blames, and builds with and without frame pointers.
blamed_results() {
    build "$1" '
        def wrong($cause; $count): mismatch("truncated"; $cause; {"stale-cache": "own"}[$cause] // "f"; $count);
        [cell("arm64/leaf/O2/libunwind"; "xfail"; 100; [wrong("wrong-cfa"; 100)]),
         cell("arm64/plt/O2/libunwind"; "xfail"; 100; [wrong("wrong-cfa"; 90), wrong("stale-cache"; 3)]),
         cell("arm64/signal/O2/libunwind"; "xfail"; 100; [wrong("wrong-cfa"; 60), wrong("stale-cache"; 30)]),
         cell("arm64/leaf/O2/fp"; "xfail"; 100; [wrong("no-frame-record"; 50)]),
         cell("arm64/leaf/no-fp/fp"; "xfail"; 100; [wrong("no-frame-record"; 100)]),
         cell("riscv64/leaf/O2/fp"; "xfail"; 100; [wrong("no-frame-record"; 99)]),
         cell("riscv64/leaf/O0/fp"; "xfail"; 100; [wrong("no-frame-record"; 20)]),
         cell("riscv64/leaf/O2/perf-libdw"; "xfail"; 100;
              [wrong("plt-stub"; 7), wrong("perf-crash"; 2), wrong("stale-cache"; 1)]),
         cell("riscv64/leaf/O2/cfi"; "xfail"; 100; [wrong("wrong-cfa"; 4)])] | results'
}

# Every built-in unwinder on every architecture, with the widest figures.
whole_headline() {
    build "$1" '[("riscv64", "arm64", "ppc64", "ppc64le", "loongarch64", "csky") as $arch |
        ("perf-libdw", "perf-libunwind", "libdw", "libunwind", "fp", "libdw+", "libunwind+", "fp+", "cached",
         "libgcc", "libunwind-local", "llvm-libunwind", "cfi") as $unwinder |
        cell("\($arch)/signal-alternate-stack/fp/\($unwinder)"; "fail"; 9000;
             [mismatch("truncated"; "stale-cache"; "f"; 4000)]) +
        {endings: {clean: 5000, error: 4000}, frames: {found: 1000, right_sp: 999, right_registers: 2}}] | results'
}

# Markup for each format, and what a reader should see of it where control characters can't be.
hostile_tail=$' </script><img src=x onerror=alert(1)> ]]> &amp; "q" \'a\' | **b** `c` [d](e) http://f.example \\ # TODO é'
hostile=$'x\e[31m\nnot ok 9\r'$hostile_tail
hostile_shown='x?[31m?not ok 9?'$hostile_tail

# Every string that a user's file can reach is that text.
hostile_results() {
    build "$1" '
        def named: .arch = $x | .profile = $x | .unwinder = $x;
        [(cell("a/b/c/d"; "fail"; 10; [mismatch("truncated"; "wrong-cfa"; $x; 4) + {module: $x, excerpt: $x}]) |
          named | .case = $x) +
         {reproduce: $x, inspect: $x, reproducer: $x, changes: [{entry: $x, expected: 0, found: 4}]},
         (unjudged("a/skipped/c/d"; "skip"; $x) | named)] |
        results + {tools: {($x): $x}, tools_by_arch: {($x): {($x): $x}},
                   baseline_tools: {($x): {($x): $x}},
                   bench: {format: 1, processor: $x, rounds: 1, stack_size: 0, workloads: [],
                           results: [{arch: $x, unwinder: $x, workload: $x, snapshots: 1, reason: $x}]}}' \
        --arg x "$hostile"
}

# Two cases with and without frame pointers, and a third that libdw didn't get.
frame_pointer_results() {
    build "$1" '
        def stack($mean; $most): {stack_bytes: {$mean, $most}};
        [cell("riscv64/one/O2/fp"; "pass"; 100; []) + {code_bytes: 1000},
         cell("riscv64/two/O2/fp"; "pass"; 800; []) + {code_bytes: 3000},
         cell("riscv64/one/fp/fp"; "xfail"; 120; [mismatch("missing-frame"; "no-frame-record"; "f"; 50),
              mismatch("extra-frame"; "no-frame-record"; "g"; 20)]) + {code_bytes: 1100},
         cell("riscv64/two/fp/fp"; "xfail"; 880; [mismatch("missing-frame"; "no-frame-record"; "f"; 100),
              mismatch("truncated"; "no-frame-record"; "g"; 25), mismatch("wrong-frame"; "no-frame-record"; "h"; 5)]) + {code_bytes: 3060},
         cell("riscv64/three/fp/fp"; "xfail"; 5000; [mismatch("truncated"; "no-frame-record"; "f"; 5000)]),
         cell("riscv64/one/fp/libdw"; "pass"; 120; []) + stack(100; 8192) + {code_bytes: 1100},
         cell("riscv64/two/fp/libdw"; "xfail"; 880; [mismatch("truncated"; "plt-stub"; "f"; 10)]) +
             stack(300; 8193) + {code_bytes: 3060}] | results'
}

timings() {
    build "$1" '
        def times($time): {ns_per_frame: $time, lowest: $time, highest: $time, walks_per_second: 1000};
        def timing($unwinder; $time): times($time) + {arch: "arm64", workload: "real", $unwinder,
            snapshots: 10, exact: 10, speedup: (1200 / $time), frames_per_walk: 5, peak_bytes: 0,
            cold: times($time * 4)};
        {format: 1, processor: "a processor", rounds: 1, stack_size: 0, workloads: [],
         results: [timing("libdw"; 1200), timing("cached"; 15)]}'
}
