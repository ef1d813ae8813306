#include "unwind/code/stretches.h"

#include "unwind/code/part.h"

/* A damaged header may claim any size, but only what is loaded from the file can be code. */
static void add_range(struct lone_file *lone, uint64_t start, uint64_t size)
{
    const struct segment *segment = elf_file_segment(lone->file, start);
    if (!segment || !segment->executable || start % lone->file->arch->instruction_alignment)
        return;
    uint64_t end = start + MIN(size, segment->file_size - (start - segment->address));
    if (end > start && end < UINT64_MAX - MAX_INSTRUCTION_SIZE)
        g_array_append_vals(lone->ranges, &(struct stretch){start, .end = end}, 1);
}

DEFINE_ORDER(by_start, struct stretch, item->start)

static void find_ranges(struct lone_file *lone)
{
    GArray *ranges = lone->ranges;
    GElf_Shdr header;
    unsigned kept = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(lone->file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
            header.sh_type != SHT_NOBITS)
            add_range(lone, header.sh_addr, header.sh_size);
    lone->has_sections = ranges->len;
    FOR_EACH (const struct segment, segment, lone->has_sections ? NULL : lone->file->segments)
        add_range(lone, segment->address, segment->file_size);
    g_array_sort(ranges, by_start);
    struct stretch *all = (struct stretch *)ranges->data;
    for (unsigned i = 0; i < ranges->len; i++) {
        if (kept && all[i].start <= all[kept - 1].end)
            all[kept - 1].end = MAX(all[kept - 1].end, all[i].end);
        else
            all[kept++] = all[i];
    }
    g_array_set_size(ranges, kept);
}

void lone_file_init(struct lone_file *lone, struct elf_file *file)
{
    *lone = (struct lone_file){file, .module = {file->name, file->start, .end = file->end},
                               .ranges = g_array_new(false, false, sizeof(struct stretch))};
    program_init(&lone->program, &(struct sw_target){.name = file->arch->name}, &lone->module, 1);
    lone->program.files[0] = elf_file_ref(file);
    find_ranges(lone);
}

void lone_file_clear(struct lone_file *lone)
{
    g_array_unref(lone->ranges);
    program_clear(&lone->program);
}

bool next_stretch(struct lone_file *lone, struct stretch *stretch)
{
    unsigned step = lone->file->arch->instruction_alignment;
    FOR_EACH (const struct stretch, range, lone->ranges) {
        uint64_t start = MAX(stretch->end, range->start), end, unused;
        if (start >= range->end)
            continue;
        *stretch = (struct stretch){start, .symbol = symbol_at(lone->file, start)};
        stretch->has_fde = program_fde(&lone->program, start, &unused, &end);
        if (!stretch->has_fde)
            for (end = start + step; end < range->end &&
                                     symbol_at(lone->file, end) == stretch->symbol &&
                                     !program_fde(&lone->program, end, &unused, &unused);)
                end += step;
        stretch->end = MIN((MIN(end, range->end) + step - 1) & -(uint64_t)step, range->end);
        return true;
    }
    return false;
}

bool is_control_at(struct lone_file *lone, uint64_t address)
{
    struct instruction instruction;
    return program_decode(&lone->program, address, &instruction) &&
           instruction.class >= INSTRUCTION_BRANCH && instruction.class <= INSTRUCTION_SYSCALL;
}
