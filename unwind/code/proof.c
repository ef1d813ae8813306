/*
 * A row can be judged only against the caller's registers, so those must be known first.
 *
 * Usually they are the ones at the entry, and each exit confirms that. But the dynamic resolver is
 * entered with two words already pushed, and a cold part with a whole frame. Their first row says
 * so, or should. There the caller's registers are taken to be what every exit leaves.
 *
 * The exits also guard against the analysis itself. If x19 is not seen to be restored, then it
 * comes back by some way that isn't followed, and no row is accused of losing it.
 */
#include "unwind/code/proof.h"

#include "unwind/code/gaps.h"

#define BYTES_PER_INSTRUCTION_RUN 16 /* reading this much of an FDE takes about as long */

struct prover {
    struct flow *flow;
    struct proof *proof;
    enum proof_scope scope;
    struct anchor anchor;
    enum doubt doubt; /* about the whole function, or DOUBT_COUNT */
    bool does_return; /* to its caller, from a row that says there is none */
};

/* What the caller gets at an exit. */
static struct value left_in(const struct node *exit, int index)
{
    const struct arch *arch = exit->after->arch;
    if (index == arch->pc)
        index = exit->departure == RETURNS ? exit->instruction.link : arch->link;
    return value_unsigned(exit->after->registers[index]);
}

/* A computed jump is surely an exit only once the return address has been taken off the stack. */
static bool is_sure_exit(const struct node *exit)
{
    const struct arch *arch = exit->after->arch;
    struct value pc = left_in(exit, arch->pc);
    return exit->departure != JUMPS ||
           (pc.origin == ORIGIN_SLOT && machine_has_freed(exit->after, value_address(pc)));
}

static bool anchor_at_exits(struct prover *prover)
{
    const struct arch *arch = prover->flow->program->arch;
    struct value *caller = prover->anchor.caller.registers;
    unsigned count = 0;
    prover->anchor = (struct anchor){.from_exits = true};
    FOR_EACH (const struct node, exit, prover->flow->departures) {
        if (!is_sure_exit(exit))
            continue;
        FOR_EACH_REGISTER (index, layout_registers(arch) | REGISTER_BIT(arch->link)) {
            struct value value = left_in(exit, (int)index);
            caller[index] = !count || value_equals(caller[index], value) ? value : UNKNOWN_VALUE;
        }
        count++;
    }
    return caller[arch->sp].origin == ORIGIN_REGISTER && caller[arch->pc].origin > ORIGIN_CONSTANT;
}

/* The register that the function was called through. */
static int find_link(const struct flow *flow)
{
    const struct arch *arch = flow->program->arch;
    FOR_EACH (const struct node, exit, flow->departures)
        if (exit->departure == RETURNS &&
            value_is_initial(left_in(exit, arch->pc), exit->instruction.link))
            return exit->instruction.link;
    return arch->link;
}

static void check_exit(struct prover *prover, const struct node *exit, int link)
{
    const struct arch *arch = exit->after->arch;
    struct value sp = left_in(exit, arch->sp);
    bool has_frame = machine_is_on_stack(exit->after, sp) && !value_is_initial(sp, arch->sp);
    if (exit->departure == JUMPS &&
        (has_frame ? sp.offset < 0 || sp.vectors < 0
                   : machine_is_on_stack(exit->after, left_in(exit, arch->fp))))
        return;
    /* One that is called through another register may make its caller's frame. */
    if (has_frame && link == arch->link)
        prover->doubt = DOUBT_UNBALANCED;
    if (exit->departure == TAIL_CALLS &&
        (has_frame || left_in(exit, arch->pc).origin == ORIGIN_OTHER))
        g_array_append_val(prover->proof->misentered, exit->tail_target);
    FOR_EACH_REGISTER (index, layout_registers(arch)) {
        if (!value_equals(left_in(exit, (int)index), prover->anchor.caller.registers[index]))
            prover->anchor.unfollowed |= REGISTER_BIT(index);
    }
    prover->does_return |= exit->departure == RETURNS && node_claim(exit) &&
                           node_claim(exit)->outermost &&
                           value_is_initial(left_in(exit, arch->pc), link);
}

