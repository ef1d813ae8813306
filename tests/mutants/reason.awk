# Prints the class and the reason that survivors.tsv gives a mutant, or nothing.
#
#   awk -v name=NAME -v reached=0|1 -f reason.awk survivors.tsv

BEGIN {
    FS = "\t"
    split(name, part, ":")
}

function in_range(entry,    field) {
    return match(entry, /:[0-9]+-[0-9]+$/) &&
           substr(entry, 1, RSTART - 1) == part[1] && split(substr(entry, RSTART + 1), field, "-") &&
           part[2] + 0 >= field[1] + 0 && part[2] + 0 <= field[2] + 0
}

$1 == name || (!reached && in_range($1)) {
    print $2 "\t" $3
    exit
}
