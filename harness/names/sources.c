#include "harness/names/sources.h"

#include "harness/names/demangle.h"
#include "harness/names/known.h"
#include "harness/support/terminal.h"

#include <dwarf.h>

struct function_range {
    Dwarf_Addr start, end;
    Dwarf_Die function;
};

static struct source source_of(const char *path, Dwarf_Word line, const char *symbol)
{
    return (struct source){line ? intern_text(path) : NULL, path ? (unsigned)line : 0,
                           intern_text(symbol), symbol ? demangled(symbol) : NULL};
}

static int add_ranges(Dwarf_Die *function, void *ranges)
{
    struct function_range range = {.function = *function};
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &range.start, &range.end)) > 0;)
        if (range.start)
            g_array_append_val(ranges, range);
    return DWARF_CB_OK;
}

/* dwarf_getscopes() would search the whole unit for each address, and miss a lambda's code. */
static bool find_function(struct known_names *known, Dwarf_Die *unit, Dwarf_Addr address,
                          Dwarf_Die *function)
{
    GArray *ranges = g_hash_table_lookup(known->units, unit->addr);
    if (!ranges) {
        ranges = g_array_new(false, false, sizeof(struct function_range));
        dwarf_getfuncs(unit, add_ranges, ranges, 0);
        g_hash_table_insert(known->units, unit->addr, ranges);
    }
    FOR_EACH (const struct function_range, range, ranges) {
        *function = range->function;
        if (range->start <= address && address < range->end)
            return true;
    }
    return false;
}

static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
    for (int status = dwarf_child(scope, scope); status == 0;
         status = dwarf_siblingof(scope, scope))
        if (dwarf_haspc(scope, address) > 0)
            return true;
    return false;
}

static const char *inlined_name(Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(call, DW_AT_linkage_name, &attribute));
    name = name ? name : dwarf_diename(call);
    return name ? name : UNKNOWN_FUNCTION;
}

static struct source call_site(Dwarf_Die *unit, Dwarf_Die *call, const char *caller)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files = NULL;
    Dwarf_Word file = UINT64_MAX, line = 0;
    dwarf_getsrcfiles(unit, &files, NULL);
    dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file);
    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line);
    return source_of(dwarf_filesrc(files, file, NULL, NULL), line, caller);
}

/* Going inwards, each call has a line of the function outside it. The last line is the code's. */
static void add_from_dwarf(struct known_names *known, struct elf_file *file, uint64_t address,
                           GArray *sources)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    Dwarf_Addr bias = 0;
    Dwarf_Die scope, *unit = dwfl_module_addrdie(elf_file_dwfl(file), address, &bias);
    const char *inlined = NULL;
    bool inside = unit && find_function(known, unit, address - bias, &scope);
    while (inside && sources->len < MAX_INLINED && enter_scope(&scope, address - bias)) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        struct source call = call_site(unit, &scope, inlined);
        g_array_prepend_val(sources, call);
        inlined = inlined_name(&scope);
    }
    int line = 0;
    const char *path = dwfl_lineinfo(dwfl_module_getsrc(elf_file_dwfl(file), address), NULL, &line,
                                     NULL, NULL, NULL);
    struct source innermost = source_of(path, MAX(line, 0), inlined);
    g_array_prepend_val(sources, innermost);
}

const GArray *sources_at(const struct module *module, uint64_t address)
{
    static struct source unknown;
    static const GArray nowhere = {(char *)&unknown, 1};
    if (!module)
        return &nowhere;
    struct known_names *known = known_names(module->file);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&known->lock);
    uint64_t own = address - module->bias;
    GArray *sources = g_hash_table_lookup(known->sources, GSIZE_TO_POINTER(own));
    if (sources)
        return sources;
    sources = g_array_new(false, false, sizeof(struct source));
    if (known->go)
        go_add_sources(known->go, own, sources);
    if (!sources->len)
        add_from_dwarf(known, module->file, own, sources);
    g_hash_table_insert(known->sources, GSIZE_TO_POINTER(own), sources);
    return sources;
}

const char *source_text(const struct source *source)
{
    if (!source->path)
        return NULL;
    g_autofree char *base = g_path_get_basename(source->path), *name = printable(base);
    return intern_printf("%s:%u", name, source->line);
}
