#include "unwind/symbols.h"

enum {
    RANK_NOT_GLOBAL = 16,
    RANK_LABEL = 64,
    RANK_GUESSED = 128,
};

/* How GNU ld, lld and mold name their stubs: a mark, before or after the target's name. */
static const struct stub_naming {
    const char *mark;
    bool name_follows;
    const char *suffix;
} stub_namings[] = {
    {".plt_call.", true, "@plt"},
    {".plt_branch.", true, "@veneer"},
    {".long_branch.", true, "@veneer"},
    {"__plt_pcrel_", true, "@plt"},
    {"__plt_", true, "@plt"},
    {"__long_branch_", true, "@veneer"},
    {"$plt", false, "@plt"},
    {"$thunk", false, "@veneer"},
    {"_veneer", false, "@veneer"},
    {"__glink_PLTresolve", false, "[plt]"},
};

static const char *bare_name(struct elf_file *file, const char *name, bool *stub)
{
    name += name[0] == '.';
    size_t length = strcspn(name, "@");
    const char *suffix = "";
    /* A fast path for names that can hold no mark, since a cold walk reads every symbol. */
    if (!strpbrk(name, ".$") && !g_str_has_prefix(name, "__") && g_str_is_ascii(name))
        return g_string_chunk_insert_len(file->symbol_names, name, (gssize)length);
    for (size_t i = 0; i < G_N_ELEMENTS(stub_namings) && !*stub; i++) {
        const struct stub_naming *naming = &stub_namings[i];
        const char *mark = strstr(name, naming->mark);
        if (!mark || (naming->mark[0] == '_' && !g_str_has_prefix(name, "__")) ||
            (g_str_has_prefix(naming->mark, "__") && mark != name))
            continue;
        if (naming->name_follows)
            name = mark + strlen(naming->mark);
        length = naming->name_follows ? strcspn(name, "@") : (size_t)(mark - name);
        suffix = naming->suffix;
        *stub = true;
    }
    g_autofree char *valid = g_utf8_make_valid(name, (gssize)length);
    g_autofree char *whole = g_strconcat(valid, suffix, NULL);
    return g_string_chunk_insert(file->symbol_names, whole);
}

bool is_stub_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stub_namings); i++)
        if (g_str_has_suffix(name, stub_namings[i].suffix))
            return true;
    return false;
}

/* Where the section of a symbol with no size ends, or 0 if it holds no code. */
static uint64_t code_end(Elf *elf, GElf_Word index)
{
    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(elf, index), &section) || !(section.sh_flags & SHF_EXECINSTR))
        return 0;
    return section.sh_addr + section.sh_size;
}

static void add_symbol(struct elf_file *file, GArray *symbols, Dwfl_Module *module, int index)
{
    GElf_Sym raw;
    GElf_Addr address;
    GElf_Word section;
    Elf *elf;
    const char *name = dwfl_module_getsym_info(module, index, &raw, &address, &section, &elf, NULL);
    if (!name || !name[0] || name[0] == '$' || g_str_has_prefix(name, ".L") || section == SHN_UNDEF)
        return;
    /* QEMU relocates every address in its vDSO but those of .symtab. */
    if (file->vdso && address < file->start)
        address += file->start;
    int type = GELF_ST_TYPE(raw.st_info);
    const struct segment *segment = elf_file_segment(file, address);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || !segment ||
        !segment->executable)
        return;

    const struct arch *arch = file->arch;
    struct symbol symbol = {
        .start = address,
        .end = raw.st_size ? address + raw.st_size : code_end(elf, section),
        .local_entry = address + (arch->local_entry ? arch->local_entry(raw.st_other) : 0),
        .rank = (int)MIN(strspn(name, "_"), 3) * 4 + (GELF_ST_BIND(raw.st_info) == STB_WEAK) +
                (GELF_ST_BIND(raw.st_info) == STB_LOCAL ? RANK_NOT_GLOBAL : 0) +
                (raw.st_size ? 0 : RANK_LABEL),
    };
    /* The section of an ELFv1 function is that of its descriptor. */
    if (!symbol.end && type != STT_NOTYPE)
        symbol.end = segment->address + segment->file_size;
    symbol.name = bare_name(file, name, &symbol.stub);
    if (symbol.end > symbol.start)
        g_array_append_val(symbols, symbol);
}

static void add_stub(struct elf_file *file, GArray *symbols, const char *target, uint64_t start,
                     uint64_t size)
{
    g_autofree char *valid = g_utf8_make_valid(target ? target : "", -1);
    g_autofree char *name = valid[0] ? g_strconcat(valid, "@plt", NULL) : g_strdup("[plt]");
    struct symbol symbol = {start, start + size,
                            start, g_string_chunk_insert(file->symbol_names, name),
                            true,  RANK_GUESSED};
    g_array_append_val(symbols, symbol);
}

DEFINE_ORDER(by_slot, GElf_Rela, item->r_offset)

