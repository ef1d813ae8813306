#include "unwind/cached/reduce.h"

#include "unwind/assist/code.h"
#include "unwind/assist/signal_frame.h"

#include <dwarf.h>
#include <stdlib.h>

/* Only three columns are read, straight from libdw: whole rows would make a cold walk slow. */
struct module_cfi {
    bool opened, debug_opened;
    Elf *elf, *debug_elf;
    Dwarf *dwarf;
    Dwarf_CFI *eh_frame;
};

static const struct compact_rule general = {.kind = KIND_GENERAL};

bool reducer_init(struct reducer *reducer, const struct sw_target *target,
                  const struct sw_module *modules, size_t count)
{
    elf_version(EV_CURRENT);
    reducer->modules = g_new0(struct module_cfi, count);
    return program_init(&reducer->program, target, modules, count);
}

void reducer_clear(struct reducer *reducer)
{
    for (size_t i = 0; i < reducer->program.module_count; i++) {
        struct module_cfi *cfi = &reducer->modules[i];
        dwarf_cfi_end(cfi->eh_frame);
        dwarf_end(cfi->dwarf);
        elf_end(cfi->debug_elf);
        elf_end(cfi->elf);
    }
    g_free(reducer->modules);
    program_clear(&reducer->program);
}

static Dwarf_CFI *eh_frame_of(struct module_cfi *cfi, const struct sw_module *module)
{
    if (!cfi->opened) {
        cfi->opened = true;
        cfi->elf = elf_memory((char *)module->image, module->image_size);
        cfi->eh_frame = dwarf_getcfi_elf(cfi->elf);
    }
    return cfi->eh_frame;
}

static Dwarf_CFI *debug_frame_of(struct module_cfi *cfi, const struct sw_module *module)
{
    if (!cfi->debug_opened) {
        cfi->debug_opened = true;
        cfi->dwarf = cfi->elf ? dwarf_begin_elf(cfi->elf, DWARF_C_READ, NULL) : NULL;
        if (!cfi->dwarf && module->debug_image)
            cfi->debug_elf = elf_memory((char *)module->debug_image, module->debug_image_size);
        if (cfi->debug_elf)
            cfi->dwarf = dwarf_begin_elf(cfi->debug_elf, DWARF_C_READ, NULL);
    }
    return dwarf_getcfi(cfi->dwarf);
}

static Dwarf_Frame *find_row(struct reducer *reducer, const struct sw_module *module,
                             uint64_t place)
{
    struct module_cfi *cfi = &reducer->modules[module - reducer->program.modules];
    Dwarf_Frame *row;
    if (dwarf_cfi_addrframe(eh_frame_of(cfi, module), place - module->bias, &row) == 0 ||
        dwarf_cfi_addrframe(debug_frame_of(cfi, module), place - module->bias, &row) == 0)
        return row;
    return NULL;
}

/* A column with no rule, or an undefined one, keeps its value, and `undefined` says which. */
static struct value read_column(const struct arch *arch, Dwarf_Frame *row, int index,
                                struct value cfa, bool *undefined)
{
    Dwarf_Op storage[3], *operations;
    size_t count;
    if (dwarf_frame_register(row, arch->registers[index].dwarf, storage, &operations, &count) != 0)
        return (struct value){0};
    *undefined = count == 0 && operations;
    if (count == 0 && index == arch->sp)
        return cfa;
    if (count == 0 || (count == 1 && operations[0].atom == DW_OP_regx)) {
        int root = count ? arch_register_by_dwarf(arch, (int)operations[0].number) : index;
        return (struct value){.origin = root == NO_REGISTER ? ORIGIN_OTHER : ORIGIN_REGISTER,
                              .root = (int8_t)root};
    }
    bool computed = operations[count - 1].atom == DW_OP_stack_value;
    count -= computed;
    if (operations[0].atom != DW_OP_call_frame_cfa || count > 2 ||
        (count == 2 && operations[1].atom != DW_OP_plus_uconst))
        return (struct value){0};
    cfa.offset = (int64_t)(cfa.offset + (count == 2 ? operations[1].number : 0));
    cfa.origin = computed ? ORIGIN_REGISTER : ORIGIN_SLOT;
    return cfa;
}

static uint64_t scratch_registers(const struct arch *arch)
{
    return (REGISTER_BIT(arch->register_count) - 1) &
           ~(arch->callee_saved | REGISTER_BIT(arch->pc) | REGISTER_BIT(arch->sp) |
             REGISTER_BIT(arch->link));
}

static bool has_no_scratch_rule(const struct arch *arch, Dwarf_Frame *row)
{
    bool unused;
    FOR_EACH_REGISTER (index, scratch_registers(arch))
        if (arch->registers[index].dwarf >= 0 &&
            !value_is_initial(read_column(arch, row, (int)index, (struct value){0}, &unused),
                              (int)index))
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
    if (sp.origin != ORIGIN_REGISTER || (sp.root != arch->sp && sp.root != arch->fp) ||
        !(on_stack || in_register) || !(fp_saved || value_is_initial(fp, arch->fp)))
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
    /* A caller that doesn't climb could repeat for ever, and the general path watches for that. */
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
    struct value pc = deduction.registers[arch->pc];
    if (pc.origin == ORIGIN_REGISTER && pc.root != arch->link &&
        !value_is_initial(deduction.registers[arch->link], pc.root))
        return general;
    return pack(arch, frame->kind, deduction.registers[arch->sp], pc,
                deduction.registers[arch->fp]);
}

static struct compact_rule reduce_row(struct program *program, const struct frame *frame,
                                      Dwarf_Frame *row)
{
    const struct arch *arch = program->arch;
    Dwarf_Op *operations;
    size_t count;
    bool signal_frame, outermost = false, unused;
    if (dwarf_frame_info(row, NULL, NULL, &signal_frame) != arch->registers[arch->link].dwarf ||
        signal_frame || dwarf_frame_cfa(row, &operations, &count) != 0 || count != 1 ||
        operations[0].atom != DW_OP_bregx)
        return general;
    struct value cfa = {.origin = ORIGIN_REGISTER,
                        .root = (int8_t)arch_register_by_dwarf(arch, (int)operations[0].number),
                        .offset = (int64_t)operations[0].number2};
    struct value pc = read_column(arch, row, arch->link, cfa, &outermost);
    if (outermost)
        return (struct compact_rule){.kind = KIND_OUTERMOST};
    struct value fp = read_column(arch, row, arch->fp, cfa, &unused);
    /* Rows that must be wrong: a call overwrites the link register, and fp is the caller's. */
    if ((frame->kind == FRAME_CALLER && value_is_initial(pc, arch->link)) ||
        (cfa.root == arch->fp && value_is_initial(fp, arch->fp))) {
        struct compact_rule rule = reduce_code(program, frame);
        return rule.kind == KIND_DEAD_END ? general : rule;
    }
    return pack(arch, frame->kind, read_column(arch, row, arch->sp, cfa, &unused), pc, fp);
}

struct compact_rule reduce(struct reducer *reducer, const struct frame *frame)
{
    struct program *program = &reducer->program;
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

    Dwarf_Frame *row = find_row(reducer, module, place);
    struct compact_rule rule = row ? reduce_row(program, frame, row) : reduce_code(program, frame);
    rule.keeps_scratch = frame->kind == FRAME_INTERRUPTED && rule.kind == KIND_IN_REGISTER &&
                         (!row || has_no_scratch_rule(program->arch, row));
    free(row);
    return rule;
}
