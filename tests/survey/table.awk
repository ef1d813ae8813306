# Writes the survey's tables, for survey.sh. Its input is packages.txt and origins.txt, and then each
# architecture's versions, the instructions that runs found wrong, and its faults.

function grouped(number,    text) {
    for (text = ""; number >= 1000; number = int(number / 1000))
        text = sprintf(",%03d%s", number % 1000, text)
    return (number + 0) text
}

function add_counts(key,    i) {
    for (i = 3; i <= 7; i++)
        counts[key, arch, i] += $i
}

function print_counts(title, key,    a, i) {
    printf "| %s |", title
    for (a = 1; a <= arch_count; a++)
        for (i = 3; i <= 7; i++)
            if (i != 4)
                printf " %s |", grouped(counts[key, arch_names[a], i])
    print ""
}

function print_head(title, columns,    a, rule) {
    printf "| %s |", title
    for (a = 1; a <= arch_count; a++) {
        printf " %s: functions | Wrong | Undecided | Without CFI |", arch_names[a]
        rule = rule "---:|---:|---:|---:|"
    }
    print "\n|" columns rule
}

function origin_of(fault,    i) {
    for (i = 1; i <= pattern_count; i++)
        if (fault ~ patterns[i])
            return pattern_origin[i]
    print "survey: origins.txt has nothing for " fault >"/dev/stderr"
    unexplained = 1
}

function count_once(what, origin, key) {
    if ((what, origin, key) in counted)
        return 0
    counted[what, origin, key]
    return ++totals[what, origin]
}

/^#/ || /^$/ { next }

FILENAME ~ /packages.txt$/ {
    split($0, halves, ": ")
    if (halves[1] != kinds[kind_count])
        kinds[++kind_count] = halves[1]
    for (i = 1; i <= split(halves[2], names, " "); i++) {
        kind_of[packages[++package_count] = names[i]] = halves[1]
        kind_size[halves[1]]++
    }
    next
}

FILENAME ~ /origins.txt$/ {
    if (/^\[/) {
        origins[++origin_count] = substr($0, 2, length($0) - 2)
    } else if (split($0, halves, " = ") == 2) {
        words[halves[1]] = halves[2]
    } else {
        for (word in words)
            if (at = index($0, word))
                $0 = substr($0, 1, at - 1) words[word] substr($0, at + length(word))
        patterns[++pattern_count] = $0
        pattern_origin[pattern_count] = origin_count
    }
    next
}

{ depth = split($2, path, "/") }
$1 == "version" && !index(" " versions[$2] ",", " " $3 ",") { versions[$2] = versions[$2] (versions[$2] ? ", " : "") $3 }
$1 == "wrong" { ran_wrong[arch, $2, $3] }
/^in all: / { runs[arch] = substr($0, 9) }

$1 == "file" {
    add_counts(path[1])
    add_counts(kind_of[path[1]])
    add_counts("all")
}

$1 == "fault" {
    origin = origin_of(arch " " $2 " " $3 " " $5 " " $6)
    count_once("functions", origin, arch SUBSEP $2 SUBSEP $3)
    if (count_once("arches", origin, arch))
        origin_arches[origin] = origin_arches[origin] (origin_arches[origin] ? ", " : "") arch
    if (count_once("packages", origin, path[1]))
        origin_packages[origin] = origin_packages[origin] (origin_packages[origin] ? ", " : "") path[1]
    if ((arch, path[depth], $4) in ran_wrong)
        count_once("ran", origin, arch SUBSEP $2 SUBSEP $3)
}

END {
    if (unexplained)
        exit 1
    arch_count = split(arches, arch_names, " ")
    print "# The CFI of " package_count " Debian 13 packages\n"
    print "`make survey` writes this page. [The audit](../docs/audit.md#the-survey) defines its terms, and"
    print "[the findings](../docs/findings.md#the-survey-of-debian-13) describe each origin.\n"
    print "## By kind\n"
    print_head("Kind | Packages", "---|---:|")
    for (i = 1; i <= kind_count; i++)
        print_counts(kinds[i] " | " kind_size[kinds[i]], kinds[i])
    print_counts("All | " package_count, "all")

    print "\n## By origin\n"
    print "A function can have faults of several origins. The last column counts those in which a run found the same"
    print "instruction wrong.\n"
    print "| Origin | On | Packages | Functions | Also by a run |\n|---|---|---|---:|---:|"
    for (i = 1; i <= origin_count; i++)
        if (totals["functions", i])
            print "| " origins[i] " | " origin_arches[i] " | " origin_packages[i] " | " \
                grouped(totals["functions", i]) " | " grouped(totals["ran", i]) " |"
    print "\nThe distinct instructions of those runs, held against the audit:\n"
    for (a = 1; a <= arch_count; a++)
        print "- " arch_names[a] ": " runs[arch_names[a]]

    print "\n## By package\n"
    print_head("Package | Version", "---|---|")
    for (i = 1; i <= package_count; i++)
        print_counts(packages[i] " | " versions[packages[i]], packages[i])
}