/* Its first row isn't that of an entry. If it is a function all the same, the row is wrong. */
static bool is_function_with_odd_row(struct prover *prover)
{
    struct program *program = prover->flow->program;
    struct anchor usual = anchor_at_entry(program->arch, program->arch->link);
    FOR_EACH_REGISTER (index, layout_registers(program->arch))
        if (!value_equals(usual.caller.registers[index], prover->anchor.caller.registers[index]))
            return false;
    uint64_t entry = prover->flow->entry->instruction.address;
    struct function function = program_function(program, entry);
    return function.start == entry && !function.fragment && !function.stub;
}

/*
 * It takes the link register from above its first sp, and pops it. No plain call leaves it there.
 * If it then returns to where the link register first led, a signal handler has injected the call.
 */
static bool pops_what_was_pushed(struct anchor *anchor, const struct arch *arch)
{
    struct value sp = anchor->caller.registers[arch->sp],
                 link = anchor->caller.registers[arch->link];
    bool pops = value_is_from(sp, arch->sp) && link.origin == ORIGIN_SLOT &&
                link.root == arch->sp && link.offset >= 0 && link.offset < sp.offset;
    anchor->interrupted = pops && value_is_initial(anchor->caller.registers[arch->pc], arch->link);
    return pops;
}

static void choose_anchor(struct prover *prover)
{
    const struct flow *flow = prover->flow;
    const struct arch *arch = flow->program->arch;
    const struct claim *first = node_claim(flow->entry);
    int link = find_link(flow);
    bool exits_agree = anchor_at_exits(prover);
    /* The exits of a helper that makes or pops its caller's frame don't give the sp at the call. */
    if (first && link == arch->link && exits_agree && pops_what_was_pushed(&prover->anchor, arch))
        return;
    if (first && !claim_is_for_entry(arch, first) && link == arch->link) {
        if (!exits_agree)
            prover->doubt = DOUBT_UNKNOWN_ENTRY;
        if (!is_function_with_odd_row(prover))
            return;
    }
    prover->proof->is_called = true;
    prover->anchor = anchor_at_entry(arch, link);
    /* The row names another register, and no return settles which it is. */
    if (first && value_is_initial(first->layout.registers[arch->pc], first->return_column) &&
        first->return_column != link)
        prover->anchor.unfollowed |= REGISTER_BIT(arch->pc);
    FOR_EACH (const struct node, exit, flow->departures)
        check_exit(prover, exit, link);
}

/* Neighbours mostly share one. What can't be located is left as the row has it, unless wrong. */
static const struct layout *keep_layout(struct prover *prover, const struct node *node,
                                        const struct machine *machine, uint64_t wrong)
{
    const struct arch *arch = machine->arch;
    GPtrArray *layouts = prover->proof->layouts;
    struct value cfa = node_claim(node) && prover->scope != PROVE_CODE
                           ? node_claim(node)->layout.registers[arch->sp]
                           : UNKNOWN_VALUE;
    struct layout layout;
    locate_caller(&prover->anchor, machine, cfa.origin == ORIGIN_REGISTER ? cfa.root : NO_REGISTER,
                  &layout);
    FOR_EACH_REGISTER (index, node_claim(node) ? layout_registers(arch) & ~wrong : 0)
        if (!(wrong >> arch->sp & 1) ||
            (layout.registers[index].origin == ORIGIN_UNKNOWN &&
             node_claim(node)->layout.registers[index].origin != ORIGIN_SLOT))
            layout.registers[index] = node_claim(node)->layout.registers[index];
    if (!layouts->len || memcmp(layouts->pdata[layouts->len - 1], &layout, sizeof(layout)) != 0)
        g_ptr_array_add(layouts, g_memdup2(&layout, sizeof(layout)));
    return layouts->pdata[layouts->len - 1];
}

