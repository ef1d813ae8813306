/*
 * A snapshot needs the bytes of every stack that its chain crosses, but nothing announces a change
 * of stack: `mov sp, x0` may make room for an array, or move to a buffer on the heap. The rule: an
 * sp that is above the current stack's top, or is assigned far below its sp, is on another stack.
 */
#include "harness/capture/chain.h"

#include "harness/recording/format.h"

/* An sp that is assigned further down than this is taken to be on a stack of its own. */
#define MAX_ASSIGNED_GROWTH (64 << 10)
/* Doubling would take twice the memory that the deepest chain needs. */
#define MAX_CAPACITY_STEP (MAX_DEPTH / 16)

struct chain *chain_new(uint64_t sp, uint64_t top, bool whole)
{
    struct chain *chain = g_new0(struct chain, 1);
    chain->stacks = g_array_new(false, false, sizeof(struct stack));
    chain->whole = whole;
    chain_enter_stack(chain, sp, top);
    return chain;
}

void chain_free(void *argument)
{
    struct chain *chain = argument;
    g_array_unref(chain->stacks);
    g_free(chain->activations);
    g_free(chain);
}

struct activation *chain_push(struct chain *chain, const struct frame *caller)
{
    if (chain->depth == chain->capacity) {
        chain->capacity += MIN(chain->capacity + 8, MAX_CAPACITY_STEP);
        chain->activations = g_renew(struct activation, chain->activations, chain->capacity);
    }
    struct activation *activation = &chain->activations[chain->depth++];
    activation->caller = *caller;
    activation->signal_sp = activation->saved = activation->rewritten_at = 0;
    activation->slot_count = 0;
    return activation;
}

static void leave_stack(struct chain *chain)
{
    g_array_set_size(chain->stacks, chain->stacks->len - 1);
    chain->stacks_changed = true;
}

uint64_t chain_truncate(struct chain *chain, size_t depth)
{
    uint64_t first = 0;
    for (; chain->depth > depth; chain->depth--) {
        uint64_t rewritten_at = chain_top(chain)->rewritten_at;
        if (rewritten_at && (!first || rewritten_at < first))
            first = rewritten_at;
    }
    chain->unchanged = MIN(chain->unchanged, depth);
    while (chain_stack(chain)->depth > depth)
        leave_stack(chain);
    return first;
}

void chain_enter_stack(struct chain *chain, uint64_t sp, uint64_t top)
{
    struct stack stack = {top, sp, chain->depth};
    g_array_append_val(chain->stacks, stack);
    chain->stacks_changed = true;
}

void chain_follow_sp(struct chain *chain, uint64_t sp, bool assigned)
{
    for (;; leave_stack(chain)) {
        struct stack *stack = chain_stack(chain);
        uint64_t reach = assigned ? MAX_ASSIGNED_GROWTH : MAX_STACK_SIZE;
        if (sp <= stack->top && (sp >= stack->sp || stack->sp - sp <= reach)) {
            stack->sp = sp;
            return;
        }
        if (chain->stacks->len == 1 || stack->depth < chain->depth)
            return chain_enter_stack(chain, sp, sp + STACK_SLACK);
    }
}

/* Among the activations from `low` up to `high`, the first whose caller's sp is at most this. */
static size_t first_at_or_below(const struct chain *chain, int sp_index, size_t low, size_t high,
                                uint64_t address)
{
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (chain->activations[middle].caller.registers[sp_index] > address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool chain_find_sp(const struct chain *chain, int sp_index, uint64_t sp, size_t *depth,
                   uint64_t *distance)
{
    size_t high = chain->depth;
    for (unsigned i = chain->stacks->len; i-- > 0;) {
        const struct stack *stack = &g_array_index(chain->stacks, struct stack, i);
        *depth = first_at_or_below(chain, sp_index, stack->depth, high, sp);
        if (*depth < high && sp <= stack->top) {
            *distance = sp - chain->activations[*depth].caller.registers[sp_index];
            return true;
        }
        high = stack->depth;
    }
    return false;
}

void activation_add_slot(struct activation *activation, uint64_t address, uint64_t value)
{
    if (activation->slot_count < MAX_SLOTS)
        activation->slots[activation->slot_count++] = (struct slot){address, value};
}

bool chain_note_write(struct chain *chain, const struct arch *arch, uint64_t address,
                      const uint8_t *bytes, size_t size, uint64_t now)
{
    size_t above = first_at_or_below(chain, arch->sp, chain_stack(chain)->depth, chain->depth,
                                     address - arch->linkage_area);
    if (above == 0)
        return false;
    struct activation *owner = &chain->activations[above - 1];
    for (unsigned i = 0; i < owner->slot_count && !owner->rewritten_at; i++) {
        const struct slot *slot = &owner->slots[i];
        if (slot->address >= address + size || address >= slot->address + arch->word_size)
            continue;
        bool whole = slot->address >= address && slot->address + arch->word_size <= address + size;
        if (!whole ||
            arch_integer(arch, bytes + (slot->address - address), arch->word_size) != slot->value) {
            owner->rewritten_at = now;
            return true;
        }
    }
    return false;
}
