/* The table in which a Go program, stripped or not, has its functions and lines: the pclntab. */
#pragma once

#include "harness/names/functions.h"
#include "harness/names/sources.h"

/* NULL unless the file has a sound one, of Go 1.18 or later. It borrows the file; g_free() it. */
struct go_table *go_table_find(const struct elf_file *file);

/* Addresses are the file's own. */
struct named_function go_function_at(const struct go_table *table, uint64_t address);
uint64_t go_next_boundary(const struct go_table *table, uint64_t address);
/* Appends the uint64_t entry of every function with this name. */
void go_function_entries(const struct go_table *table, const char *name, GArray *entries);
/* Fills the array as sources_at() does, if a function holds the address. */
void go_add_sources(const struct go_table *table, uint64_t address, GArray *sources);
