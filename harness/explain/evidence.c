/*
 * To say that a CFI row is wrong, one must say where the value is instead. The truth gives the
 * caller's value of each register, but not its place, so the place is searched for.
 *
 * After `addi sp, sp, -16; sd ra, 8(sp)`, a row may still say that the return address is in ra. If
 * ra has changed since, the true value is found only at sp + 8, and that is what is reported.
 *
 * The order is: a signal frame's own slot; the slot that the row names, if it is right; the
 * register itself; the frame's words from the top down; and the other registers.
 */
#include "harness/explain/evidence.h"

#include "harness/explain/cfi_text.h"

#include <dwarf.h>

#define MAX_OTHER_REGISTERS 3
#define REMARK(step, ...) list_add(&(step)->evidence->remarks, (char *)intern_printf(__VA_ARGS__))

/* The step from a true frame to its caller. */
struct step {
    const struct snapshot *snapshot;
    const struct arch *arch;
    const struct frame *frame, *caller;
    const struct cfi_row *row; /* or NULL */
    struct cfi_context context;
    struct evidence *evidence; /* what is being filled in */
    uint64_t unkept;           /* the registers that no row need give */
};

static uint64_t first_few(uint64_t registers)
{
    uint64_t rest = registers;
    for (int i = 0; i < MAX_OTHER_REGISTERS; i++)
        rest &= rest - 1;
    return registers & ~rest;
}

static const char *name_of(const struct arch *arch, int index)
{
    return index == arch->pc ? "return address" : arch->registers[index].name;
}

static bool holds(const struct step *step, int index, uint64_t value)
{
    uint64_t wanted = step->caller->registers[index];
    if (index != step->arch->pc && index != step->arch->link)
        return value == wanted;
    return frame_strip(step->arch, &step->snapshot->frame, value) ==
           frame_strip(step->arch, &step->snapshot->frame, wanted);
}

static const char *from_sp(const struct step *step, uint64_t address)
{
    int sp = step->arch->sp;
    return offset_text(step->arch->registers[sp].name,
                       (int64_t)(address - step->frame->registers[sp]));
}

static const char *slot_text(const struct step *step, uint64_t address)
{
    const char *slot = from_sp(step, address);
    const char *from_cfa =
        offset_text("CFA", (int64_t)(address - step->caller->registers[step->arch->sp]));
    return step->caller->kind == FRAME_INTERRUPTED ? intern_printf("at %s", slot)
                                                   : intern_printf("at %s (%s)", from_cfa, slot);
}

static void add_place(struct register_evidence *entry, const char *place)
{
    if (!entry->really)
        entry->really = place;
    else if (!entry->also)
        entry->also = place;
}

/* Searches the frame from its top, since that is where registers are saved. */
static void add_slots(const struct step *step, int index, struct register_evidence *entry)
{
    const struct arch *arch = step->arch;
    uint64_t sp = step->frame->registers[arch->sp], value;
    uint64_t bottom = sp - (step->frame->kind == FRAME_INTERRUPTED ? arch->red_zone : 0);
    /* Of the registers that are shown, only the link is saved in the caller's linkage area. */
    bool is_link = index == arch->pc || index == arch->link;
    uint64_t top = step->caller->registers[arch->sp] + (is_link ? arch->linkage_area : 0);
    size_t available = 0;
    if (step->caller->kind == FRAME_INTERRUPTED)
        top = sp + arch->signal_frame.minimum_size;
    snapshot_area_bytes(step->snapshot, sp, &available);
    for (uint64_t at = MIN(top, sp + available) & -(uint64_t)arch->word_size; at > bottom;) {
        at -= arch->word_size;
        if (!entry->also && snapshot_integer(step->snapshot, at, arch->word_size, &value) &&
            holds(step, index, value))
            add_place(entry, slot_text(step, at));
    }
}

static bool is_in_register(const struct step *step, int index, int holder)
{
    return holder != step->arch->pc && frame_has(step->frame, holder) &&
           holds(step, index, step->frame->registers[holder]);
}

/* Where the caller's value of a register is to be found, whatever the row says. */
static void search_places(const struct step *step, int index, struct register_evidence *entry)
{
    const struct arch *arch = step->arch;
    int usual = index == arch->pc ? arch->link : index;
    if (is_in_register(step, index, usual))
        return add_place(entry, intern_printf("in %s", arch->registers[usual].name));
    add_slots(step, index, entry);
    FOR_EACH_REGISTER (holder, step->frame->valid)
        if (is_in_register(step, index, (int)holder))
            add_place(entry, intern_printf("in %s", arch->registers[holder].name));
    if (!entry->really)
        entry->really = "not in this frame";
}

