#include "harness/explain/routine.h"

#include "harness/support/terminal.h"
#include "unwind/cfi.h"

#include <dwarf.h>
#include <inttypes.h>

/* Bytes on either side of an instruction that has no symbol. */
#define NEIGHBOURHOOD 48

/* .eh_frame_hdr, as every linker writes it. */
#define INDEX_ENCODING_OFFSET 3
#define INDEX_COUNT_OFFSET 8
#define INDEX_OFFSET 12
#define INDEX_ENTRY_SIZE 8

static const uint8_t *code_at(const struct routine *routine, uint64_t address, size_t *available)
{
    return snapshot_bytes(routine->snapshot, address + routine->bias, available);
}

/* Instructions vary in size, so a start counts only if decoding from it arrives at `known`. */
static bool leads_to(const struct routine *routine, uint64_t start, uint64_t known)
{
    struct instruction instruction;
    size_t available;
    const uint8_t *bytes = code_at(routine, start, &available);
    uint64_t offset = 0;
    while (
        bytes && offset < known - start &&
        arch_decode(routine->snapshot->arch, 0, bytes + offset, available - offset, &instruction))
        offset += instruction.size;
    return offset == known - start;
}

static void choose_neighbourhood(struct routine *routine, uint64_t known)
{
    const struct module *module = routine->place.module;
    unsigned step = routine->snapshot->arch->instruction_alignment;
    uint64_t lowest = routine->focus & -(uint64_t)step;
    routine->start = lowest;
    routine->end = lowest + step;
    for (uint64_t at = lowest - step; lowest - at <= NEIGHBOURHOOD; at -= step) {
        if (at > lowest || (module && symbol_at(module->file, at)))
            break;
        if (leads_to(routine, at, known))
            routine->start = at;
    }
    while (routine->end - lowest < NEIGHBOURHOOD &&
           !(module && symbol_at(module->file, routine->end)))
        routine->end += step;
}

/* A stripped file still has an FDE for each function, and an index of where they start. */
static bool find_unnamed_function(struct routine *routine)
{
    struct elf_file *file = routine->place.module->file;
    size_t size = 0;
    const uint8_t *index =
        file->eh_frame_hdr ? elf_file_bytes(file, file->eh_frame_hdr, &size) : NULL;
    if (!index || size < INDEX_OFFSET ||
        index[INDEX_ENCODING_OFFSET] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return false;
    uint64_t count = MIN(arch_integer(file->arch, index + INDEX_COUNT_OFFSET, 4),
                         (size - INDEX_OFFSET) / INDEX_ENTRY_SIZE);
    uint64_t next = file->end;
    for (uint64_t i = 0; i < count; i++) {
        const uint8_t *entry = index + INDEX_OFFSET + i * INDEX_ENTRY_SIZE;
        uint64_t start = file->eh_frame_hdr + (int32_t)arch_integer(file->arch, entry, 4);
        if (start <= routine->focus)
            routine->start = MAX(routine->start, start);
        else
            next = MIN(next, start);
    }
    routine->end = routine->start;
    for (const struct cfi_row *row;
         routine->end < next && (row = cfi_row_at(file, routine->end)) && row->end > routine->end;)
        routine->end = row->end;
    return routine->focus < routine->end && routine->start % file->arch->instruction_alignment == 0;
}

static void clear_line(void *line)
{
    g_free(((struct line *)line)->text);
}

struct routine *routine_new(const struct snapshot *snapshot, uint64_t pc, enum frame_kind kind)
{
    g_autoptr(routine) routine = g_new0(struct routine, 1);
    struct place place = place_of(snapshot->modules, frame_place(kind, pc));
    uint64_t bias = place.module ? place.module->bias : 0;
    *routine = (struct routine){snapshot, place, bias, .focus = frame_place(kind, pc) - bias,
                                .lines = g_array_new(false, true, sizeof(struct line))};
    g_array_set_clear_func(routine->lines, clear_line);
    if (place.symbol) {
        routine->start = place.symbol->start;
        routine->end = place.symbol->end;
    }
    routine->is_function = place.symbol || (place.module && find_unnamed_function(routine));
    if (!routine->is_function)
        choose_neighbourhood(routine, pc - bias);
    size_t available = 0;
    routine->bytes = code_at(routine, routine->start, &available);
    if (!routine->bytes || routine->focus - routine->start >= available)
        return NULL;
    routine->end = routine->start + MIN(routine->end - routine->start, available);
    return g_steal_pointer(&routine);
}

static const char *text_at(GHashTable *texts, uint64_t address)
{
    return texts ? g_hash_table_lookup(texts, GSIZE_TO_POINTER(address)) : NULL;
}

void routine_decode(struct routine *routine, GHashTable *texts)
{
    const struct arch *arch = routine->snapshot->arch;
    bool extended = routine->place.module && routine->place.module->file->extended;
    for (uint64_t at = routine->start; at < routine->end;) {
        const char *text = text_at(texts, at);
        struct line line = {.bytes = routine->bytes + (at - routine->start),
                            .text = g_strdup(text)};
        bool literal = text && text[0] == '.' && !g_str_has_prefix(text, ".ins");
        line.data = literal || !arch_decode_as(arch, extended, at, line.bytes, routine->end - at,
                                               &line.instruction);
        if (line.data) {
            uint8_t size = 1;
            while (at + size < routine->end && size < 4 && !text_at(texts, at + size))
                size++;
            line.instruction =
                (struct instruction){.address = at, .size = size, .sum.destination = NO_REGISTER};
        }
        g_array_append_val(routine->lines, line);
        at += line.instruction.size;
    }
}

void routine_free(struct routine *routine)
{
    g_array_unref(routine->lines);
    g_free(routine);
}

static int compare_address(const void *key, const void *member)
{
    uint64_t address = *(const uint64_t *)key;
    const struct instruction *instruction = &((const struct line *)member)->instruction;
    return (address >= instruction_end(instruction)) - (address < instruction->address);
}

struct line *routine_line(const struct routine *routine, uint64_t address)
{
    return bsearch(&address, routine->lines->data, routine->lines->len, sizeof(struct line),
                   compare_address);
}

char *routine_target(const struct routine *routine, uint64_t address)
{
    struct place place = place_of(routine->snapshot->modules, address + routine->bias);
    if (!place.symbol || place.module != routine->place.module)
        return g_strdup_printf("0x%" PRIx64, address);
    g_autofree char *name = printable(place.symbol->name);
    if (symbol_is_entry(place.symbol, address))
        return g_steal_pointer(&name);
    return g_strdup_printf("%s+0x%" PRIx64, place.symbol == routine->place.symbol ? "" : name,
                           address - place.symbol->start);
}
