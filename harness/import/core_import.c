/* Makes a snapshot of each thread of a core, with no more of the memory than a walk can need. */
#include "harness/import/core_file.h"
#include "harness/recording/note.h"

/* A stack may be part of a heap, and nothing in a core says where it ends. */
#define MAX_STACK_BYTES (UINT64_C(64) << 20)
#define MAX_CROSSED_BYTES (UINT64_C(8) << 20)
/* Once all threads together have had the first, each further stack gets only the second. */
#define MAX_GATHERED_BYTES (UINT64_C(1) << 30)
#define LEAST_STACK_BYTES (UINT64_C(64) << 10)
#define MAX_STACKS 16
#define MAX_CODE_PAGES 256
#define CODE_PAGE_SIZE UINT64_C(4096)
/* How far below its stack the sp of a thread that has overflowed it may be. */
#define MAX_OVERFLOW (UINT64_C(1) << 20)

struct gatherer {
    const struct core_file *core;
    uint64_t bytes;
    unsigned cut_stacks;
    /* The rest is of one thread. */
    const struct imported_snapshot *snapshot;
    unsigned stacks, code_pages;
};

static bool is_gathered(const struct gatherer *gatherer, uint64_t address)
{
    const GArray *areas = gatherer->snapshot->areas;
    FOR_EACH (const struct area, area, areas)
        if (address >= area->start && address < area->end)
            return true;
    return false;
}

static void add_area(struct gatherer *gatherer, enum area_kind kind, uint64_t start, uint64_t limit)
{
    struct cursor memory = core_bytes(gatherer->core, start);
    uint64_t room = MAX_GATHERED_BYTES - MIN(gatherer->bytes, MAX_GATHERED_BYTES);
    size_t size = MIN(memory.size, MIN(limit, MAX(room, LEAST_STACK_BYTES)));
    gatherer->bytes += size;
    gatherer->cut_stacks += kind == AREA_STACK && size < memory.size;
    uint8_t *bytes = areas_add(gatherer->snapshot->areas, kind, start, size);
    if (size)
        memcpy(bytes, memory.bytes, size);
}

static void add_stack(struct gatherer *gatherer, uint64_t sp)
{
    const struct core_file *core = gatherer->core;
    const struct core_segment *segment = core_segment_from(core, sp);
    bool own = gatherer->stacks == 0;
    if (!own && (gatherer->stacks == MAX_STACKS || is_gathered(gatherer, sp)))
        return;
    if (segment && !segment->bytes.size)
        segment = core_segment_from(core, segment->end);
    bool near = segment && (segment->start <= sp || segment->start - sp <= MAX_OVERFLOW);
    if (!near && !own)
        return;
    uint64_t start = sp - MIN(sp, core->arch->red_zone);
    add_area(gatherer, own ? AREA_STACK : AREA_CROSSED_STACK,
             near ? MAX(start, segment->start) : sp, own ? MAX_STACK_BYTES : MAX_CROSSED_BYTES);
    gatherer->stacks++;
}

static const struct mapped_code *code_at(const struct gatherer *gatherer, uint64_t word)
{
    const struct imported_snapshot *snapshot = gatherer->snapshot;
    return mappings_find(snapshot->mappings,
                         frame_strip(gatherer->core->arch, &snapshot->frame, word));
}

/* Generated code, and the trampolines of an emulator, have no file to be read from. */
static void add_code(struct gatherer *gatherer, uint64_t word)
{
    const struct mapped_code *code = code_at(gatherer, word);
    uint64_t page =
        frame_strip(gatherer->core->arch, &gatherer->snapshot->frame, word) & -CODE_PAGE_SIZE;
    if (!code || code->binary || gatherer->code_pages == MAX_CODE_PAGES ||
        is_gathered(gatherer, page) || !core_bytes(gatherer->core, page).size)
        return;
    add_area(gatherer, AREA_CODE, page, CODE_PAGE_SIZE);
    gatherer->code_pages++;
}

static uint64_t word_in(const struct arch *arch, const struct area *area, uint64_t offset)
{
    return offset + arch->word_size <= area->end - area->start
               ? arch_integer(arch, area->bytes + offset, arch->word_size)
               : 0;
}

/*
 * A handler on an alternate stack leads to another stack through its signal frame. Whatever looks
 * like one is followed: a wrong guess only adds bytes that no walk reads.
 */
static void scan_stack(struct gatherer *gatherer, struct area stack)
{
    const struct arch *arch = gatherer->core->arch;
    unsigned word = arch->word_size;
    int pc_slot = arch_signal_slot(arch, arch->pc), sp_slot = arch_signal_slot(arch, arch->sp);
    int link_slot = arch_signal_slot(arch, arch->link);
    for (uint64_t at = -stack.start % word; at < stack.end - stack.start; at += word) {
        uint64_t sp = word_in(arch, &stack, at + sp_slot);
        add_code(gatherer, word_in(arch, &stack, at));
        if (sp && sp % word == 0 && !code_at(gatherer, sp) &&
            (code_at(gatherer, word_in(arch, &stack, at + pc_slot)) ||
             code_at(gatherer, word_in(arch, &stack, at + link_slot))))
            add_stack(gatherer, sp);
    }
}

static void gather_memory(struct gatherer *gatherer, const struct imported_snapshot *snapshot)
{
    const struct arch *arch = gatherer->core->arch;
    const uint64_t *registers = snapshot->frame.registers;
    gatherer->snapshot = snapshot;
    gatherer->stacks = gatherer->code_pages = 0;
    add_stack(gatherer, registers[arch->sp]);
    add_code(gatherer, registers[arch->pc]);
    add_code(gatherer, registers[arch->link]);
    for (unsigned i = 0; i < snapshot->areas->len; i++)
        if (g_array_index(snapshot->areas, struct area, i).kind != AREA_CODE)
            scan_stack(gatherer, g_array_index(snapshot->areas, struct area, i));
    gatherer->snapshot = NULL;
}

static bool add_thread(struct gatherer *gatherer, const struct core_thread *thread,
                       GArray *mappings, struct sink *sink, GError **error)
{
    const struct core_file *core = gatherer->core;
    g_autoptr(GArray) areas = areas_new();
    g_autoptr(note) note = note_new();
    note->comm = core->comm && core->comm[0] ? core->comm : NULL;
    note->pid = (int)core->pid;
    note->tid = (int)thread->tid;
    /* The thread that took the signal comes first, and the others repeat its number. */
    if (thread == (const void *)core->threads->data)
        note->signal = (int)thread->signal;
    struct imported_snapshot snapshot = {thread->frame, areas, mappings, note};
    infer_signature_mask(core->arch, mappings, &snapshot.frame);
    gather_memory(gatherer, &snapshot);
    return sink_add(sink, &snapshot, error);
}

bool import_core(struct cursor content, struct sink *sink, GError **error)
{
    g_autoptr(core_file) core = core_file_open(content, error);
    struct head head = {.profile = "core"};
    if (!core || !within_limit(core->threads->len, MAX_DUMPED_THREADS, "threads", error) ||
        !sink_start(sink, core->arch, &head, core->damage, error))
        return false;
    g_autoptr(GArray) mappings = core_mappings(core, sink, error);
    if (!mappings)
        return false;
    struct gatherer gatherer = {.core = core};
    FOR_EACH (const struct core_thread, thread, core->threads)
        if (!add_thread(&gatherer, thread, mappings, sink, error))
            return false;
    if (gatherer.cut_stacks)
        sink_warn(sink, "the limit on memory may have cut %u of its stacks short",
                  gatherer.cut_stacks);
    return true;
}
