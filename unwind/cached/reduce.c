#include "unwind/cached/rule.h"

#include "unwind/assist/step.h"
#include "unwind/code/claim.h"
#include "unwind/code/deduction.h"
#include "unwind/code/first_frames.h"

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

/* ppc64 code that calls a helper to save its registers has its own return address in r0. */
static struct compact_rule pack(const struct arch *arch, enum frame_kind kind, struct value sp,
                                struct value pc, struct value fp)
{
    bool on_stack = pc.origin == ORIGIN_SLOT && pc.root == sp.root;
    bool in_register = value_is_initial(pc, pc.root) &&
                       (kind == FRAME_INTERRUPTED || scratch_registers(arch) >> pc.root & 1);
    bool fp_saved = fp.origin == ORIGIN_SLOT && fp.root == sp.root;
    if (sp.vectors || pc.vectors || fp.vectors || sp.origin != ORIGIN_REGISTER ||
        (sp.root != arch->sp && sp.root != arch->fp) || !(on_stack || in_register) ||
        !(fp_saved || value_is_initial(fp, arch->fp)))
        return general;

    uint64_t return_slot = on_stack ? (uint64_t)pc.offset : (uint64_t)fp.offset + 1;
    int64_t fp_slot = fp_saved ? (int64_t)(fp.offset - return_slot) : 0;
    struct compact_rule rule = {on_stack ? KIND_ON_STACK : KIND_IN_REGISTER,
                                sp.root == arch->fp,
                                false,
                                in_register ? pc.root : 0,
                                fp_slot,
                                sp.offset,
                                (int64_t)return_slot};
    bool fits = rule.cfa == sp.offset && rule.return_slot == (int64_t)return_slot &&
                rule.fp_slot == fp_slot && fp_saved == (fp_slot != 0);
    /* A step that doesn't raise sp could repeat for ever, and the general path watches for that. */
    return fits && (rule.from_fp || rule.cfa >= (kind == FRAME_CALLER && on_stack)) ? rule
                                                                                    : general;
}

static struct compact_rule reduce_code(struct program *program, const struct frame *frame)
{
    const struct arch *arch = program->arch;
    struct deduction deduction;
    if (!deduce_caller(program, frame, &deduction))
        return is_dead_end(program, frame) ? (struct compact_rule){.kind = KIND_DEAD_END} : general;
    /* A helper that returns through another register leaves the link register for its caller. */
    struct value pc = deduction.layout.registers[arch->pc];
    if (pc.origin == ORIGIN_REGISTER && pc.root != arch->link &&
        !value_is_initial(deduction.layout.registers[arch->link], pc.root))
        return general;
    return pack(arch, frame->kind, deduction.layout.registers[arch->sp], pc,
                deduction.layout.registers[arch->fp]);
}

static struct compact_rule reduce_row(struct program *program, const struct frame *frame,
                                      struct cfi_reader *reader)
{
    const struct arch *arch = program->arch;
    const struct cfi_row *row = &reader->row;
    struct value cfa = claimed_value(reader, arch->sp);
    if (row->return_column != arch->link || row->signal_frame || cfa.origin != ORIGIN_REGISTER)
        return general;
    /* The general path repairs a step, and says so. */
    if (is_row_doubted(program, frame, reader,
                       REGISTER_BIT(arch->pc) | REGISTER_BIT(arch->sp) | REGISTER_BIT(arch->fp)))
        return general;
    const struct rule *link = cfi_reader_rule(reader, arch->link);
    if (link->kind == RULE_UNDEFINED && !link->malformed)
        return (struct compact_rule){.kind = KIND_OUTERMOST};
    struct value pc = claimed_value(reader, arch->link);
    struct value fp = claimed_value(reader, arch->fp);
    /* Rows that must be wrong: a call overwrites the link register, and fp is the caller's. */
    if ((frame->kind == FRAME_CALLER && value_is_initial(pc, arch->link)) ||
        (cfa.root == arch->fp && value_is_initial(fp, arch->fp)))
        return general;
    return pack(arch, frame->kind, cfa, pc, fp);
}

struct compact_rule reduce(struct program *program, const struct frame *frame)
{
    uint64_t pc = frame->registers[program->arch->pc], place = frame_place(frame->kind, pc);
    const struct sw_module *module = program_module(program, place);
    struct instruction call;
    int64_t popped;
    /* Code with no file can change under the same address. */
    if (!module)
        return general;
    if (in_trampoline(program, frame->kind, pc, &popped))
        return (struct compact_rule){.kind = KIND_SIGNAL, .cfa = -popped};
    if (frame->kind == FRAME_CALLER && !program_call_before(program, pc, &call))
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
