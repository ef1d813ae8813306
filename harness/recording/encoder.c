#include "harness/recording/encoder.h"

#include "harness/support/cursor.h"

void encoder_init(struct encoder *encoder, const struct arch *arch)
{
    *encoder = (struct encoder){
        .arch = arch,
        .snapshots = g_string_new(NULL),
        .chains = g_string_new(NULL),
        .amendments = g_string_new(NULL),
        .far_amendments = g_string_new(NULL),
        .unjudged = g_array_new(false, false, sizeof(uint32_t)),
    };
}

void encoder_clear(struct encoder *encoder)
{
    g_string_free(encoder->snapshots, true);
    g_string_free(encoder->chains, true);
    g_string_free(encoder->amendments, true);
    g_string_free(encoder->far_amendments, true);
    g_array_unref(encoder->unjudged);
}

void encoder_reset(struct encoder *encoder)
{
    g_string_truncate(encoder->snapshots, 0);
    g_string_truncate(encoder->chains, 0);
    g_string_truncate(encoder->amendments, 0);
    g_array_set_size(encoder->unjudged, 0);
    encoder->last = (struct frame){0};
    encoder->count = encoder->last_chain = 0;
    encoder->last_id = 0;
    encoder->has_areas = false;
}

static void put_sized(GString *out, const void *bytes, size_t size)
{
    put_number(out, size);
    put_bytes(out, bytes, size);
}

void encode_modules(struct encoder *encoder, const struct mapped_file *modules, size_t count)
{
    put_number(encoder->snapshots, RECORD_MODULES);
    put_number(encoder->snapshots, count);
    for (size_t i = 0; i < count; i++) {
        put_number(encoder->snapshots, modules[i].file);
        put_number(encoder->snapshots, modules[i].bias);
    }
}

void encode_areas(struct encoder *encoder, const GArray *areas)
{
    encoder->has_areas = true;
    put_number(encoder->snapshots, RECORD_AREAS);
    put_number(encoder->snapshots, areas->len);
    for (unsigned i = 0; i < areas->len; i++) {
        const struct area *area = &g_array_index(areas, struct area, i);
        put_number(encoder->snapshots, area->kind);
        put_number(encoder->snapshots, area->start);
        put_sized(encoder->snapshots, area->bytes, area->end - area->start);
    }
}

void encode_growth(struct encoder *encoder, const uint8_t *bytes, size_t size)
{
    put_number(encoder->snapshots, RECORD_GROW);
    put_sized(encoder->snapshots, bytes, size);
}

void encode_write(struct encoder *encoder, uint64_t address, const uint8_t *bytes, size_t size)
{
    put_number(encoder->snapshots, RECORD_WRITE);
    put_difference(encoder->snapshots, address - encoder->last.registers[encoder->arch->sp]);
    put_sized(encoder->snapshots, bytes, size);
}

void encode_note(struct encoder *encoder, const char *json)
{
    put_number(encoder->snapshots, RECORD_NOTE);
    put_sized(encoder->snapshots, json, strlen(json));
}

void encode_syscall(struct encoder *encoder)
{
    put_number(encoder->snapshots, RECORD_SYSCALL);
}

void encode_result(struct encoder *encoder, uint64_t result)
{
    put_number(encoder->snapshots, RECORD_RESULT);
    put_difference(encoder->snapshots, result);
}

static uint64_t differing(const struct frame *frame, const struct frame *base, uint64_t candidates)
{
    uint64_t mask = 0;
    FOR_EACH_REGISTER (index, candidates & frame->valid)
        mask |= (uint64_t)(frame->registers[index] != base->registers[index]) << index;
    return mask;
}

void encode_snapshot(struct encoder *encoder, const struct frame *frame, uint64_t changed)
{
    GString *out = encoder->snapshots;
    struct frame *last = &encoder->last;
    int pc = encoder->arch->pc;
    if (frame->valid != last->valid) {
        put_number(out, RECORD_VALID);
        put_number(out, last->valid = frame->valid);
        changed = ALL_REGISTERS;
    }
    changed = differing(frame, last, changed & ~REGISTER_BIT(pc));
    put_number(out, 2 * (uint64_t)__builtin_popcountll(changed));
    put_difference(out, frame->registers[pc] - last->registers[pc]);
    last->registers[pc] = frame->registers[pc];
    FOR_EACH_REGISTER (index, changed) {
        put_number(out, index);
        put_difference(out, frame->registers[index] - last->registers[index]);
        last->registers[index] = frame->registers[index];
    }
    encoder->count++;
}

void encode_chain(struct encoder *encoder, size_t kept, size_t added, size_t outside, bool whole)
{
    put_number(encoder->chains, encoder->count - encoder->last_chain);
    put_number(encoder->chains, kept);
    put_number(encoder->chains, added);
    put_number(encoder->chains, outside << 1 | whole);
    encoder->last_chain = encoder->count;
}

/* A new frame is nearly the snapshot's own registers, so it is stored as its difference. */
void encode_frame(struct encoder *encoder, const struct frame *frame,
                  const struct amendment *amendment)
{
    uint64_t changed = differing(frame, &encoder->last, ALL_REGISTERS);
    uint64_t id = amendment ? amendment->id : 0;
    if (amendment && (amends_anything(amendment) || amendment->unkept))
        put_amendment(encoder->amendments, amendment);
    put_difference(encoder->chains, id - encoder->last_id);
    encoder->last_id = id;
    put_number(encoder->chains, frame->kind);
    put_number(encoder->chains, frame->valid ^ encoder->last.valid);
    put_number(encoder->chains, changed);
    FOR_EACH_REGISTER (index, changed)
        put_difference(encoder->chains, frame->registers[index] - encoder->last.registers[index]);
}

void encode_unjudged(struct encoder *encoder, uint32_t from)
{
    GArray *ranges = encoder->unjudged;
    if (from >= encoder->count)
        return;
    while (ranges->len && g_array_index(ranges, uint32_t, ranges->len - 1) >= from) {
        from = MIN(from, g_array_index(ranges, uint32_t, ranges->len - 2));
        g_array_set_size(ranges, ranges->len - 2);
    }
    g_array_append_val(ranges, from);
    g_array_append_val(ranges, encoder->count);
}

GBytes *encoder_truth(const struct encoder *encoder)
{
    if (encoder->chains->len == 0)
        return NULL;
    g_autoptr(GString) ranges = g_string_new(NULL);
    for (unsigned i = 0; i < encoder->unjudged->len; i++)
        put_number(ranges, g_array_index(encoder->unjudged, uint32_t, i));
    GString *out = g_string_new(NULL);
    put_sized(out, ranges->str, ranges->len);
    put_sized(out, encoder->amendments->str, encoder->amendments->len);
    put_bytes(out, encoder->chains->str, encoder->chains->len);
    return g_string_free_to_bytes(out);
}

void encode_kept_modules(struct encoder *encoder, const GArray *modules, GPtrArray *files)
{
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(struct mapped_file));
    FOR_EACH (const struct module, module, modules) {
        struct mapped_file mapped = {.bias = module->bias};
        if (g_ptr_array_find(files, module->file, &mapped.file))
            g_array_append_val(kept, mapped);
    }
    encode_modules(encoder, (struct mapped_file *)kept->data, kept->len);
}

void encode_visible_memory(struct encoder *encoder, const struct snapshot *snapshot)
{
    g_autoptr(GArray) visible = g_array_new(false, false, sizeof(struct area));
    FOR_EACH (const struct area, area, snapshot->areas) {
        struct area part = snapshot_visible(snapshot, area);
        g_array_append_val(visible, part);
    }
    encode_areas(encoder, visible);
}
