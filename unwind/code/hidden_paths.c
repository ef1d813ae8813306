/*
 * Some paths are named by no instruction: those through a jump table, on from a call that was held,
 * and to a landing pad from an instruction that isn't a call.
 *
 * A switch ends in `br x1`, and its cases are the code that nothing else reaches. But such code may
 * also be data, or another entry. So it is taken for a case only if it decodes up to a jump, and if
 * its first row is right for the state at one of the function's computed jumps. Otherwise it stays
 * unreached, and so undecided. A function with no rows must have one frame at all those jumps.
 */
#include "unwind/code/comparison.h"
#include "unwind/code/flow.h"

static bool is_right_for(const struct node *node, const struct machine *machine)
{
    struct comparison found = compare_with_entry(node_claim(node), machine);
    return !found.wrong && !found.open && !found.wrong_signing;
}

/* The nearest one before it that fits, or else the nearest after it. */
static struct node *find_jump(const struct flow *flow, const struct node *target)
{
    struct node *best = NULL;
    uint64_t least = UINT64_MAX;
    FOR_EACH (struct node, jump, flow->departures) {
        uint64_t distance = target->instruction.address - jump->instruction.address;
        if (jump->departure != JUMPS || distance >= least ||
            flow_is_data(flow, instruction_end(&jump->instruction)) ||
            !is_right_for(target, jump->after))
            continue;
        best = jump;
        least = distance;
    }
    return best;
}

static struct node *find_any_jump(const struct flow *flow)
{
    const struct arch *arch = flow->program->arch;
    struct node *first = NULL;
    FOR_EACH (struct node, jump, flow->departures) {
        if (jump->departure != JUMPS)
            continue;
        first = first ? first : jump;
        if (!value_equals(first->after->registers[arch->sp], jump->after->registers[arch->sp]))
            return NULL;
    }
    return first;
}

/* A table of stubs is one symbol too, but each stub is entered by a call of its own. */
static bool is_one_bare_function(const struct flow *flow, const struct part *part)
{
    return !part->has_fde && part->end != UINT64_MAX &&
           !program_function(flow->program, part->start).stub;
}

static bool ends_run(const struct instruction *instruction)
{
    return instruction->class != INSTRUCTION_PLAIN && instruction->class != INSTRUCTION_CALL &&
           instruction->class != INSTRUCTION_SYSCALL && !instruction->conditional;
}

static bool is_landing_pad(const struct part *part, uint64_t address)
{
    FOR_EACH (const struct call_site, site, part->call_sites)
        if (site->pad == address)
            return true;
    return false;
}

/* Tries the unreached code at an address as a case. Returns where to look next. */
static uint64_t try_case(struct flow *flow, struct part *part, uint64_t address)
{
    struct node *first = NULL, *node, *jump = NULL;
    bool busy = false, explained = false, ends = false;
    while (part_holds(part, address) && !flow_reached(flow, address) &&
           (node = flow_node(flow, part, address)) && flow->budget-- >= 0) {
        /* Padding still has the row of the code before it. */
        if (!first || (!busy && !claims_agree(node_claim(first), node_claim(node))))
            first = node;
        explained |= node->instruction.class == INSTRUCTION_UNKNOWN ||
                     g_hash_table_contains(flow->subroutines, GSIZE_TO_POINTER(address)) ||
                     (!busy && is_landing_pad(part, address));
        busy |= !flow_is_idle(flow, &node->instruction);
        address = instruction_end(&node->instruction);
        if ((ends = ends_run(&node->instruction) || node->instruction.class == INSTRUCTION_CALL))
            break;
    }
    if (!first)
        return address + flow->program->arch->instruction_alignment;
    if (!busy || explained || first->instruction.class == INSTRUCTION_TRAP ||
        !(ends || flow_reached(flow, address)))
        return address;
    if (node_claim(first))
        jump = find_jump(flow, first);
    else if (is_one_bare_function(flow, part))
        jump = find_any_jump(flow);
    if (jump) {
        flow_add_target(flow, jump, first->instruction.address);
        flow_settle(flow);
    }
    return address;
}

static void follow_jumps(struct flow *flow)
{
    struct part *part = flow->entry->part;
    if (flow->entry->instruction.address != part->start || !flow_has_jump(flow))
        return;
    for (uint64_t address = part->start; address < part->end && flow->budget-- >= 0;) {
        const struct node *node = flow_reached(flow, address);
        /* A damaged FDE may reach far beyond the code. */
        if ((part->has_fde && !program_module(flow->program, address)) ||
            flow_starts_trailer(flow, part, address))
            return;
        address = node ? instruction_end(&node->instruction) : try_case(flow, part, address);
    }
}

/* A signal handler may throw, so a range with no call in it can have a landing pad. */
static void follow_other_throws(struct flow *flow)
{
    for (unsigned i = 0; i < flow->parts->len; i++) {
        const struct part *part = flow->parts->pdata[i];
        FOR_EACH (const struct call_site, site, part->call_sites) {
            struct node *thrower = flow_reached(flow, site->start);
            if (thrower && !thrower->targets && !flow_reached(flow, site->pad)) {
                flow_add_target(flow, thrower, site->pad);
                flow_settle(flow);
            }
        }
    }
}

static bool have_other_frames(const struct machine *left, const struct machine *right)
{
    struct value one = left->registers[left->arch->sp], other = right->registers[left->arch->sp];
    return machine_is_on_stack(left, one) && machine_is_on_stack(left, other) &&
           !value_equals(one, other);
}

/* Code that nothing else can reach shows that the call before it returns. */
static bool does_return(const struct flow *flow, const struct node *held)
{
    const struct node *next = held->next;
    if (!node_claim(held))
        return !next->before || !have_other_frames(next->before, held->after);
    if (next->head || !node_claim(next) || is_landing_pad(next->part, next->instruction.address))
        return false;
    return is_right_for(next, held->after) ||
           (next->part == flow->entry->part && !flow_has_jump(flow) &&
            flow->entry->instruction.address == next->part->start &&
            !g_hash_table_size(flow->subroutines));
}

/* In the order that they were held, so that the paths with the fewest calls come first. */
static bool let_calls_return(struct flow *flow, bool with_rows)
{
    for (unsigned i = 0; i < flow->held->len && flow->budget-- >= 0; i++) {
        struct node *held = flow->held->pdata[i];
        if (held->let_go || (node_claim(held) != NULL) != with_rows || !does_return(flow, held))
            continue;
        flow_let_go(flow, held);
        flow_settle(flow);
        if (with_rows)
            return true;
    }
    return false;
}

void follow_hidden_paths(struct flow *flow)
{
    for (unsigned known = 0; known < flow->blocks->len && flow->budget >= 0;) {
        let_calls_return(flow, false);
        known = flow->blocks->len;
        follow_other_throws(flow);
        follow_jumps(flow);
        if (known == flow->blocks->len)
            let_calls_return(flow, true);
    }
}
