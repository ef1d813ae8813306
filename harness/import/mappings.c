#include "harness/import/mappings.h"

GArray *mappings_new(void)
{
    return g_array_new(false, false, sizeof(struct mapped_code));
}

static struct mapped_code *at(const GArray *mappings, unsigned index)
{
    return &g_array_index(mappings, struct mapped_code, index);
}

void mappings_insert(GArray *mappings, struct mapped_code added)
{
    if (added.start >= added.end || mappings->len > MAX_MAPPINGS)
        return;
    unsigned first = first_ending_after(mappings, sizeof(added), added.start), last = first,
             count = 0;
    struct mapped_code pieces[3];
    while (last < mappings->len && at(mappings, last)->start < added.end)
        last++;
    if (first < last && at(mappings, first)->start < added.start) {
        pieces[count] = *at(mappings, first);
        pieces[count++].end = added.start;
    }
    pieces[count++] = added;
    if (first < last && at(mappings, last - 1)->end > added.end) {
        pieces[count] = *at(mappings, last - 1);
        pieces[count].offset += added.end - pieces[count].start;
        pieces[count++].start = added.end;
    }
    g_array_remove_range(mappings, first, last - first);
    g_array_insert_vals(mappings, first, pieces, count);
}

struct mapped_code *mappings_find(const GArray *mappings, uint64_t address)
{
    unsigned index = first_ending_after(mappings, sizeof(struct mapped_code), address);
    return index < mappings->len && at(mappings, index)->start <= address ? at(mappings, index)
                                                                          : NULL;
}

static bool is_taken(const GArray *mappings, uint64_t address, const struct binary *owner)
{
    const struct mapped_code *found = mappings_find(mappings, address);
    return found && found->binary && found->binary != owner;
}

bool mappings_bias(const GArray *mappings, const struct mapped_code *mapping, uint64_t *bias)
{
    const GArray *segments = mapping->binary->file->segments;
    FOR_EACH (const struct segment, segment, segments) {
        bool overlaps = mapping->offset - segment->offset < segment->file_size ||
                        segment->offset - mapping->offset < mapping->end - mapping->start;
        if (!overlaps || !(segment->executable || mapping->whole))
            continue;
        uint64_t start = mapping->start - mapping->offset + segment->offset;
        *bias = start - segment->address;
        return !is_taken(mappings, start, mapping->binary) &&
               !is_taken(mappings, start + segment->file_size - 1, mapping->binary);
    }
    return false;
}

/*
 * A signature lies above the process's address space, and all of its code and its stack lie within.
 * So the bits above the highest of those hold all of a signature, and nothing of a code address.
 */
void infer_signature_mask(const struct arch *arch, const GArray *mappings, struct frame *frame)
{
    if (arch->pac_mask == NO_REGISTER || frame_has(frame, arch->pac_mask) ||
        !frame_has(frame, arch->sp))
        return;
    uint64_t highest = frame->registers[arch->sp] | 1;
    if (mappings->len)
        highest |= at(mappings, mappings->len - 1)->end - 1;
    frame->registers[arch->pac_mask] = ~(UINT64_MAX >> __builtin_clzll(highest));
    frame->valid |= REGISTER_BIT(arch->pac_mask);
}
