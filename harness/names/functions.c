#include "harness/names/functions.h"

#include "harness/names/demangle.h"
#include "harness/names/known.h"
#include "harness/support/list.h"
#include "unwind/cfi_lookup.h"

const char *name_by_address(const struct elf_file *file, uint64_t start)
{
    return intern_printf("%s+0x%" PRIx64, file->name, start);
}

static struct named_function find_function(struct elf_file *file, const struct go_table *go,
                                           uint64_t address)
{
    const struct symbol *symbol = symbol_at(file, address);
    if (symbol)
        return (struct named_function){demangled(symbol->name), symbol->start, symbol->end};
    struct named_function function = go ? go_function_at(go, address) : (struct named_function){0};
    struct cfi_entry entry = {0};
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    if (function.name || !cfi_find_entry(file, address, &entry))
        return function;
    return (struct named_function){name_by_address(file, entry.start), entry.start, entry.end};
}

struct named_function function_at(struct elf_file *file, uint64_t address)
{
    struct known_names *known = known_names(file);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&known->lock);
    const struct named_function *kept =
        g_hash_table_lookup(known->functions, GSIZE_TO_POINTER(address));
    if (kept)
        return *kept;
    struct named_function found = find_function(file, known->go, address);
    g_hash_table_insert(known->functions, GSIZE_TO_POINTER(address),
                        g_memdup2(&found, sizeof(found)));
    return found;
}

struct named_function function_in(const struct module *module, uint64_t address)
{
    return module ? function_at(module->file, address - module->bias) : (struct named_function){0};
}

uint64_t go_boundary_after(struct elf_file *file, uint64_t address)
{
    const struct go_table *go = known_names(file)->go;
    return go ? go_next_boundary(go, address) : 0;
}

/*
 * Only a symbol says where a function's second entry is, but compilers put it after two
 * instructions. If it has none, that place is reached only from inside it, which does no harm.
 */
static uint64_t likely_local_entry(const struct elf_file *file, uint64_t start)
{
    uint64_t address = start;
    for (int i = 0; file->arch->local_entry && i < 2; i++) {
        size_t size;
        struct instruction next;
        const uint8_t *code = elf_file_bytes(file, address, &size);
        if (!code || !arch_decode_as(file->arch, file->extended, address, code, size, &next) ||
            next.class != INSTRUCTION_PLAIN)
            return start;
        address += next.size;
    }
    return address;
}

/* No FDE need cover it: the plugin asks too, and it hasn't those of a debug file. */
static void add_by_address(struct elf_file *file, const char *wanted, GArray *entries)
{
    g_autofree char *prefix = g_strconcat(file->name, "+0x", NULL);
    guint64 address;
    if (!g_str_has_prefix(wanted, prefix) ||
        !g_ascii_string_to_unsigned(wanted + strlen(prefix), 16, 0, UINT64_MAX, &address, NULL))
        return;
    const struct segment *segment = elf_file_segment(file, address);
    struct named_function around = find_function(file, NULL, address);
    if (segment && segment->executable && (!around.name || around.start == address))
        g_array_append_vals(entries, ((uint64_t[]){address, likely_local_entry(file, address)}), 2);
}

/* A symbol that is spelt as wanted keeps its name to itself. */
static GArray *find_entries(struct elf_file *file, const struct go_table *go, const char *wanted)
{
    GArray *entries = g_array_new(false, false, sizeof(uint64_t));
    symbol_entries(file, wanted, entries);
    if (entries->len)
        return entries;
    FOR_EACH (const struct symbol, symbol, symbols_of(file))
        if (demangles_to(symbol->name, wanted))
            g_array_append_vals(entries, (uint64_t[]){symbol->start, symbol->local_entry}, 2);
    if (go)
        go_function_entries(go, wanted, entries);
    add_by_address(file, wanted, entries);
    return entries;
}

const GArray *function_entries(struct elf_file *file, const char *wanted)
{
    struct known_names *known = known_names(file);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&known->lock);
    GArray *entries = g_hash_table_lookup(known->entries, wanted);
    if (!entries)
        g_hash_table_insert(known->entries, g_strdup(wanted),
                            entries = find_entries(file, known->go, wanted));
    return entries;
}

bool is_called(const char *symbol, const char *name, const char *wanted)
{
    return g_str_equal(wanted, symbol) || g_str_equal(wanted, name) || demangles_to(symbol, wanted);
}
