/*
 * A snapshot needs the bytes of every stack that its chain crosses, but nothing announces a change
 * of stack: `mov sp, x0` may make room for an array, or move to a buffer on the heap. The rule: an
 * sp that is above the current stack's top, or is assigned far below its sp, is on another stack.
 * So is any lower sp that is loaded from memory, since no function makes its frame that way.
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

struct chain *chain_copy_outer(const struct chain *chain)
{
    struct chain *copy = g_memdup2(chain, sizeof(*chain));
    copy->capacity = copy->depth = chain_stack(chain)->depth;
    copy->activations = g_memdup2(chain->activations, copy->depth * sizeof(struct activation));
    copy->stacks = g_array_set_size(g_array_copy(chain->stacks), chain->stacks->len - 1);
    copy->copied_depth = 0;
    return copy;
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
    activation->amendment = (struct amendment){0};
    activation->shared = activation->tentative = false;
    activation->link = NO_REGISTER;
    activation->gap = chain->depth > 1 ? activation[-1].gap : 0;
    activation->signal_sp = activation->saved = activation->rewritten_at = 0;
    activation->copied = activation->overwritten = 0;
    activation->slot_count = 0;
    return activation;
}

static void leave_stack(struct chain *chain)
{
    g_array_set_size(chain->stacks, chain->stacks->len - 1);
    chain->stacks_changed = true;
}

void chain_truncate(struct chain *chain, size_t depth)
{
    chain->depth = MIN(chain->depth, depth);
    chain->unchanged = MIN(chain->unchanged, depth);
    while (chain_stack(chain)->depth > depth)
        leave_stack(chain);
}

struct activation *chain_renew(struct chain *chain, size_t index)
{
    chain->unchanged = MIN(chain->unchanged, index);
    chain->activations[index].amendment.id = 0;
    chain->activations[index].shared = false;
    return &chain->activations[index];
}

void chain_enter_stack(struct chain *chain, uint64_t sp, uint64_t top)
{
    struct stack stack = {top, sp, chain->depth, false};
    g_array_append_val(chain->stacks, stack);
    chain->stacks_changed = true;
}

void chain_follow_sp(struct chain *chain, uint64_t sp, enum sp_origin origin)
{
    uint64_t reach = origin == SP_LOADED     ? 0
                     : origin >= SP_RESTORED ? MAX_ASSIGNED_GROWTH
                                             : MAX_STACK_SIZE;
    for (;; leave_stack(chain)) {
        struct stack *stack = chain_stack(chain);
        if (sp <= stack->top && (sp >= stack->sp || stack->sp - sp <= reach)) {
            stack->sp = sp;
            return;
        }
        if (!chain_is_crossing(chain))
            break;
    }
    chain_enter_stack(chain, sp, sp + STACK_SLACK);
    chain_stack(chain)->loaded = origin == SP_LOADED;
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

void activation_add_slot(struct activation *activation, int index, uint64_t address, uint64_t value)
{
    if (activation->slot_count == MAX_SLOTS)
        return;
    activation->saved |= REGISTER_BIT(index);
    activation->slot_registers[activation->slot_count] = (int8_t)index;
    activation->slots[activation->slot_count++] = (struct slot){address, value};
}

struct activation *chain_note_write(struct chain *chain, const struct arch *arch, uint64_t address,
                                    uint64_t value, int *index)
{
    size_t above = first_at_or_below(chain, arch->sp, chain_stack(chain)->depth, chain->depth,
                                     address - arch->linkage_area);
    struct activation *owner = above ? &chain->activations[above - 1] : NULL;
    for (unsigned i = 0; owner && i < owner->slot_count; i++) {
        if (owner->slots[i].address == address && owner->slots[i].value != value) {
            owner->slots[i].value = value;
            *index = (int)owner->slot_registers[i];
            return owner;
        }
    }
    return NULL;
}
