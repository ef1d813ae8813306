# Reads an architecture's Kconfig and then C files, and prints "NAME PARAMETER:FORM..." for each
# SYSCALL_DEFINE. arch/syscalls.h says what the forms are.

function form_of(type, name) {
    if (type ~ /^const char __user \*$/)
        return name ~ /^(buf|u_msg_ptr)$/ ? "b" : "s"
    if (type == "char __user *" && name ~ /^(file|dev_|dir_)name$/)
        return "s"
    if (type ~ /\*|sighandler/)
        return "X"
    sub(/^const /, "", type)
    if (name ~ /fd$|^fd_|fildes/)
        return "d"
    if (type ~ /^(loff_t|(__)?u64)$/)
        return "q"
    if (type == "umode_t")
        return "o"
    if (type ~ /^(long|off_t)$/)
        return "D"
    if (type ~ /^(unsigned long|size_t|uintptr_t|aio_context_t|cap_user_.*|old_sigset_t)$/)
        return type == "size_t" || name ~ /len|size|count/ ? "U" : "X"
    if (name ~ /flag|flg|mask|cmd/)
        return "x"
    return type ~ /^(unsigned|(__)?u32|uint32_t|[ugq]id_t)/ ? "u" : "d"
}

function print_definition(text,    count, words, line, i) {
    sub(/^[^(]*\( */, "", text)
    sub(/ *\).*/, "", text)
    gsub(/ *\*/, " *", text)
    count = split(text, words, / *, */)
    line = words[1]
    for (i = 2; i < count; i += 2)
        line = line " " words[i + 1] ":" form_of(words[i], words[i + 1])
    print line
}

FILENAME ~ /Kconfig$/ {
    if ($1 == "select")
        selected["CONFIG_" $2]
    next
}

# Linux has one definition for each order of parameters, under an option that Kconfig selects.
/^#/ {
    option = match($0, /CONFIG_CLONE_BACKWARDS[0-9]*/) ? substr($0, RSTART, RLENGTH) : ""
    skipping = option ? !(option in selected) : $1 == "#else" && taken
    taken = $1 != "#endif" && (taken || option in selected)
}

/^SYSCALL_DEFINE[0-6]\(/ && !skipping {
    text = $0
    while (text !~ /\)/ && getline > 0)
        text = text " " $0
    gsub(/[ \t]+/, " ", text)
    print_definition(text)
}
