#include "harness/explain/disassembly.h"

#include "harness/names/demangle.h"
#include "harness/support/terminal.h"

/* Bytes on either side of an instruction that has no symbol. */
#define NEIGHBOURHOOD 48

static const uint8_t *code_at(const struct disassembly *code, uint64_t address, size_t *available)
{
    return snapshot_bytes(code->snapshot, address + code->bias, available);
}

/* Instructions vary in size, so a start counts only if decoding from it arrives at `known`. */
static bool leads_to(const struct disassembly *code, uint64_t start, uint64_t known)
{
    struct instruction instruction;
    size_t available;
    const uint8_t *bytes = code_at(code, start, &available);
    uint64_t offset = 0;
    while (bytes && offset < known - start &&
           arch_decode(code->snapshot->arch, 0, bytes + offset, available - offset, &instruction))
        offset += instruction.size;
    return offset == known - start;
}

static void choose_neighbourhood(struct disassembly *code, uint64_t known)
{
    const struct module *module = code->place.module;
    unsigned step = code->snapshot->arch->instruction_alignment;
    uint64_t lowest = code->focus & -(uint64_t)step;
    code->start = lowest;
    code->end = lowest + step;
    for (uint64_t at = lowest - step; lowest - at <= NEIGHBOURHOOD; at -= step) {
        if (at > lowest || (module && symbol_at(module->file, at)))
            break;
        if (leads_to(code, at, known))
            code->start = at;
    }
    while (code->end - lowest < NEIGHBOURHOOD && !(module && symbol_at(module->file, code->end)))
        code->end += step;
}

struct disassembly *disassembly_new(const struct snapshot *snapshot, uint64_t pc,
                                    enum frame_kind kind)
{
    g_autoptr(disassembly) code = g_new0(struct disassembly, 1);
    struct place place = place_of(snapshot->modules, frame_place(kind, pc));
    uint64_t bias = place.module ? place.module->bias : 0;
    *code = (struct disassembly){snapshot, place, bias, .focus = frame_place(kind, pc) - bias,
                                 .lines = g_array_new(false, true, sizeof(struct line))};
    struct named_function function = function_in(place.module, frame_place(kind, pc));
    if (place.symbol || function.start % snapshot->arch->instruction_alignment == 0)
        code->name = function.name;
    code->start = function.start;
    code->end = function.end;
    if (!code->name)
        choose_neighbourhood(code, pc - bias);
    size_t available = 0;
    code->bytes = code_at(code, code->start, &available);
    if (!code->bytes || code->focus - code->start >= available)
        return NULL;
    code->end = code->start + MIN(code->end - code->start, available);
    return g_steal_pointer(&code);
}

static const char *text_at(GHashTable *texts, uint64_t address)
{
    return texts ? g_hash_table_lookup(texts, GSIZE_TO_POINTER(address)) : NULL;
}

void disassembly_decode(struct disassembly *code, GHashTable *texts)
{
    const struct arch *arch = code->snapshot->arch;
    bool extended = code->place.module && code->place.module->file->extended;
    for (uint64_t at = code->start; at < code->end;) {
        const char *text = text_at(texts, at);
        struct line line = {.bytes = code->bytes + (at - code->start), .text = text};
        bool literal = text && text[0] == '.' && !g_str_has_prefix(text, ".ins");
        line.data = literal || !arch_decode_as(arch, extended, at, line.bytes, code->end - at,
                                               &line.instruction);
        if (line.data) {
            uint8_t size = 1;
            while (at + size < code->end && size < 4 && !text_at(texts, at + size))
                size++;
            line.instruction =
                (struct instruction){.address = at, .size = size, .sum.destination = NO_REGISTER};
        }
        g_array_append_val(code->lines, line);
        at += line.instruction.size;
    }
}

void disassembly_free(struct disassembly *code)
{
    g_array_unref(code->lines);
    g_free(code);
}

static int compare_address(const void *key, const void *member)
{
    uint64_t address = *(const uint64_t *)key;
    const struct instruction *instruction = &((const struct line *)member)->instruction;
    return (address >= instruction_end(instruction)) - (address < instruction->address);
}

struct line *disassembly_line(const struct disassembly *code, uint64_t address)
{
    return bsearch(&address, code->lines->data, code->lines->len, sizeof(struct line),
                   compare_address);
}

const char *disassembly_target(const struct disassembly *code, uint64_t address)
{
    struct place place = place_of(code->snapshot->modules, address + code->bias);
    struct named_function function = function_in(place.module, address + code->bias);
    if (!function.name || place.module != code->place.module)
        return intern_printf("0x%" PRIx64, address);
    g_autofree char *name =
        printable(place.symbol ? demangled_briefly(place.symbol->name) : function.name);
    if (address == function.start || symbol_is_entry(place.symbol, address))
        return intern_text(name);
    return intern_printf("%s+0x%" PRIx64, code->name && function.start == code->start ? "" : name,
                         address - function.start);
}
