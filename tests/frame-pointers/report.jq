# Writes the comparison as Markdown. Its input is an array of the lines of figures.jq, and $arches
# names every architecture, between spaces.

def mean(f): map(f) | add / length;
def commas: tostring | if length > 3 then (.[:-3] | commas) + "," + .[-3:] else . end;
def tenths: "\(. / 10 | floor).\(. % 10)%";
# Rounded down, so that only all of them is 100%.
def share: if . == 0 then "0" else . * 1000 + 1e-9 | floor | tenths end;
def growth: (. - 1) * 1000 | round | (if . < 0 then "−" else "+" end) + (fabs | tenths);
def row: "| \(join(" | ")) |";
def table($left; $heading; rows):
  ($heading | row), ([$heading | keys[] | if . < $left then "---" else "---:" end] | row),
  (rows | row), "";

# These take the lines of one architecture. Each program counts the same, however long it runs.
def head: map(select(.tools)) | first;
def runs($build; $unwinder): map(select(.build == $build and .unwinder == $unwinder));
def exact(view): mean(view | .exact / .snapshots);
def only_caller: mean(.whole | .only_caller_lost / .snapshots);
def instructions($build): runs($build; "fp") | map({(.program): .instructions}) | add;
def more_instructions:
  instructions("without") as $less | instructions("with") | to_entries | mean(.value / $less[.key]);
def more_code: head.code | .with / .without;

# What a method adds to a sample, by the layout in perf_event_open(2). A chain has its length and
# a marker. Registers have a word before them, and a copy of the stack has one on each side.
def chain_bytes: mean(8 * (2 + .frames)) | round;
def link_register_bytes: 16;
def copy_bytes($registers): 8 * (3 + $registers) + .[0].cut.stack_size;

def main_cause(view):
  reduce (.[] | view | .snapshots as $all | .causes | to_entries[] | .value /= $all) as $cause
    ({}; .[$cause.key] += $cause.value)
  | to_entries | max_by(.value) | if . then "`\(.key)`" else "" end;

def nanoseconds: if .[0].nanoseconds then mean(.nanoseconds) | round | commas else "–" end;

def pointer_row($name; $more_bytes):
  . as $arch | runs("with"; $name)
  | ["`\($name)`", main_cause(.whole), (exact(.whole) | share), (only_caller | share), "–",
     ($arch | more_instructions, more_code | growth), (chain_bytes + $more_bytes | commas),
     nanoseconds];

def dwarf_row($name):
  head.registers as $registers | runs("without"; $name) | select(length > 0)
  | ["`\($name)`", main_cause(.cut),
     (if .[0].whole then exact(.whole), only_caller | share else "–", "–" end),
     (exact(.cut) | share), "0", "0", (copy_bytes($registers) | commas), nanoseconds];

def sentence:
  def score($build; $name): runs($build; $name) | exact(.whole);
  (score("with"; "fp+") - score("without"; "fp+") < 0.01 and score("without"; "fp+") > 0.5) as $free
  | (if $free then "without" else "with" end) as $build
  | (more_instructions | growth | ltrimstr("+") + " to the instructions run") as $cost
  | "- **\(head.arch):** "
    + if score($build; "fp+") < 0.01 then
        "rebuilding with frame pointers adds \($cost) and gains nothing, since the kernel's walk "
        + "still gets under 1% of stacks exact"
      else
        if $free then "with no rebuild, and so at no cost, "
        else "rebuilding with frame pointers adds \($cost), and "
        end
        + "the kernel's walk gets \(score($build; "fp") | share) of stacks exact, or "
        + "\(score($build; "fp+") | share) with its first step corrected"
      end
    + "; DWARF (libdw) gets "
    + (runs("without"; "libdw")
       | "\(exact(.cut) | share) from perf's 8 KiB of stack, or \(exact(.whole) | share) from all of it.");

def section:
  "### \(head.arch)", "",
  table(2; ["Method", "Commonest miss", "Exact", "Loses only the caller", "Exact in 8 KiB",
            "Instructions", "Code size", "Bytes a sample", "ns a sample"];
        pointer_row("fp"; 0), pointer_row("fp+"; link_register_bytes),
        dwarf_row("libdw", "libunwind", "cached", "perf-libdw"));

def mixed_rows:
  ("fp", "fp+", "libdw") as $name
  | [head.arch, "`\($name)`", (runs("with", "mixed", "without"; $name) | exact(.whole) | share)];

def program_rows:
  . as $arch | (runs("with"; "fp")[].program) as $program | map(select(.program == $program))
  | [($arch | head.arch), $program, (runs("without"; "fp")[0].whole.snapshots | commas),
     (more_instructions | growth),
     (runs("with"; "fp", "fp+"), runs("without"; "libdw") | exact(.cut // .whole) | share)];

def tools_row:
  head | [.arch, (.tools | .gcc, .glibc, .bzip2, .duktape, .lua, "`\(.with_flags)`"),
          .processor // "–"];

. as $lines | ($arches | split(" ")) as $all
| [$all[] as $arch | $lines | map(select(.arch == $arch)) | select(length > 0)] as $measured
| ($all - map(.arch)) as $missing
| "# Frame pointers against DWARF", "",
  "If everything is rebuilt with frame pointers, how good are the stacks, and what does each method cost?",
  "`make frame-pointers` wrote this page. [The manual](../docs/frame-pointers.md) has the method and its limits.", "",
  ($measured[] | sentence),
  ($missing[] | "- **\(.):** not measured. `make frame-pointers ARCH=\(.)` adds it."), "",
  "Where no rebuild is needed, the sentence has the figures under *None with*, below. [The findings](../docs/findings.md#frame-pointers)",
  "say why the kernel's walk fails on csky, and on loongarch64 in mixed builds.", "",
  "## First answer: everything rebuilt", "",
  "`fp` is the kernel's walk, and `fp+` corrects its first step from the link register. Both ran on glibc, libgcc and",
  "programs with frame pointers, and their instructions and code size are the growth over the same without. The others",
  "read DWARF tables, and ran on the builds without. *Exact in 8 KiB* gives them only perf's default copy of the stack.", "",
  ($measured[] | section),
  "## Second answer: mixed builds", "",
  "The exact share when only the programs have frame pointers, and run on Debian's glibc as it is today (on csky, on",
  "the toolchain's). [The matrix](matrix.md#frame-pointers-against-dwarf) has the same for the suite's own hard cases.", "",
  table(2; ["Arch", "Method", "All with frame pointers", "Mixed", "None with"]; $measured[] | mixed_rows),
  "## Each program", "",
  table(2; ["Arch", "Program", "Samples", "Instructions", "`fp`", "`fp+`", "`libdw` in 8 KiB"];
        $measured[] | program_rows),
  "## Tools", "",
  ([table(8; ["Arch", "GCC", "glibc", "bzip2", "Duktape", "Lua", "Flags with frame pointers", "Timed on"];
          $measured[] | tools_row)] | .[:-1][])