static bool recover(const struct step *step, int index, uint64_t *value)
{
    const struct arch *arch = step->arch;
    int column = step->row->return_column;
    /* A return column with no rule is a register that the code leaves alone. */
    if (index == arch->pc && step->row->rules[index].kind == RULE_UNDEFINED &&
        column != arch->link && frame_has(step->frame, column)) {
        *value = step->frame->registers[column];
        return true;
    }
    return cfi_recover(step->row, index, &step->context, value);
}

static bool is_right(const struct step *step, int index)
{
    uint64_t value;
    return step->row && recover(step, index, &value) && holds(step, index, value);
}

/* Whether a rule would give the right value, were the row's CFA the true one. */
static bool is_right_but_for_cfa(const struct step *step, int index)
{
    int sp = step->arch->sp;
    if (!step->row || index == sp || step->caller->kind == FRAME_INTERRUPTED ||
        is_right(step, index))
        return false;
    Dwarf_Op cfa = {.atom = DW_OP_constu, .number = step->caller->registers[sp]};
    struct cfi_row row = *step->row;
    struct step mended = *step;
    row.cfa = (struct rule){RULE_VALUE, .count = 1, .operations = &cfa};
    mended.row = &row;
    return is_right(&mended, index);
}

/* A signal frame has a slot for each register, wherever else its value may also be. */
static bool find_in_signal_frame(const struct step *step, int index, uint64_t *address)
{
    int slot = arch_signal_slot(step->arch, index);
    uint64_t value;
    *address = step->frame->registers[step->arch->sp] + slot;
    return step->caller->kind == FRAME_INTERRUPTED && slot >= 0 &&
           snapshot_integer(step->snapshot, *address, step->arch->word_size, &value) &&
           holds(step, index, value);
}

/* The place of a value that needs no search, or NULL. */
static const char *known_place(const struct step *step, int index, bool cfa)
{
    uint64_t address;
    if (!cfa && find_in_signal_frame(step, index, &address))
        return slot_text(step, address);
    if (index == step->arch->sp)
        return from_sp(step, step->caller->registers[index]);
    if (is_right(step, index) && step->row->rules[index].kind == RULE_SAVED_AT &&
        cfi_evaluate(step->row, &step->row->rules[index], &step->context, &address))
        return slot_text(step, address);
    return NULL;
}

static void add_register(const struct step *step, int index)
{
    const struct arch *arch = step->arch;
    const struct cfi_row *row = step->row;
    bool cfa = index == arch->sp &&
               (row ? rule_is_cfa(&row->rules[index]) : step->caller->kind != FRAME_INTERRUPTED);
    const char *rule = !row  ? "nothing"
                       : cfa ? expression_text(arch, &row->cfa)
                             : rule_text(arch, row, index);
    enum rule_check check = !row                                ? CHECK_NONE
                            : is_right(step, index)             ? CHECK_RIGHT
                            : is_right_but_for_cfa(step, index) ? CHECK_RIGHT_BUT_FOR_CFA
                                                                : CHECK_WRONG;
    struct register_evidence entry = {cfa ? "CFA" : name_of(arch, index), rule,
                                      known_place(step, index, cfa), .check = check};
    if (!entry.really)
        search_places(step, index, &entry);
    g_array_append_val(step->evidence->registers, entry);
}

/* The callee-saved registers that the row moves, or should have. The wrong ones come first. */
static void add_saved_registers(const struct step *step, uint64_t needed)
{
    uint64_t wrong = 0, right = 0;
    int listed = 0;
    FOR_EACH_REGISTER (index,
                       step->arch->callee_saved & step->caller->valid & ~needed & ~step->unkept) {
        bool moved = step->row->rules[index].kind >= RULE_SAVED_AT;
        if (moved && (is_right(step, (int)index) || is_right_but_for_cfa(step, (int)index)))
            right |= REGISTER_BIT(index);
        else if (moved || !is_in_register(step, (int)index, (int)index))
            wrong |= REGISTER_BIT(index);
    }
    for (int fine = 0; fine <= 1; fine++)
        FOR_EACH_REGISTER (index, fine ? right : wrong) {
            if (listed++ < MAX_OTHER_REGISTERS)
                add_register(step, (int)index);
            else
                ++*(fine ? &step->evidence->more_right : &step->evidence->more_wrong);
        }
}

