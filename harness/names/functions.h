/*
 * What people call a function: its symbol, demangled; or else its name in Go's own table; or else
 * where its FDE starts, as in `rg+0x25dab4`. Addresses are the file's own.
 *
 * These names are for showing and for choosing. Truth, walks and the keys of baselines know only
 * the symbols of unwind/symbols.h, since nothing should be judged by the tables under test.
 */
#pragma once

#include "unwind/snapshot.h"

struct named_function {
    const char *name; /* interned; NULL if nothing says where a function starts */
    uint64_t start, end;
};

/* Any thread may call these. */
struct named_function function_at(struct elf_file *file, uint64_t address);
/* The same by an address in a process. `module` may be NULL. */
struct named_function function_in(const struct module *module, uint64_t address);

static inline const char *function_name(struct named_function function)
{
    return function.name ? function.name : g_intern_static_string(UNKNOWN_FUNCTION);
}

/* The next address at which a function of Go's starts or ends, or 0. */
uint64_t go_boundary_after(struct elf_file *file, uint64_t address);

/* "rg+0x25dab4", interned. */
const char *name_by_address(const struct elf_file *file, uint64_t start);

/* The uint64_t entries of all that a user may mean by a name. They live as long as the file. */
const GArray *function_entries(struct elf_file *file, const char *wanted);

/* Says whether a user means a function of the results, which has this symbol and this name. */
bool is_called(const char *symbol, const char *name, const char *wanted);
