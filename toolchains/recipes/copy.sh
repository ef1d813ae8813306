# shellcheck shell=bash
# A copy of a source tree that follows it by content.
#
# Nothing may be written to a user's tree, and most build systems refuse a path with spaces, so builds
# use a copy under work_root. A file is copied again only if its content changed, so make recompiles
# what an edit or a checkout really touched, whatever the times of the files say.

# lines_only_in A B: the names of the files whose line of checksums is in A, and not in B.
lines_only_in() { comm -23 <(sort "$1") <(sort "$2") | cut -c67-; }

# update_copy TREE COPY INPUTS: INPUTS is sha256sum's output for the files to copy, by their paths in
# TREE. COPY.inputs then holds it. Fails if TREE changed meanwhile.
update_copy() {
    local copied=$2.inputs wanted=$PWD/wanted changed=$PWD/changed
    mkdir -p "$2"
    touch "$copied"
    echo "$3" >"$wanted"
    ! cmp -s "$wanted" "$copied" || return 0
    lines_only_in "$wanted" "$copied" >"$changed"
    lines_only_in "$copied" "$wanted" | (cd "$2" && xargs -r -d '\n' rm -f --)
    # Should this be interrupted, the list must name no file that is gone or half copied.
    comm -12 <(sort "$wanted") <(sort "$copied") | sort -o "$copied"
    (cd "$1" && xargs -r -d '\n' -a "$changed" cp -fL --parents -t "$2" --) || return
    (cd "$2" && chmod -R u+w . && comm -23 <(sort "$wanted") "$copied" >"$changed.sums" &&
        { [[ ! -s $changed.sums ]] || sha256sum --check --quiet "$changed.sums"; }) || return
    (cd "$2" && { xargs -r -d '\n' -a "$changed" grep -lIZ $'\r$' -- || true; } |
        xargs -0 -r sed -i 's/\r$//')
    cp "$wanted" "$copied"
}