/* It is shown where the address has a signature, or the row says anything of one. */
static void add_signing(const struct step *step)
{
    const struct rule *rule = &step->row->signing;
    uint64_t address = 0;
    bool found = is_right(step, step->arch->pc) &&
                 cfi_recover_signed(step->row, step->arch->pc, &step->context, &address);
    bool is_signed = address != frame_strip(step->arch, step->frame, address);
    bool said = cfi_says_signed(step->row, &step->context);
    if (!is_signed && !said && !rule->is_expression)
        return;
    /* A signature of all zeros looks like none, so its absence proves nothing. */
    struct register_evidence entry = {"signing state",
                                      intern_printf("%s%s", said ? "signed" : "not signed",
                                                    rule->is_expression ? ", by expression" : ""),
                                      !found      ? NULL
                                      : is_signed ? "it has a signature"
                                                  : "no signature shows",
                                      .check = !is_signed ? CHECK_NONE
                                               : said     ? CHECK_RIGHT
                                                          : CHECK_WRONG};
    g_array_append_val(step->evidence->registers, entry);
}

/* What the unwinder made of the registers that this step should give. The chains show the pc. */
static void remark_on_outcome(const struct step *step, size_t level, const struct attempt *attempt)
{
    const struct arch *arch = step->arch;
    const struct walk *walk = &attempt->walk;
    uint64_t shown = attempt->verdict.needed & walked_registers(arch) & ~REGISTER_BIT(arch->pc);
    FOR_EACH_REGISTER (index, level + 1 < walk->depth ? first_few(shown) : 0) {
        const char *name = attempt->column->name, *what = arch->registers[index].name;
        if (walk_valid(walk, level + 1) >> index & 1)
            REMARK(step, "In frame %zu %s has %s = 0x%" PRIx64 ", but it is 0x%" PRIx64 ".",
                   level + 1, name, what, walk_register(walk, level + 1, index),
                   step->caller->registers[index]);
        else
            REMARK(step, "In frame %zu %s has lost %s.", level + 1, name, what);
    }
}

static void remark_on_mark(const struct step *step, const struct attempt *attempt)
{
    static const char *const kinds[] = {[SW_FRAME_TRAMPOLINE] = "a signal trampoline",
                                        [SW_FRAME_INTERRUPTED] = "interrupted",
                                        [SW_FRAME_TRAMPOLINE | SW_FRAME_INTERRUPTED] =
                                            "an activation (a trampoline, or interrupted)"};
    unsigned mark = walk_mark(&attempt->walk, attempt->verdict.shown);
    const char *kind = kinds[mark & ~MARK_IS_ONE];
    REMARK(step, "%s says that frame %zu %s %s, but it %s.", attempt->column->name,
           attempt->verdict.shown, mark & MARK_IS_ONE ? "is" : "isn't", kind ? kind : "marked",
           mark & MARK_IS_ONE ? "isn't" : "is");
}

/* Where the register that should lead to this frame's record does point. */
static const char *pointer_text(const struct step *step)
{
    const struct arch *arch = step->arch;
    int pointer = arch->frame_record.pointer;
    uint64_t value = step->frame->registers[pointer];
    size_t available;
    if (pointer == arch->sp || !frame_has(step->frame, pointer))
        return "";
    const char *name = arch->registers[pointer].name;
    if (!snapshot_area_bytes(step->snapshot, value, &available))
        return intern_printf(" Here %s is 0x%" PRIx64 ", which is not in the stack.", name, value);
    const char *slot = from_sp(step, value);
    bool inherited = frame_has(step->caller, pointer) && step->caller->registers[pointer] == value;
    return intern_printf(" Here %s is %s%s.", name, slot, inherited ? ", as in the caller" : "");
}

static void remark_on_frame_record(const struct step *step, const struct column *column)
{
    const struct arch *arch = step->arch;
    const struct frame_record *record = &arch->frame_record;
    const char *pointer = arch->registers[record->pointer].name;
    REMARK(step,
           "%s follows frame records and not CFI: the next record from [%s], and a return "
           "address from [%s]%s%s.%s",
           column->name, offset_text(pointer, record->previous),
           offset_text(pointer, record->return_address),
           record->link_first ? ", but the first from " : "",
           record->link_first ? arch->registers[arch->link].name : "", pointer_text(step));
}

static struct evidence *empty_evidence(const struct snapshot *snapshot, uint64_t address,
                                       size_t level)
{
    return NEW(struct evidence, level, address, place_of(snapshot->modules, address),
               .registers = g_array_new(false, false, sizeof(struct register_evidence)));
}

static void add_rule(struct evidence *evidence, const char *name, const char *rule)
{
    g_array_append_vals(evidence->registers, &(struct register_evidence){name, .rule = rule}, 1);
}

/* An unwinder may fail on an expression, whichever register it is for. */
static void add_other_expressions(const struct step *step)
{
    const struct arch *arch = step->arch;
    if (step->row->signal_frame)
        return;
    for (int index = 0; index < arch->register_count; index++) {
        bool listed = index == arch->sp || index == step->row->return_column;
        FOR_EACH (const struct register_evidence, entry, step->evidence->registers)
            listed |= g_str_equal(entry->name, name_of(arch, index));
        if (!listed && step->row->rules[index].is_expression)
            add_rule(step->evidence, name_of(arch, index), rule_text(arch, step->row, index));
    }
}

