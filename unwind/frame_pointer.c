/*
 * The walk that each kernel makes for `perf record --call-graph fp`, as of Linux 6.12. It is meant
 * to be wrong wherever the kernel's is. The kernel's limit on depth is a setting, and is left out.
 */
#include "arch/trampoline.h"
#include "unwind/walk.h"

struct cursor {
    const struct arch *arch;
    const struct sw_target *target;
    const struct sw_walk *walk;
    uint64_t registers[MAX_REGISTERS];
};

static bool report(struct cursor *cursor, uint64_t pc)
{
    cursor->registers[cursor->arch->pc] = pc;
    return cursor->walk->report(cursor->walk, cursor->registers, REGISTER_BIT(cursor->arch->pc));
}

static inline bool read_at(const struct cursor *cursor, uint64_t base, int offset, uint64_t *value)
{
    return sw_read_word(cursor->target, cursor->walk, arch_wrap(cursor->arch, base + offset),
                        value);
}

static void follow_records(struct cursor *cursor)
{
    const struct arch *arch = cursor->arch;
    const struct frame_record *record = &arch->frame_record;
    const struct sw_walk *walk = cursor->walk;
    bool signs = arch->pac_mask != NO_REGISTER && walk->valid >> arch->pac_mask & 1;
    uint64_t signature = signs ? walk->registers[arch->pac_mask] : 0;
    uint64_t pointer = walk->registers[record->pointer], next, address;

    for (bool first = true;; first = false, pointer = next) {
        if (!(first && record->first_unchecked) && (!pointer || pointer & (record->alignment - 1)))
            return;
        if (!read_at(cursor, pointer, record->previous, &next) ||
            !read_at(cursor, pointer, record->return_address, &address))
            return;
        if (first && record->link_first && walk->registers[arch->link])
            address = walk->registers[arch->link];
        bool stuck = pointer + record->previous >= next;
        if ((stuck && record->progress == PROGRESS_BEFORE_REPORTING) ||
            (!address && record->stops_at_zero) || !report(cursor, address & ~signature) ||
            (stuck && record->progress == PROGRESS_AFTER_REPORTING))
            return;
    }
}

static bool is_trampoline(const struct cursor *cursor, uint64_t address)
{
    uint8_t code[MAX_TRAMPOLINE_SIZE];
    size_t size = sizeof(code);
    while (size && !cursor->walk->read(cursor->walk, address, code, size))
        size -= cursor->arch->instruction_alignment;
    return trampoline_size(cursor->arch, code, size);
}

/* The kernel accepts a signal frame only if it points at its own siginfo and ucontext. */
static bool is_sane_signal_frame(const struct cursor *cursor, uint64_t sp)
{
    const struct signal_frame *frame = &cursor->arch->signal_frame;
    uint64_t info, ucontext;
    return read_at(cursor, sp, frame->info_pointer, &info) && info == sp + frame->info &&
           read_at(cursor, sp, frame->info_pointer + cursor->arch->word_size, &ucontext) &&
           ucontext == sp + frame->ucontext;
}

static void follow_back_chain(struct cursor *cursor)
{
    const struct arch *arch = cursor->arch;
    const struct frame_record *record = &arch->frame_record;
    uint64_t sp = cursor->walk->registers[arch->sp], link = cursor->walk->registers[arch->link];
    uint64_t address = cursor->walk->registers[arch->pc], next;

    for (unsigned level = 0; sp && !(sp & (record->alignment - 1));) {
        if (!read_at(cursor, sp, record->previous, &next) ||
            (level > 0 && !read_at(cursor, sp, record->return_address, &address)))
            return;
        if (next - sp >= (uint64_t)arch->signal_frame.walked_size &&
            is_sane_signal_frame(cursor, sp) &&
            (is_trampoline(cursor, address) || (level <= 1 && is_trampoline(cursor, link)))) {
            if (!read_at(cursor, sp, arch_signal_slot(arch, arch->pc), &address) ||
                !read_at(cursor, sp, arch_signal_slot(arch, arch->link), &link) ||
                !read_at(cursor, sp, arch_signal_slot(arch, arch->sp), &next))
                return;
            level = 0;
        } else if (level++ == 0) {
            address = link;
        }
        if (!report(cursor, address))
            return;
        sp = next;
    }
}

/* The kernel never says why it stopped. */
static enum sw_end walk_stack(void *argument, const struct sw_walk *walk)
{
    struct cursor *cursor = argument;
    cursor->walk = walk;
    if (!report(cursor, walk->registers[cursor->arch->pc]) ||
        !(walk->valid >> cursor->arch->frame_record.pointer & 1))
        return SW_END_ERROR;
    if (cursor->arch->frame_record.back_chain)
        follow_back_chain(cursor);
    else
        follow_records(cursor);
    return SW_END_OUTERMOST;
}

static void *create(const struct sw_target *target, const struct sw_module *modules, size_t count)
{
    (void)modules, (void)count;
    struct cursor cursor = {arch_by_name(target->name), .target = target};
    return cursor.arch ? g_memdup2(&cursor, sizeof(cursor)) : NULL;
}

static const char *version(void)
{
    return "as Linux 6.12";
}

const struct sw_unwinder frame_pointer_unwinder = {SW_UNWINDER_ABI, version, create, g_free,
                                                   walk_stack};