/* A caller's frame is looked up at its call, by when that has overwritten the link register. */
static bool is_lost_in_call(const struct prover *prover, const struct node *node)
{
    const struct arch *arch = prover->flow->program->arch;
    const struct instruction *call = &node->instruction;
    return call->class == INSTRUCTION_CALL && !call->conditional && !prover->anchor.from_exits &&
           !(call->direct && call->target == instruction_end(call) &&
             part_holds(node->part, call->target)) &&
           value_is_initial(node_claim(node)->layout.registers[arch->pc], call->link);
}

static enum doubt doubt_about(const struct prover *prover, const struct node *node)
{
    if (node->instruction.class == INSTRUCTION_UNKNOWN)
        return DOUBT_UNKNOWN_INSTRUCTION;
    if (!node_claim(node))
        return node->part->has_fde ? DOUBT_UNREADABLE_ROW : DOUBT_COUNT;
    if (node_claim(node)->signal_frame)
        return DOUBT_SIGNAL_FRAME;
    return node_claim(node)->outermost && !prover->does_return ? DOUBT_OUTERMOST : prover->doubt;
}

static uint64_t place_registers(const struct arch *arch)
{
    return REGISTER_BIT(arch->pc) | REGISTER_BIT(arch->sp);
}

/*
 * No row could give these, and code that never returns needn't keep them. Not every save of a float
 * is followed, so only one that is found in a slot can show its rule to be wrong.
 */
static uint64_t lost_for_good(const struct prover *prover, const struct machine *machine,
                              uint64_t registers)
{
    struct layout layout;
    if (registers)
        locate_caller(&prover->anchor, machine, NO_REGISTER, &layout);
    FOR_EACH_REGISTER (index, registers)
        if (machine->arch->saved_floats >> index & 1
                ? layout.registers[index].origin == ORIGIN_SLOT
                : layout.registers[index].origin != ORIGIN_UNKNOWN)
            registers &= ~REGISTER_BIT(index);
    return registers;
}

/* Outlined code may save registers in its caller's frame, where no store of them was seen. */
static uint64_t left_to_callees(const struct prover *prover, const struct claim *claim,
                                const struct machine *machine, uint64_t registers)
{
    struct layout real;
    uint64_t left = 0;
    if (!registers || !machine->called)
        return 0;
    locate_caller(&prover->anchor, machine, NO_REGISTER, &real);
    FOR_EACH_REGISTER (index, registers) {
        struct value rule = claim->layout.registers[index];
        if (rule.origin != ORIGIN_SLOT || real.registers[index].origin == ORIGIN_SLOT)
            continue;
        struct value slot =
            value_add(machine->arch, machine->registers[rule.root], value_displacement(rule), 1);
        if (!machine_has_freed(machine, slot) && machine_load(machine, slot).origin == ORIGIN_OTHER)
            left |= REGISTER_BIT(index);
    }
    return left;
}

static void decide(const struct prover *prover, const struct node *node,
                   const struct machine *machine, struct finding *finding)
{
    const struct arch *arch = machine->arch;
    struct comparison found = compare_claim(&prover->anchor, node_claim(node), machine);
    uint64_t saved = found.wrong & ~place_registers(arch);
    uint64_t unproved = lost_for_good(prover, machine, saved) |
                        left_to_callees(prover, node_claim(node), machine, saved);
    uint64_t lost_link = is_lost_in_call(prover, node) ? REGISTER_BIT(arch->pc) : 0;
    found.wrong &= ~unproved;
    found.open |= unproved | (lost_link & prover->anchor.unfollowed);
    finding->outermost = node_claim(node)->outermost;
    finding->only_in_callee = !found.wrong && !found.wrong_signing && !finding->outermost &&
                              lost_link & ~prover->anchor.unfollowed;
    finding->wrong =
        found.wrong | (finding->outermost || finding->only_in_callee ? REGISTER_BIT(arch->pc) : 0);
    finding->open = found.open;
    finding->wrong_signing = found.wrong_signing;
    finding->conclusion = finding->wrong || found.wrong_signing ? FOUND_WRONG
                          : found.open                          ? FOUND_UNDECIDED
                                                                : FOUND_RIGHT;
    finding->doubt = prover->anchor.from_exits ? DOUBT_UNKNOWN_ENTRY : DOUBT_UNFOLLOWED;
    FOR_EACH_REGISTER (index, found.open)
        if (node_claim(node)->layout.registers[index].origin == ORIGIN_UNKNOWN)
            finding->doubt = DOUBT_EXPRESSION;
}

