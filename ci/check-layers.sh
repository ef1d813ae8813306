#!/usr/bin/env bash
# Refuses an include that points up the layers of docs/architecture.md, or across one. `make lint`
# calls it.
#
#   ci/check-layers.sh [ROOT]
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

# From the lowest. A folder includes only itself and the folders on earlier lines.
layers='arch
unwind
harness/support
harness/names
harness/toolchain harness/recording harness/results
harness/capture harness/import harness/worker
harness/judge
harness/export
harness/explain harness/audit harness/suite harness/bench
harness/report
harness/command'

grep -rnE --include='*.[ch]' '^\s*#\s*include\s*"' arch unwind harness | awk -v layers="$layers" '
    function folder(path, parts) {
        split(path, parts, "/")
        return parts[1] == "harness" ? parts[1] "/" parts[2] : parts[1]
    }
    BEGIN {
        for (i = split(layers, lines, "\n"); i; i--)
            for (j = split(lines[i], names, " "); j; j--)
                layer[names[j]] = i
    }
    {
        split($0, place, ":")
        split($0, quoted, "\"")
        from = folder(place[1])
        to = folder(quoted[2])
        if (!(from in layer) || !(to in layer) || quoted[2] ~ /\.\./)
            fault = "either " from " or " quoted[2] " is in no layer"
        else if (from != to && layer[to] >= layer[from])
            fault = from " may not include " quoted[2]
        else
            next
        print place[1] ":" place[2] ": " fault >"/dev/stderr"
        failed = 1
    }
    END { exit failed }'
