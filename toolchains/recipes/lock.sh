# shellcheck shell=bash
# The lock file: the version of each package that each stage takes.
#
# A line is `STAGE INDEX PACKAGE VERSION`. INDEX is a suite, with /ARCH if it isn't the host's, and
# a source package is src:NAME. A stage's key includes its own lines and no others. A stage notes
# what it really took in `.packages`, in the same form, since a mirror may have dropped a version.

lock_file=${STEPWIND_LOCK:-$(realpath -m -- "${BASH_SOURCE[0]%/*}/../versions.lock")}
# The stage that is being built, and the file in which it notes its packages.
building='' taken_file=/dev/null

lock_text() { sed '1s/^\xef\xbb\xbf//; s/\r$//' "$lock_file"; }

lock_entries() { lock_text | awk '!/^#/ && NF { $1 = $1; print }'; }

# lock_lines STAGE
lock_lines() { lock_text | awk -v stage="$1" 'NF && $1 == stage { $1 = $1; print }'; }

check_lock_file() {
    local line
    [[ -f $lock_file && -r $lock_file ]] || die "can't read the lock file, $lock_file"
    line=$(lock_text | awk '!/^#/ && NF && (NF != 4 || $4 !~ /^[0-9]/) && !found++ { print NR }')
    [[ -z $line ]] || die "$lock_file:$line: expected STAGE INDEX PACKAGE VERSION"
}

# key_with KEY LINES: the key of a stage that takes these packages.
key_with() {
    if [[ -z $2 ]]; then
        echo "$1"
    else
        digest "$1" "$(LC_ALL=C sort <<<"$2")"
    fi
}

# locked_versions INDEX: `PACKAGE VERSION` for each that the stage being built takes from there.
locked_versions() { lock_lines "$building" | awk -v wanted="$1" '$2 == wanted { print $3, $4 }'; }

# rank_versions INDEX: orders the lines `PACKAGE VERSION` of its input, with the best of each
# package first: the locked version, the later ones from the next on, then the rest from the newest.
rank_versions() {
    {
        locked_versions "$1" | sed 's/$/ locked/'
        sed 's/$/ offered/'
    } | LC_ALL=C sort -k1,1 -k2,2V -k3,3 | uniq | awk '
        function flush() { while (count) print earlier[count--] }
        $1 != package { flush(); package = $1; reached = 0 }
        $3 == "locked" { reached = 1; next }
        reached { print $1, $2; next }
        { earlier[++count] = $1 " " $2 }
        END { flush() }'
}

# note_taken INDEX: its input is lines of `PACKAGE VERSION`.
note_taken() { awk -v start="$building $1" '{ print start, $1, $2 }' >>"$taken_file"; }

# departures NAME DIRECTORY: `PACKAGE LOCKED TAKEN` for each package that a stage didn't take as
# it is locked. LOCKED is `-` if the lock file lacks it.
departures() {
    [[ -s $2/.packages ]] || return 0
    lock_lines "$1" | awk 'FILENAME == "-" { locked[$3] = $4; next }
        locked[$3] != $4 "" { print $3, (locked[$3] == "" ? "-" : locked[$3]), $4 }' - "$2/.packages"
}

# say_departures NAME DIRECTORY
say_departures() {
    local package wanted taken unlocked=0
    while read -r package wanted taken; do
        if [[ $wanted == - ]]; then
            unlocked=$((unlocked + 1))
        else
            say "the mirror no longer has $package $wanted, so $1 took $taken"
        fi
    done < <(departures "$@")
    ((!unlocked)) || [[ -n $locking ]] ||
        say "$lock_file lacks $unlocked of the packages of $1; ci/setup.sh --lock adds them"
}

# report_departures LINES: the facts `substituted` and `unlocked`, if there are any.
report_departures() {
    local substituted unlocked
    substituted=$(awk 'NF && $2 != "-" && !seen[$0]++ { printf "%s;", $0 }' <<<"$1")
    unlocked=$(awk '$2 == "-" && !seen[$1]++ { printf "%s;", $1 }' <<<"$1")
    [[ -z $substituted ]] || report substituted "$substituted"
    [[ -z $unlocked ]] || report unlocked "$unlocked"
}

# Replaces the lock file's entries with those of its input, and keeps its comments on top.
write_lock_file() {
    local draft=$lock_file.$BASHPID
    {
        lock_text | sed -n '/^#/p'
        LC_ALL=C sort -u
    } >"$draft" || die "can't write beside the lock file, $lock_file"
    mv "$draft" "$lock_file"
}

# lock_stage NAME DIRECTORY: locks what a stage was built from.
lock_stage() {
    [[ -s $2/.packages ]] || return 0
    { lock_entries | awk -v stage="$1" '$1 != stage' && cat "$2/.packages"; } | write_lock_file
}

# newest_versions INDEX: `INDEX PACKAGE VERSION` for each package that the lock takes from there.
newest_versions() {
    local packages
    mapfile -t packages < <(lock_entries | awk -v wanted="$1" '$2 == wanted && !seen[$3]++ { print $3 }')
    [[ $1 != *-backports* ]] || has_backports || return 0
    from_index "$1" locked apt offered_now "${packages[@]}" | rank_versions "$1" |
        awk -v start="$1" '!seen[$1]++ { print start, $1, $2 }'
}

# Moves every line to the newest version that the mirror has, and builds nothing.
renew_lock_file() {
    local index newest='' renewed
    for index in $(lock_entries | awk '!seen[$2]++ { print $2 }'); do
        newest+=$(newest_versions "$index")$'\n'
    done
    renewed=$(lock_entries | awk 'FILENAME != "-" { newest[$1, $2] = $3; next }
        function say(text) { if (!said[text]++) print "setup: " text >"/dev/stderr" }
        !(($2, $3) in newest) { say($3 " is not in " $2 " of this mirror, and stays at " $4) }
        ($2, $3) in newest && newest[$2, $3] != $4 "" {
            say($3 ": " $4 " -> " newest[$2, $3]); $4 = newest[$2, $3]
        }
        { print }' <(echo "$newest") -)
    printf '%s' "${renewed:+$renewed$'\n'}" | write_lock_file
}