static const struct layout *if_placed(const struct arch *arch, const struct layout *layout)
{
    FOR_EACH_REGISTER (index, place_registers(arch))
        if (layout->registers[index].origin == ORIGIN_UNKNOWN)
            return NULL;
    return layout;
}

static void judge(void *argument, const struct node *node, const struct machine *machine)
{
    struct prover *prover = argument;
    const struct instruction *instruction = &node->instruction;
    if (prover->proof->only && prover->proof->only - instruction->address >= instruction->size)
        return;
    struct finding finding = {instruction->address,
                              node->from ? node->from->instruction.address : 0, instruction->size,
                              FOUND_UNDECIDED, .doubt = doubt_about(prover, node)};
    if (finding.doubt == DOUBT_COUNT && node_claim(node))
        decide(prover, node, machine, &finding);
    else if (finding.doubt == DOUBT_COUNT)
        finding.conclusion = FOUND_NO_ROW;
    else if (finding.doubt == prover->doubt)
        finding.conclusion = FOUND_UNREACHED;
    finding.malformed = finding.doubt == DOUBT_UNREADABLE_ROW && node->part->malformed &&
                        instruction->address >= node->part->unreadable_from;
    /* The code may show where the caller is, though it can't tell what the row would give. */
    if (finding.conclusion == FOUND_UNDECIDED && prover->scope == PROVE_LAYOUTS &&
        !prover->anchor.from_exits && finding.open & place_registers(machine->arch))
        finding.layout = if_placed(machine->arch, keep_layout(prover, node, machine, finding.open));
    if (finding.conclusion == FOUND_WRONG ||
        (prover->anchor.interrupted && prover->scope == PROVE_LAYOUTS) ||
        (finding.conclusion == FOUND_NO_ROW && prover->scope == PROVE_LAYOUTS))
        finding.layout = keep_layout(prover, node, machine, finding.wrong);
    if (finding.conclusion == FOUND_RIGHT && prover->scope == PROVE_CODE)
        finding.layout = keep_layout(prover, node, machine, layout_registers(machine->arch));
    finding.interrupted = prover->anchor.interrupted;
    finding.keeps_link =
        prover->proof->is_called &&
        prover->anchor.caller.registers[machine->arch->pc].root != machine->arch->link;
    if (finding.layout || prover->scope == PROVE_ALL)
        g_array_append_val(prover->proof->findings, finding);
}

static bool leaves_cleanly(const struct prover *prover, const struct node *last)
{
    bool clean = last->departure && !last->instruction.conditional;
    FOR_EACH_REGISTER (index, clean ? layout_registers(last->after->arch) : 0)
        clean &= value_equals(left_in(last, (int)index), prover->anchor.caller.registers[index]);
    return clean;
}

/* What was only taken for a case of a switch might be data, unless it runs on to a clean exit. */
static void judge_block(struct prover *prover, struct node *block)
{
    GArray *findings = prover->proof->findings;
    unsigned first = findings->len;
    const struct node *last = flow_visit(prover->flow, block, judge, prover);
    if (!block->before->assumed || leaves_cleanly(prover, last))
        return;
    for (unsigned i = first; i < findings->len; i++) {
        struct finding *finding = &g_array_index(findings, struct finding, i);
        if (finding->conclusion == FOUND_WRONG ||
            (finding->layout && finding->conclusion != FOUND_NO_ROW))
            *finding = (struct finding){finding->address, finding->from, finding->size,
                                        FOUND_UNDECIDED, .doubt = DOUBT_COMPUTED_JUMP};
    }
}

