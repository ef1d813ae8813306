/* Names for code. Addresses are the file's own. */
#pragma once

#include "unwind/elf_file.h"

struct symbol {
    uint64_t start, end;
    uint64_t local_entry; /* its second entry, or `start` */
    const char *name;     /* bare: no version and no leading dot; a PLT stub is NAME@plt */
    bool stub;            /* written by the linker */
    int rank;             /* among the names of one address, the lowest is shown */
};

/* What stands for the symbol of code that has none. */
#define UNKNOWN_FUNCTION "[unknown]"

/* All of a file's, as struct symbol, by address. */
const GArray *symbols_of(struct elf_file *file);

/* The function that holds an address, or NULL. It lives as long as the file. */
const struct symbol *symbol_at(struct elf_file *file, uint64_t address);

/* Appends the uint64_t entries of every function with this name, the compiler's clones included. */
void symbol_entries(struct elf_file *file, const char *name, GArray *entries);

/* Says whether what follows a function's name is nothing, or marks a compiler's clone of it. */
bool is_clone_suffix(const char *rest);

/* Says whether a name that a symbol has here is a stub's. */
bool is_stub_name(const char *name);

/* A file's symbols, for a process of the same build that has the image and must not use libdw. */
GBytes *symbols_pack(struct elf_file *file);
void symbols_unpack(struct elf_file *file, GBytes *packed);

static inline bool symbol_is_entry(const struct symbol *symbol, uint64_t address)
{
    return symbol && (address == symbol->start || address == symbol->local_entry);
}
