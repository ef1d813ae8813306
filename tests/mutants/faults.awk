# Prints every one-line fault that the operators below can make in a C file, a line each:
#
#   RANK <tab> FILE:LINE:COLUMN:OPERATOR <tab> OLD TEXT <tab> NEW TEXT
#
#   awk -v name=FILE -v seed=N -f faults.awk LINE_NUMBERS SOURCE
#
# Only the lines whose numbers are given are changed. The rank is a hash of the seed and the fault's
# name, so that sorting by it draws a sample that nobody chose.

BEGIN {
    swaps("negate", "== != != == < >= >= < > <= <= >")
    swaps("boundary", "< <= <= < > >= >= >")
    swaps("logic", "&& || || && true false false true")
    swaps("arithmetic", "+ - - + += -= -= += * + *= += / * % / ++ -- -- ++")
    swaps("bits", "<< >> >> << & | | & ^ | &= |= |= &= ^= |= >>= <<=")
    for (i = 32; i < 127; i++)
        code[sprintf("%c", i)] = i
    # Logging, assertions and releasing memory are no part of what a walk returns.
    aside = "(Debug|Dprintf|assert|free|_seterrno) *\\("
    token = "^([A-Za-z_][A-Za-z_0-9]*|[0-9][0-9A-Za-z]*|<<=|>>=|->|<<|>>|&&|\\|\\||\\+\\+|--|[-+*&|^<>=!]=|.)"
}

function swaps(operator, pairs,    word, count, i) {
    operators[++operator_count] = operator
    count = split(pairs, word, " ")
    for (i = 1; i < count; i += 2)
        swap[operator, word[i]] = word[i + 1]
}

function rank(text,    hash, i) {
    hash = seed
    for (i = 1; i <= length(text); i++)
        hash = ((hash + code[substr(text, i, 1)]) * (hash + 40503) + i) % 67108859
    return hash
}

function emit(operator, column, size, replacement,    id, old) {
    id = name ":" FNR ":" column ":" operator
    old = substr($0, column, size)
    gsub(/\t/, " ", old)
    print rank(id) "\t" id "\t" old "\t" replacement
}

# The line, with spaces in place of its comments, strings and tabs.
function bare(line) {
    gsub(/\t/, " ", line)
    while (match(line, /\/\*([^*]|\*[^\/])*(\*\/|$)|\/\/.*|"[^"]*"|'[^']*'/))
        line = substr(line, 1, RSTART - 1) sprintf("%" RLENGTH "s", "") substr(line, RSTART + RLENGTH)
    return line
}

function change_token(word, column, text,    i, spaced) {
    # With no space after it, or a bracket before it, this is a pointer's * or &, or a sign.
    spaced = substr(text, column - 1, 3) ~ /^ .[ )]?$/
    if (word ~ /^[*&]$/ && !spaced)
        return
    for (i = 1; i <= operator_count; i++)
        if ((operators[i], word) in swap)
            emit(operators[i], column, length(word), swap[operators[i], word])
    if (word ~ /^[0-9]/)
        emit("add-one", column, length(word), "(" word " + 1)")
    if (word ~ /^[!~]$/)
        emit("drop", column, 1, " ")
    if (word == "if" && match(substr(text, column), /^if *\(/))
        emit("never", column, RLENGTH, "if (0 && ")
}

function is_statement(text,    copy) {
    copy = text
    return before ~ /([;{}):]|else) *$/ && gsub(/\(/, "", copy) == gsub(/\)/, "", copy) &&
           text ~ /^ *[*(+A-Za-z_-].*; *$/ && text !~ /^ *(return|if|else|for|while|case)[^a-z_]/
}

NR == FNR { wanted[$1]; next }

{ text = bare($0) }

FNR in wanted && text !~ aside {
    for (column = 1; column <= length(text); column += length(word)) {
        match(substr(text, column), token)
        word = substr(text, column, RLENGTH)
        change_token(word, column, text)
    }
    if (is_statement(text) && match(text, /[^ ].*;/))
        emit("delete", RSTART, RLENGTH, ";")
}

text ~ /[^ ]/ { before = text }