/* Entries follow the header in the order of their slots in the GOT, and are all one size. */
static bool add_plt_entries(struct elf_file *file, GArray *symbols, Elf *elf, const GElf_Shdr *plt)
{
    GElf_Shdr header = {0}, table_header;
    Elf_Data *data = elf_getdata(elf_section_named(elf, ".rela.plt", &header), NULL);
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(GElf_Rela));
    GElf_Rela slot;
    for (int i = 0; gelf_getrela(data, i, &slot); i++)
        g_array_append_val(slots, slot);
    uint64_t skipped = file->arch->plt_header_size;
    Elf_Scn *table = slots->len ? elf_getscn(elf, header.sh_link) : NULL;
    if (!table || !gelf_getshdr(table, &table_header) || table_header.sh_type != SHT_DYNSYM ||
        plt->sh_size <= skipped || (plt->sh_size - skipped) % (slots->len * UINT64_C(4)) != 0)
        return false;

    uint64_t size = (plt->sh_size - skipped) / slots->len;
    g_array_sort(slots, by_slot);
    if (skipped)
        add_stub(file, symbols, NULL, plt->sh_addr, skipped);
    for (unsigned i = 0; i < slots->len; i++) {
        GElf_Sym target = {0};
        slot = g_array_index(slots, GElf_Rela, i);
        gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(slot.r_info), &target);
        add_stub(file, symbols, elf_strptr(elf, table_header.sh_link, target.st_name),
                 plt->sh_addr + skipped + i * size, size);
    }
    return true;
}

static void add_plt(struct elf_file *file, GArray *symbols, Elf *elf)
{
    static const char *const names[] = {".plt", ".iplt", ".plt.got", ".glink"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        GElf_Shdr header;
        if (!elf_section_named(elf, names[i], &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        bool named = false;
        FOR_EACH (const struct symbol, symbol, symbols)
            named |= symbol->stub && symbol->start - header.sh_addr < header.sh_size;
        if (named || i > 0 || !add_plt_entries(file, symbols, elf, &header))
            add_stub(file, symbols, NULL, header.sh_addr, header.sh_size);
    }
}

static int by_address(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->stub != b->stub)
        return b->stub - a->stub;
    return a->rank != b->rank ? a->rank - b->rank : strcmp(a->name, b->name);
}

/* Keeps aliases, drops labels inside a function, and ends each symbol where the next starts. */
static void remove_overlaps(GArray *all)
{
    g_array_sort(all, by_address);
    struct symbol *symbols = (struct symbol *)all->data;
    unsigned kept = 0, shown = 0;
    for (unsigned i = 0; i < all->len; i++) {
        struct symbol *last = &symbols[shown];
        if (kept && symbols[i].start != last->start) {
            bool label = symbols[i].rank >= RANK_LABEL && !symbols[i].stub;
            if (label && last->rank < RANK_LABEL && symbols[i].start < last->end)
                continue;
            last->end = MIN(last->end, symbols[i].start);
            shown = kept;
        }
        symbols[kept++] = symbols[i];
    }
    g_array_set_size(all, kept);
}

const GArray *symbols_of(struct elf_file *file)
{
    if (g_once_init_enter(&file->symbols)) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
        GArray *symbols = g_array_new(false, false, sizeof(struct symbol));
        Dwfl_Module *module = elf_file_dwfl(file);
        Dwarf_Addr bias;
        file->symbol_names = g_string_chunk_new(16384);
        for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++)
            add_symbol(file, symbols, module, i);
        add_plt(file, symbols, dwfl_module_getelf(module, &bias));
        remove_overlaps(symbols);
        g_once_init_leave(&file->symbols, symbols);
    }
    return file->symbols;
}

/* Each is its struct, and then its name. */
GBytes *symbols_pack(struct elf_file *file)
{
    const GArray *all = symbols_of(file);
    GString *packed = g_string_new(NULL);
    for (unsigned i = 0; i < all->len; i++) {
        const struct symbol *symbol = &g_array_index(all, struct symbol, i);
        g_string_append_len(packed, (const char *)symbol, sizeof(*symbol));
        g_string_append_len(packed, symbol->name, (gssize)strlen(symbol->name) + 1);
    }
    return g_string_free_to_bytes(packed);
}

void symbols_unpack(struct elf_file *file, GBytes *packed)
{
    size_t size;
    const char *bytes = g_bytes_get_data(packed, &size);
    file->symbols = g_array_new(false, false, sizeof(struct symbol));
    file->symbol_names = g_string_chunk_new(size);
    for (size_t at = 0; at < size;) {
        struct symbol symbol;
        memcpy(&symbol, bytes + at, sizeof(symbol));
        symbol.name = g_string_chunk_insert(file->symbol_names, bytes + at + sizeof(symbol));
        g_array_append_val(file->symbols, symbol);
        at += sizeof(symbol) + strlen(symbol.name) + 1;
    }
}

const struct symbol *symbol_at(struct elf_file *file, uint64_t address)
{
    const GArray *all = symbols_of(file);
    const struct symbol *symbols = (const struct symbol *)all->data;
    size_t low = 0, high = all->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (symbols[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low > 1 && symbols[low - 2].start == symbols[low - 1].start)
        low--;
    return low && address < symbols[low - 1].end ? &symbols[low - 1] : NULL;
}

/* What compilers add to the name of a copy of a function, as in f.constprop.0 or f.llvm.123. */
#define CLONE_SUFFIXES                                                                         \
    "^(\\.([0-9]+|constprop|isra|part|clone|lto_priv|localalias|llvm|__uniq|specialized|abi0|" \
    "default|_M\\w+|(arch|cpu)_\\w+))*$"

/* Any other name with a dot is another function's: f.cold is no entry, and Go has main.init. */
bool is_clone_suffix(const char *rest)
{
    return !rest[0] || (rest[0] == '.' && g_regex_match_simple(CLONE_SUFFIXES, rest, 0, 0));
}

void symbol_entries(struct elf_file *file, const char *name, GArray *entries)
{
    FOR_EACH (const struct symbol, symbol, symbols_of(file)) {
        if (g_str_has_prefix(symbol->name, name) && is_clone_suffix(symbol->name + strlen(name))) {
            g_array_append_val(entries, symbol->start);
            g_array_append_val(entries, symbol->local_entry);
        }
    }
}
