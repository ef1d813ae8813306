# The figures of docs/benchmark.md and the README, from the results of `stepwind bench`: those of
# every target as the input, and those with framehop as $framehop. Each block starts with "@NAME".

def whole: round | tostring | sub("(?<a>[0-9])(?<b>[0-9]{3})$"; "\(.a),\(.b)");
def tenths: (. * 10 | round) as $n | "\($n / 10 | floor).\($n % 10)";
def figure: if . == null then "" elif . < 19.95 then tenths else whole end;
def span: map(select(. != null)) | [min, max] | map(figure)
    | if .[0] == .[1] then .[0] else join(" to ") end;
def row: "| " + join(" | ") + " |";
def head: row, "|---|" + "---:|" * (length - 1);
def in_order: reduce .[] as $item ([]; if index([$item]) then . else . + [$item] end);

# One object for each architecture and workload, with each unwinder's result under its name.
def runs: .results as $all | $all | map([.arch, .workload]) | in_order
    | map(. as [$arch, $workload] | {$arch, $workload}
        + ($all | map(select(.arch == $arch and .workload == $workload)
            | if .reason then error("\(.unwinder) on \($arch), \($workload): \(.reason)") else . end)
            | INDEX(.unwinder | sub(".*framehop.*"; "framehop"))));
def on($workload): map(select(.workload == $workload));

def against($name): .[$name].ns_per_frame / .cached.ns_per_frame;
def against_libdw: .cached.speedup;
def cold: 1 / .cached.cold.speedup;
# Where the compiler makes no frame records, fp stops at once, and its time says nothing.
def has_records: .fp.frames_per_walk * 2 > .cached.frames_per_walk;
def fp_time: if has_records then .fp.ns_per_frame else null end;
def to_fp: if has_records then 1 / against("fp") else null end;
def exact: 100 * .exact / .snapshots | if . == 100 then "100%" else "\(. * 10 | floor / 10 | tenths)%" end;

def target($words; $kind; $bound; measure):
    map(. + {value: measure} | select(.value != null))
    | map(select(if $kind == "at least" then .value < $bound else .value > $bound end)) as $misses
    | [$words, "\($kind) \($bound)", (map(.value) | span),
       ($misses | group_by(.workload) | map("`\(.[0].workload)` on \(map(.arch) | join(", "))") | join("; "))]
    | row;

runs as $runs | ($runs | on("real")) as $real
| ($framehop[0] | runs) as $hops | ($hops | map(select(.workload | contains(",") | not))) as $whole_hops
| "@workloads",
  "These are medians of \(.rounds) rounds on \(.processor // "an unnamed processor"). Each range is over \($real | map(.arch) | join(", ")).",
  "",
  (["Workload", "`cached`, ns a frame", "libdw ÷ cached", "libunwind ÷ cached", "cached ÷ fp", "Cold, cached ÷ libdw"] | head),
  ($runs | map(.workload) | in_order[] as $name | $runs | on($name)
      | ["`\($name)`", (map(.cached.ns_per_frame), map(against_libdw), map(against("libunwind")), map(to_fp), map(cold) | span)]
      | row),

  "@real",
  (["", "libdw", "libunwind", "With 8,192 rules", "fp", "cached", "`cached` is exact"] | head),
  ($real[] | [.arch, ((.libdw, .libunwind, .["libunwind (large cache)"] | .ns_per_frame), fp_time, .cached.ns_per_frame | figure),
      (.cached | exact)] | row),

  "@framehop",
  (["Workload", "framehop, ns a frame", "`cached`", "framehop ÷ cached", "framehop is exact", "The ratio where both are exact",
      "Cold, cached ÷ framehop"] | head),
  ($whole_hops[] | .workload as $name
      | ["`\($name)`", (.framehop.ns_per_frame, .cached.ns_per_frame, against("framehop") | figure), (.framehop | exact),
         ($hops | map(select(.workload | startswith($name + ",")) | against("framehop")) | span),
         (.cached.cold.ns_per_frame / .framehop.cold.ns_per_frame | figure)] | row),

  "@targets",
  (["Ratio of times", "Target", "Measured", "Missed by"] | row), "|---|---|---:|---|",
  ($real | target("libdw ÷ cached, on `real`"; "at least"; 80; against_libdw),
      target("libunwind ÷ cached, on `real`"; "at least"; 80; against("libunwind")),
      target("cached ÷ fp, on `real`"; "at most"; 1.5; to_fp)),
  ($runs | on("coroutines") | target("libdw ÷ cached, on `coroutines`"; "at least"; 20; against_libdw)),
  ($whole_hops | target("framehop ÷ cached, on each workload"; "at least"; 2; against("framehop"))),
  ($runs | target("Cold, cached ÷ libdw, on each workload"; "at most"; 2; cold)),

  "@summary",
  "Over the benchmark's workloads and targets, `cached`, stepwind's own unwinder, walks a frame in \($runs | map(.cached.ns_per_frame) | span) ns once it has met the code.",
  "That is \($runs | map(against_libdw) | span) times as fast as libdw, \($runs | map(against("libunwind")) | span) times as fast as libunwind set up as perf has it,",
  "and on arm64 \($whole_hops | map(against("framehop")) | span) times as fast as framehop. It takes \($runs | map(to_fp) | span) times as long as the frame-pointer walk.",
  "Its first walk, which checks the CFI against the code, takes \($runs | map(cold) | span) times as long as libdw's."