static void judge_blocks(struct prover *prover)
{
    struct flow *flow = prover->flow;
    uint64_t only = prover->proof->only;
    for (unsigned i = 0, count = only ? 0 : flow->blocks->len; i < count; i++)
        judge_block(prover, flow->blocks->pdata[i]);
    for (unsigned back = 0; only && back < MAX_INSTRUCTION_SIZE; back++) {
        const struct node *node = flow_reached(flow, only - back);
        if (node && back < node->instruction.size)
            return judge_block(prover, node->head);
    }
}

DEFINE_ORDER(by_address, struct finding, item->address)

static struct proof *prove(struct program *program, uint64_t entry, enum proof_scope scope,
                           uint64_t only)
{
    g_autoptr(flow) flow = flow_new(program, entry);
    const struct part *part = flow->parts->pdata[0];
    struct proof *proof = NEW(struct proof, part->start, part->end,
                              .findings = g_array_new(false, false, sizeof(struct finding)),
                              g_array_new(false, false, sizeof(uint64_t)),
                              g_ptr_array_new_with_free_func(g_free), only);
    struct prover prover = {flow, proof, scope, .doubt = DOUBT_COUNT};
    if (flow->budget < 0) {
        prover.doubt = DOUBT_TOO_LARGE;
    } else if (flow->entry) {
        choose_anchor(&prover);
        judge_blocks(&prover);
    }
    if (scope == PROVE_ALL)
        find_gaps(flow, prover.doubt, proof->findings);
    g_array_sort(proof->findings, by_address);
    proof->cost = flow->allowed - flow->budget + proof->findings->len;
    FOR_EACH (const struct part, other, flow->parts)
        proof->cost += other->bytes_read / BYTES_PER_INSTRUCTION_RUN;
    return proof;
}

struct proof *proof_new(struct program *program, uint64_t entry, enum proof_scope scope)
{
    return prove(program, entry, scope, 0);
}

void proof_free(void *argument)
{
    struct proof *proof = argument;
    g_array_unref(proof->findings);
    g_array_unref(proof->misentered);
    g_ptr_array_unref(proof->layouts);
    g_free(proof);
}

const struct finding *proof_finding(const struct proof *proof, uint64_t address)
{
    for (unsigned low = 0, high = proof->findings->len; low < high;) {
        unsigned middle = (low + high) / 2;
        const struct finding *finding = &g_array_index(proof->findings, struct finding, middle);
        if (address < finding->address)
            high = middle;
        else if (address - finding->address >= finding->size)
            low = middle + 1;
        else
            return finding;
    }
    return NULL;
}

uint64_t program_entry(struct program *program, uint64_t address)
{
    uint64_t start, end;
    if (program_fde(program, address, &start, &end))
        return start;
    struct function function = program_function(program, address);
    return function.fragment ? 0 : function.start;
}

const struct finding *program_finding(struct program *program, uint64_t start, uint64_t address,
                                      enum proof_scope scope)
{
    if (!start)
        return NULL;
    if (!program->proofs)
        program->proofs = g_hash_table_new_full(NULL, NULL, NULL, proof_free);
    /* No instruction starts at an odd address. */
    void *key = GSIZE_TO_POINTER(start | (scope == PROVE_CODE));
    struct proof *proof = g_hash_table_lookup(program->proofs, key);
    /* Code with no file can change under the same address. */
    bool is_first = !proof || !program_module(program, start);
    /* Judging every row costs more than following the paths, so it waits for a second question. */
    if (is_first || (proof->only && proof->only != address)) {
        proof = prove(program, start, scope, is_first ? address : 0);
        g_hash_table_insert(program->proofs, key, proof);
    }
    const struct finding *finding = proof_finding(proof, address);
    return finding && finding->layout ? finding : NULL;
}