static void remark_on_entry(const struct step *step)
{
    const char *remarks[] = {rare_opcodes_text(step->row), rare_forms_text(step->row)};
    for (size_t i = 0; i < G_N_ELEMENTS(remarks); i++)
        if (remarks[i])
            REMARK(step, "%s", remarks[i]);
}

/* Where the damage shows at a later step, the rules of that step's row which it spoils. */
static void remark_on_later_row(const struct step *step, const struct replay *replay,
                                const struct verdict *verdict)
{
    const struct arch *arch = step->arch;
    struct cfi_context unused;
    size_t later = verdict->agreed - 1;
    const struct cfi_row *row = !is_flaw(verdict->kind) && verdict->agreed > verdict->culprit + 1
                                    ? true_frame_row(replay, later, &unused)
                                    : NULL;
    if (row)
        REMARK(step, "It shows at frame %zu, whose row has the CFA %s, and the return address %s.",
               later, expression_text(arch, &row->cfa), rule_text(arch, row, arch->pc));
}

struct evidence *evidence_new(const struct replay *replay, size_t level,
                              const struct attempt *attempt)
{
    const struct arch *arch = replay->snapshot.arch;
    if (!attempt->judged || level + 1 >= replay_depth(replay))
        return evidence_of_row(&replay->snapshot, replay_lookup(replay, level));
    struct evidence *evidence =
        empty_evidence(&replay->snapshot, replay_place(replay, level), level);
    struct step step = {&replay->snapshot,           arch,
                        replay_frame(replay, level), replay_frame(replay, level + 1),
                        .evidence = evidence,        replay_unkept(replay, level + 1)};
    evidence->row = step.row = true_frame_row(replay, level, &step.context);
    uint64_t first = REGISTER_BIT(arch->sp) | REGISTER_BIT(arch->pc);
    uint64_t needed = attempt_is_wrong(attempt) ? attempt->verdict.needed & step.caller->valid : 0;

    if (step.row && !rule_is_cfa(&step.row->rules[arch->sp]))
        add_rule(evidence, "CFA", expression_text(arch, &step.row->cfa));
    add_register(&step, arch->sp);
    add_register(&step, arch->pc);
    if (step.row)
        add_signing(&step);
    FOR_EACH_REGISTER (index, first_few(needed & ~first))
        add_register(&step, (int)index);
    if (step.row) {
        add_saved_registers(&step, needed);
        add_other_expressions(&step);
        remark_on_entry(&step);
    }
    FOR_EACH_REGISTER (index, (arch->callee_saved | REGISTER_BIT(arch->pc)) & step.caller->valid)
        evidence->cfa_spoils_rule |= is_right_but_for_cfa(&step, (int)index);
    if (!column_reads_cfi(attempt->column))
        remark_on_frame_record(&step, attempt->column);
    if (attempt_is_wrong(attempt))
        remark_on_outcome(&step, level, attempt);
    if (attempt_is_wrong(attempt) && column_reads_cfi(attempt->column))
        remark_on_later_row(&step, replay, &attempt->verdict);
    if (attempt_is_wrong(attempt) && attempt->verdict.kind == KIND_WRONG_MARK)
        remark_on_mark(&step, attempt);
    return evidence;
}

struct evidence *evidence_of_row(const struct snapshot *snapshot, uint64_t address)
{
    const struct arch *arch = snapshot->arch;
    struct evidence *evidence = empty_evidence(snapshot, address, NO_LEVEL);
    const struct module *module = evidence->place.module;
    if (!module || !(evidence->row = cfi_row_at(module->file, address - module->bias)))
        return evidence;
    add_rule(evidence, "CFA", expression_text(arch, &evidence->row->cfa));
    FOR_EACH_REGISTER (index, REGISTER_BIT(arch->pc) | REGISTER_BIT(arch->fp))
        add_rule(evidence, name_of(arch, (int)index), rule_text(arch, evidence->row, (int)index));
    const struct rule *signing = &evidence->row->signing;
    if (signing->count && signing->operations[0].atom == DW_OP_constu)
        add_rule(evidence, "signing state",
                 signing->operations[0].number ? "signed" : "not signed");
    else if (signing->count)
        add_rule(evidence, "signing state", expression_text(arch, signing));
    return evidence;
}

void evidence_free(struct evidence *evidence)
{
    g_array_unref(evidence->registers);
    g_clear_pointer(&evidence->remarks, g_ptr_array_unref);
    g_free(evidence);
}
