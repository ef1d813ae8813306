#include "unwind/cached/rule.h"

#include "unwind/assist/step.h"
#include "unwind/code/claim.h"
#include "unwind/code/deduction.h"
#include "unwind/code/first_frames.h"

/* Other slots count from this where the return address has none. It is below any red zone. */
#define UNUSED_RETURN_SLOT (-1024)

static const struct compact_rule general = {.kind = KIND_GENERAL};

static uint64_t scratch_registers(const struct arch *arch)
{
    return (REGISTER_BIT(arch->register_count) - 1) & ~reported_registers(arch);
}

static bool has_no_scratch_rule(struct cfi_reader *reader)
{
    FOR_EACH_REGISTER (index, scratch_registers(reader->arch))
        if (!value_is_initial(claimed_value(reader, (int)index), (int)index))
            return false;
    return true;
}

/* How far a register's slot is from the return slot: 0 if it is unchanged, or UNKNOWN_SLOT. */
static int16_t slot_of(const struct layout *layout, int index, int base, int64_t return_slot)
{
    struct value value = layout->registers[index];
    int64_t distance = (int64_t)((uint64_t)value.offset - (uint64_t)return_slot);
    if (value_is_initial(value, index))
        return 0;
    return value.origin == ORIGIN_SLOT && value.root == base && !value.vectors && distance &&
                   distance == (int16_t)distance && distance % 2 == 0
               ? (int16_t)distance
               : UNKNOWN_SLOT;
}

/* ppc64 code that calls a helper to save its registers has its own return address in r0. */
static enum step_kind kind_of(const struct arch *arch, enum frame_kind kind, struct value sp,
                              struct value pc)
{
    if (sp.vectors || pc.vectors || sp.origin != ORIGIN_REGISTER ||
        (sp.root != arch->sp && sp.root != arch->fp))
        return KIND_GENERAL;
    if (pc.origin == ORIGIN_SLOT && pc.root == sp.root && pc.offset % 2 == 0)
        return KIND_ON_STACK;
    return value_is_initial(pc, pc.root) &&
                   (kind == FRAME_INTERRUPTED || scratch_registers(arch) >> pc.root & 1)
               ? KIND_IN_REGISTER
               : KIND_GENERAL;
}

static struct compact_rule pack(const struct arch *arch, enum frame_kind frame_kind,
                                const struct layout *layout)
{
    struct value sp = layout->registers[arch->sp], pc = layout->registers[arch->pc];
    enum step_kind kind = kind_of(arch, frame_kind, sp, pc);
    bool on_stack = kind == KIND_ON_STACK;
    int64_t return_slot = on_stack ? pc.offset : UNUSED_RETURN_SLOT;
    struct compact_rule rule = {kind,
                                sp.root == arch->fp,
                                kind == KIND_IN_REGISTER ? pc.root : 0,
                                .fp_slot = slot_of(layout, arch->fp, sp.root, return_slot),
                                slot_of(layout, third_register(arch), sp.root, return_slot),
                                (int32_t)sp.offset,
                                (int32_t)return_slot};
    bool fits = kind != KIND_GENERAL && rule.cfa == sp.offset && rule.return_slot == return_slot &&
                rule.fp_slot != UNKNOWN_SLOT;
    /* A step that doesn't raise sp could repeat for ever, and the general path watches for that. */
    return fits && (rule.from_fp || rule.cfa >= (frame_kind == FRAME_CALLER && on_stack)) ? rule
                                                                                          : general;
}

static struct compact_rule reduce_deduction(const struct arch *arch, enum frame_kind kind,
                                            const struct deduction *deduction)
{
    /* A helper that returns through another register leaves the link register for its caller. */
    struct value pc = deduction->layout.registers[arch->pc];
    if (pc.origin == ORIGIN_REGISTER && pc.root != arch->link &&
        !value_is_initial(deduction->layout.registers[arch->link], pc.root))
        return general;
    return pack(arch, kind, &deduction->layout);
}

