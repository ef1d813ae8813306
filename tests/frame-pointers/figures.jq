# Reduces the results of one architecture, in files named BUILD-PROGRAM.{whole,cut,bench}.json, to
# a line for the architecture and one for each build, program and unwinder.

def refuse($why): error("\(input_filename): \($why)");

def checked:
  if .status == "error" then refuse(.reason)
  elif .guest.ended != "exit" or .guest.status != 0 then refuse("the program failed")
  else . end;

def causes: reduce .mismatches[] as $one ({}; .[$one.cause] += $one.snapshots);

def figures($kind):
  if $kind == "bench" then
    .processor as $processor | .results[] | select(.unwinder | contains(" (") | not)
    | if .reason then refuse("\(.unwinder): \(.reason)") else . end
    | {unwinder, $processor, frames: (.frames_per_walk * 100 | round / 100),
       nanoseconds: (1e9 / .walks_per_second | round)}
  else
    .cells[] | select(.status != "skip") | checked
    | if $kind == "cut" then {unwinder, cut: {stack_size, snapshots, exact, causes: causes}}
      else {unwinder, instructions: ((.snapshots + .unjudged) * (.stride // 1)), stride,
            whole: {snapshots, exact, only_caller_lost: (.only_caller_lost // 0), causes: causes}}
      end
  end;

[inputs
 | (input_filename | capture("(?<build>[a-z]+)-(?<program>[^/.]+)\\.(?<kind>[a-z]+)\\.json$")) as $name
 | {$arch, build: $name.build, program: $name.program} + figures($name.kind)]
| {$arch, $code, $registers, processor: (map(.processor // empty) | first),
   stride: (map(.stride // empty) | first),
   tools: ($facts | [capture("\n(?<key>gcc|glibc|bzip2|duktape|lua|with(out)?_flags)=(?<value>.*)"; "g")]
           | from_entries)},
  (group_by([.build, .program, .unwinder])[] | add | del(.processor, .stride))
