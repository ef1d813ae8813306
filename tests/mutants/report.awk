# Lays out the tables that report.sh gathers.

BEGIN { FS = "\t" }

function share(some, all) { return all ? sprintf("%.1f%%", 100 * some / all) : "-" }

function quoted(text) {
    gsub(/\|/, "\\|", text)
    return "`" text "`"
}

function change(name, old, new) {
    if (name ~ /:delete$/)
        return "statement deleted"
    return new == " " ? quoted(old) " dropped" : quoted(old) " to " quoted(new)
}

function count(library, classes,    class, total, i) {
    for (i = split(classes, class, " "); i; i--)
        total += found[library, class[i]]
    return total + 0
}

function row(title, classes) {
    printf "| %s | %d | %d | %d |\n", title, count("libdw", classes), count("libunwind", classes),
           count("both", classes)
}

function score(title, classes,    library, i) {
    printf "| %s |", title
    for (i = 1; i <= split("libdw libunwind both", library, " "); i++)
        printf " %s |", share(count(library[i], "caught"), count(library[i], "caught " classes))
    print ""
}

function list(title, class, last_column) {
    if (class in lines)
        printf "\n## %s\n\n| Mutant | Change | %s |\n|---|---|---|\n%s", title, last_column, lines[class]
}

part == "coverage" {
    coverage = coverage sprintf("| %s | `%s` | %d | %d | %s |\n", $1, $2, $4, $3, share($3, $4))
    ran += $3
    all += $4
}

part == "mutants" {
    found[$1, $6]++
    found["both", $6]++
    place = $2
    sub(/:[a-z-]+$/, "", place)
    lines[$6] = lines[$6] sprintf("| `%s` | %s | %s%s |\n", place, change($2, $3, $4),
                                  $5 == "unreached" ? "Never runs. " : "", $7)
    if ($7 == "") {
        print "survivors.tsv has no reason for " $2 >"/dev/stderr"
        unexplained = 1
    }
}

END {
    print "# Mutants\n"
    printf "`make mutants` wrote this page, for libdw %s and libunwind %s. With seed %d it drew\n",
           libdw, libunwind, seed
    printf "%d of the %d faults that its operators can make. The %d that don't compile are not counted.\n",
           count("both", "caught missed bad-input unreachable equivalent uncompiled"), faults,
           count("both", "uncompiled")
    print "[The method](../docs/mutants.md) defines the classes. The survivors' classes and reasons are model-labelled.\n"
    print "| | libdw | libunwind | Both |\n|---|---:|---:|---:|"
    row("Mutants", "caught missed bad-input unreachable equivalent")
    row("Caught", "caught")
    row("Missed", "missed")
    row("Differ only on bad input", "bad-input")
    row("Unreachable", "unreachable")
    row("Equivalent", "equivalent")
    score("**Score**: caught, of caught and missed", "missed")
    score("If those that need bad input count as missed", "missed bad-input")
    score("Caught, of all", "missed bad-input unreachable equivalent")
    print "\n## Line coverage\n\nBy gcov, over the quick set on all six targets. No line is left out.\n"
    print "| Library | File | Lines | Run | Share |\n|---|---|---:|---:|---:|"
    printf "%s| Both | | %d | %d | %s |\n", coverage, all, ran, share(ran, all)
    list("Missed", "missed", "Why")
    list("Differ only on bad input", "bad-input", "Why")
    list("Unreachable", "unreachable", "Why")
    list("Equivalent", "equivalent", "Why")
    list("Caught", "caught", "The first cell that failed, and its entry")
    exit unexplained
}
