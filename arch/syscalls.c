#include "arch/syscalls.h"

#include "arch/decoding.h"

#define COLUMNS(...) static const char *const columns[] = {__VA_ARGS__};
#define SYSCALL(...)
#define ERRNO(...)
#include "arch/syscall_table.inc"
#undef COLUMNS
#undef SYSCALL
#undef ERRNO

static const struct row {
    bool is_errno;
    struct syscall call;
    int16_t numbers[COUNT_OF(columns)];
} rows[] = {
#define COLUMNS(...)
#define SYSCALL(name, parameters, ...) {false, {name, parameters}, {__VA_ARGS__}},
#define ERRNO(name, ...) {true, {name, NULL}, {__VA_ARGS__}},
#include "arch/syscall_table.inc"
};

static const struct syscall *find(const struct arch *arch, bool is_errno, uint64_t number)
{
    int column = 0;
    while (column < COUNT_OF(columns) && strcmp(columns[column], arch->name) != 0)
        column++;
    if (column == COUNT_OF(columns) || number > INT16_MAX)
        return NULL;
    for (int i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].is_errno == is_errno && rows[i].numbers[column] == (int16_t)number)
            return &rows[i].call;
    return NULL;
}

const struct syscall *syscall_by_number(const struct arch *arch, uint64_t number)
{
    return find(arch, false, number);
}

const char *errno_name(const struct arch *arch, uint64_t number)
{
    const struct syscall *row = find(arch, true, number);
    return row ? row->name : NULL;
}
