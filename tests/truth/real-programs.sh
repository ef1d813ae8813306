#!/usr/bin/env bash
# Judges `cached` on 10 million instructions each of Debian's python3, openssl, ripgrep and luajit,
# and of a Go program. It fails if the truth is lost anywhere, but not for a mismatch.
#
#   tests/truth/real-programs.sh BUILD_DIRECTORY [ARCH,..]
#
# The results stay in BUILD_DIRECTORY/real-programs. PROGRAMS and UNWINDER narrow or change the run.
set -euo pipefail
build=$(realpath -e "$1")
cd "$(dirname "$0")/../.."
out=$build/real-programs
instructions=10000000
failed=0 judged=0

# judge NAME PROGRAM ARGUMENT...
judge() {
    [[ ,${PROGRAMS:-$1}, == *,$1,* ]] || return 0
    local stem=$out/$arch-$1
    judged=1
    rm -f "$stem.json"
    "$build/stepwind" check --sysroot "$sysroot" --unwinder "${UNWINDER:-cached}" --timeout 900 \
        --max-instructions $instructions --save "$stem.swr" --json "$stem.json" "${@:2}" \
        >"$stem.txt" 2>&1 || true
    if [[ -s $stem.json ]] && jq -e --argjson wanted $instructions '.cells[0] |
        (.losses | length) == 0 and .snapshots + .unjudged == $wanted' "$stem.json" >/dev/null; then
        jq -r --arg name "$arch $1" '.cells[0] |
            "\($name): none lost, \(.unjudged) unjudged, \(.exact) of \(.snapshots) exact"' "$stem.json"
    else
        tail -n 20 "$stem.txt"
        echo "$arch $1: FAILED to keep the truth for $instructions instructions"
        failed=1
    fi
}

mkdir -p "$out"
arches=${2:-arm64,riscv64}
for arch in ${arches//,/ }; do
    sysroot=$(ci/setup.sh "real-programs:$arch" | sed -n 's/^sysroot=//p')
    bin=$sysroot/usr/bin
    judge python3 "$bin/python3" --env "PYTHONHOME=$sysroot/usr" \
        --stdin tests/truth/workload.py -- -B -S -
    judge openssl "$bin/openssl" --env OPENSSL_CONF=/dev/null -- genpkey -algorithm EC \
        -pkeyopt group:P-256 -aes256 -pass pass:word
    judge ripgrep "$bin/rg" -- --threads 2 --count '(?i)\b\w+error\(.*\d' "$sysroot/usr/lib"
    judge luajit "$bin/luajit" --stdin tests/truth/workload.lua -- -
    tests/truth/build-go.sh "$arch" tests/guests/goroutines.go "$out/goroutines"
    judge go "$out/goroutines" --from main.main -- for-ever
done
((judged)) || { echo "$0: PROGRAMS names none of the programs: $PROGRAMS" >&2 && exit 2; }
exit $failed
