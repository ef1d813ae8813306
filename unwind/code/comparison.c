#include "unwind/code/comparison.h"

static void set_initial(struct anchor *anchor, const struct arch *arch, int link,
                        uint64_t registers)
{
    FOR_EACH_REGISTER (index, registers)
        anchor->caller.registers[index] =
            value_initial(arch, (int)index == arch->pc ? link : (int)index);
}

struct anchor anchor_at_entry(const struct arch *arch, int link)
{
    struct anchor anchor = {0};
    set_initial(&anchor, arch, link, layout_registers(arch));
    return anchor;
}

static struct value sum_of(const struct machine *machine, struct value rule)
{
    struct value base = machine->registers[rule.root];
    return rule.vectors ? value_add(machine->arch, base, value_displacement(rule), 1)
                        : value_moved(machine->arch, base, rule.offset);
}

/* What an unwinder would get by a rule. */
static struct value apply(const struct machine *machine, struct value rule)
{
    const struct arch *arch = machine->arch;
    if (rule.origin != ORIGIN_REGISTER && rule.origin != ORIGIN_SLOT)
        return rule;
    struct value sum = sum_of(machine, rule);
    if (rule.origin == ORIGIN_REGISTER)
        return sum;
    if (!machine_is_on_stack(machine, sum) && !value_is_from(sum, arch->fp))
        return UNKNOWN_VALUE;
    return machine_has_freed(machine, sum) ? OTHER_VALUE : machine_load(machine, sum);
}

/* An address that the code computed may be the right one, by arithmetic that isn't followed. */
static bool is_disproved(const struct anchor *anchor, const struct machine *machine, int index,
                         struct value rule, struct value found)
{
    const struct arch *arch = machine->arch;
    struct value right = anchor->caller.registers[index];
    if (found.origin == ORIGIN_SLOT && machine->forgot)
        return false;
    if (anchor->from_exits && index != arch->sp)
        return rule.origin == ORIGIN_SLOT && machine_has_freed(machine, sum_of(machine, rule));
    if (anchor->from_exits)
        return right.origin == ORIGIN_REGISTER && value_is_from(found, right.root);
    if (index == arch->sp)
        return found.origin == ORIGIN_REGISTER || found.origin == ORIGIN_CONSTANT;
    return found.origin != ORIGIN_UNKNOWN && !(anchor->unfollowed >> index & 1);
}

/* A rule may say what a value is, and not where. Only the caller could show that to be false. */
static bool is_computed(const struct arch *arch, int index, struct value rule, struct value found)
{
    return index != arch->sp && rule.origin != ORIGIN_SLOT && !value_is_initial(rule, index) &&
           (!value_is_initial(rule, rule.root) || value_is_from(found, arch->sp));
}

struct comparison compare_claim(const struct anchor *anchor, const struct claim *claim,
                                const struct machine *machine)
{
    const struct arch *arch = machine->arch;
    struct comparison result = {0};
    FOR_EACH_REGISTER (index, claim->registers) {
        struct value rule = claim->layout.registers[index];
        struct value found =
            value_is_initial(rule, (int)index) ? machine->registers[index] : apply(machine, rule);
        if (found.origin < ORIGIN_CONSTANT ||
            !value_equals(value_unsigned(found), anchor->caller.registers[index]))
            *(is_disproved(anchor, machine, (int)index, rule, found) &&
                      !is_computed(arch, (int)index, rule, found)
                  ? &result.wrong
                  : &result.open) |= REGISTER_BIT(index);
        else if ((int)index != arch->pc || (anchor->from_exits && claim->signing == SAYS_UNSIGNED))
            continue;
        else if (anchor->from_exits || claim->signing == SAYS_IT_DEPENDS)
            result.open |= REGISTER_BIT(index);
        else
            result.wrong_signing = found.is_signed != (claim->signing == SAYS_SIGNED);
    }
    return result;
}

struct comparison compare_with_entry(const struct claim *claim, const struct machine *machine)
{
    struct anchor anchor = {0};
    set_initial(&anchor, machine->arch, machine->arch->link, claim->registers);
    return compare_claim(&anchor, claim, machine);
}

/* A register that points into the stack at a known place, or NO_REGISTER. */
static int find_base(const struct machine *machine, int preferred)
{
    const struct arch *arch = machine->arch;
    const uint64_t choices[] = {preferred == NO_REGISTER ? 0 : REGISTER_BIT(preferred),
                                REGISTER_BIT(arch->sp), REGISTER_BIT(arch->fp), arch->callee_saved,
                                REGISTER_BIT(arch->register_count) - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        FOR_EACH_REGISTER (index, choices[i])
            if (machine_is_on_stack(machine, machine->registers[index]))
                return (int)index;
    return NO_REGISTER;
}

static struct value from_base(const struct machine *machine, int base, struct value address)
{
    const struct arch *arch = machine->arch;
    if (base == NO_REGISTER || !machine_is_on_stack(machine, address))
        return UNKNOWN_VALUE;
    return value_add(arch, value_initial(arch, base),
                     value_add(arch, address, machine->registers[base], -1), 1);
}

/* A slot comes first, since it outlasts a call. */
static struct value locate(const struct machine *machine, int base, int own, struct value wanted)
{
    const struct arch *arch = machine->arch;
    if (wanted.origin < ORIGIN_CONSTANT)
        return UNKNOWN_VALUE;
    for (unsigned i = 0; i <= machine->slot_count && base != NO_REGISTER; i++) {
        struct value address =
            i < machine->slot_count ? machine->slots[i].address : value_address(wanted);
        if (machine_is_on_stack(machine, address) && !machine_has_freed(machine, address) &&
            value_equals(value_unsigned(machine_load(machine, address)), wanted))
            return value_at(from_base(machine, base, address));
    }
    for (int i = -1; i < arch->register_count; i++)
        if (value_equals(value_unsigned(machine->registers[i < 0 ? own : i]), wanted))
            return value_initial(arch, i < 0 ? own : i);
    return UNKNOWN_VALUE;
}

void locate_caller(const struct anchor *anchor, const struct machine *machine, int preferred,
                   struct layout *out)
{
    const struct arch *arch = machine->arch;
    const struct value *caller = anchor->caller.registers;
    int base = find_base(machine, preferred);
    *out = (struct layout){0};
    FOR_EACH_REGISTER (index, arch->callee_saved | arch->saved_floats)
        out->registers[index] = locate(machine, base, (int)index, caller[index]);
    out->registers[arch->pc] = locate(machine, base, arch->link, caller[arch->pc]);
    if (anchor->interrupted)
        out->registers[arch->link] = locate(machine, base, arch->link, caller[arch->link]);
    out->registers[arch->sp] = from_base(machine, base, caller[arch->sp]);
}