static struct compact_rule reduce_code(struct program *program, const struct frame *frame)
{
    struct deduction deduction;
    if (!deduce_caller(program, frame, &deduction))
        return is_dead_end(program, frame) ? (struct compact_rule){.kind = KIND_DEAD_END} : general;
    return reduce_deduction(program->arch, frame->kind, &deduction);
}

/* A wrong row is mostly one of a prologue or an epilogue, so a caller's is left to the general
 * path. */
static struct compact_rule reduce_repair(struct program *program, const struct frame *frame)
{
    struct deduction repair;
    if (frame->kind != FRAME_INTERRUPTED || !deduce_repair(program, frame, &repair) ||
        !repair.is_proved || repair.caller.kind != FRAME_CALLER)
        return general;
    struct compact_rule rule = reduce_deduction(program->arch, frame->kind, &repair);
    rule.repairs = true;
    return rule;
}

static struct compact_rule reduce_row(struct program *program, const struct frame *frame,
                                      struct cfi_reader *reader)
{
    const struct arch *arch = program->arch;
    const struct cfi_row *row = &reader->row;
    const int third = third_register(arch);
    struct value cfa = claimed_value(reader, arch->sp);
    if (row->return_column != arch->link || row->signal_frame || cfa.origin != ORIGIN_REGISTER)
        return general;
    uint64_t doubted = doubted_rules(program, frame, reader, REGISTER_BIT(third));
    if (doubted & ~REGISTER_BIT(third))
        return reduce_repair(program, frame);
    const struct rule *link = cfi_reader_rule(reader, arch->link);
    if (link->kind == RULE_UNDEFINED && !link->malformed)
        return (struct compact_rule){.kind = KIND_OUTERMOST};
    struct value pc = claimed_value(reader, arch->link);
    struct value fp = claimed_value(reader, arch->fp);
    /* Rows that must be wrong: a call overwrites the link register, and fp is the caller's. */
    if ((frame->kind == FRAME_CALLER && value_is_initial(pc, arch->link)) ||
        (cfa.root == arch->fp && value_is_initial(fp, arch->fp)))
        return general;
    if (frame->kind == FRAME_CALLER && cfa.root == arch->sp && !cfa.vectors &&
        (value_is_initial(pc, arch->fp) || value_is_initial(pc, third)))
        return (struct compact_rule){KIND_ENDS_AT_ZERO, .holder = pc.root};
    struct layout layout;
    layout.registers[arch->sp] = cfa;
    layout.registers[arch->pc] = pc;
    layout.registers[arch->fp] = fp;
    layout.registers[third] = doubted ? UNKNOWN_VALUE : claimed_value(reader, third);
    return pack(arch, frame->kind, &layout);
}

struct compact_rule reduce(struct program *program, const struct frame *frame)
{
    uint64_t pc = frame->registers[program->arch->pc], place = frame_place(frame->kind, pc);
    const struct sw_module *module = program_module(program, place);
    int64_t popped;
    /* Code with no file can change under the same address. */
    if (!module)
        return general;
    if (in_trampoline(program, frame->kind, pc, &popped))
        return (struct compact_rule){.kind = KIND_SIGNAL, .cfa = -popped};
    if (frame->kind == FRAME_CALLER && !is_return_address(program, pc))
        return general;

    enum firstness firstness = firstness_at(program, frame->kind, pc);
    if (firstness != NEVER_FIRST)
        return firstness == ALWAYS_FIRST ? (struct compact_rule){.kind = KIND_OUTERMOST} : general;

    struct elf_file *file = program_file(program, module);
    struct cfi_reader reader;
    bool has_row = file && cfi_reader_open(&reader, file, place - module->bias);
    struct compact_rule rule =
        has_row ? reduce_row(program, frame, &reader) : reduce_code(program, frame);
    rule.keeps_scratch = frame->kind == FRAME_INTERRUPTED && rule.kind == KIND_IN_REGISTER &&
                         (!has_row || has_no_scratch_rule(&reader));
    if (has_row)
        cfi_reader_close(&reader);
    return rule;
}
