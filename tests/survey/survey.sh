#!/usr/bin/env bash
# Audits the Debian packages of packages.txt, groups the faults by origins.txt, confirms them by the
# runs of runs.txt, and writes the table. It fails if a fault has no origin, or a run contradicts the
# audit. The packages and the lists of faults stay in BUILD/survey.
#
#   tests/survey/survey.sh BUILD OUTPUT
#
# shellcheck disable=SC2034,SC2154 # the recipes share these variables
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
build=$(realpath -e "$1")
output=$(realpath -m "$2")
here=$(dirname "$(realpath "$0")")
root=$here/../..
exec {progress}>&2
for recipe in "$root"/toolchains/recipes/{stage,debian}.sh; do
    # shellcheck source=/dev/null
    source "$recipe"
done
arches=(arm64 riscv64)
read -ra packages <<<"$(sed -n 's/^[^#].*: //p' "$here/packages.txt" | tr '\n' ' ')"

# Each package gets a directory to be audited in, and all are merged in root/ to be run.
unpack() {
    local package
    [[ ! -e versions.txt || versions.txt -ot $here/packages.txt ]] || return 0
    rm -rf packages root ./*.deb
    mkdir -p packages root/usr/lib
    ln -s usr/lib root/lib
    for_architecture "$arch" locked apt download_alone "${packages[@]}" >download.log
    for package in "${packages[@]}"; do
        dpkg-deb -x "$package"_*.deb "packages/$package"
        cp -alf "packages/$package/usr" root/
    done
    printf '%s\n' ./*.deb | sed 's/^..//; s/%3a/:/' | awk -F _ '{ print "version\t" $1 "\t" $2 }' >versions.txt
}

confirm() {
    local only words count=0
    cp "$here/runs.txt" .
    "$("$root/ci/setup.sh" "gcc:$arch" | sed -n 's/^bin=//p')/cc" -O2 "$here/reach.c" -o reach
    rm -f ./*.swr
    while read -r only words; do
        [[ $only == all || $only == "$arch" ]] || continue
        read -ra words <<<"$words"
        "$build/stepwind" check --unwinder cfi --sysroot root --max-instructions 1000000 \
            --module '*' --save $((++count)).swr "${words[@]}" >$count.log 2>&1 || (($? == 1)) ||
            die "${words[*]}: $(<$count.log)"
    done <runs.txt
    "$build/tests/tools/audit-against-runs" --wrong ./*.swr >runs.tsv || die "$(grep -v ^wrong runs.tsv)"
}

survey() {
    mkdir -p "$build/survey/$arch"
    cd "$build/survey/$arch"
    unpack
    (cd packages && "$build/tests/tools/list-faults" "${packages[@]}") >faults.tsv
    confirm
}

jobs=() lists=()
for arch in "${arches[@]}"; do
    survey &
    jobs+=($!)
    lists+=("arch=$arch" "$build/survey/$arch"/{versions.txt,runs.tsv,faults.tsv})
done
status=0
for job in "${jobs[@]}"; do
    wait "$job" || status=$?
done
((!status)) || exit "$status"
awk -F '\t' -v arches="${arches[*]}" -f "$here/table.awk" "$here"/{packages,origins}.txt "${lists[@]}" \
    >"$build/survey/table.md"
mv "$build/survey/table.md" "$output"
