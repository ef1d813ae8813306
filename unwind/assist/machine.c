#include "unwind/assist/machine.h"

static const struct value unknown = {.root = NO_REGISTER};
static const struct value zero = {.origin = ORIGIN_CONSTANT, .root = NO_REGISTER, .known = true};

void machine_start(struct machine *machine, const struct arch *arch, const struct frame *frame,
                   const struct sw_walk *memory, int *reads_left)
{
    machine->arch = arch;
    machine->memory = memory;
    machine->reads_left = reads_left;
    machine->pc = frame->registers[arch->pc];
    machine->called = machine->released = false;
    machine->store_count = 0;
    for (int i = 0; i < MAX_REGISTERS; i++) {
        bool known = frame_has(frame, i);
        machine->registers[i] = (struct value){.number = known ? frame->registers[i] : 0,
                                               .origin = ORIGIN_REGISTER,
                                               .root = (int8_t)i,
                                               .known = known};
    }
}

static struct value operand(const struct machine *machine, int index)
{
    return index == NO_REGISTER ? zero : machine->registers[index];
}

struct value machine_add(const struct machine *machine, struct value value, int64_t addend)
{
    value.number = arch_wrap(machine->arch, value.number + addend);
    value.offset = (int64_t)((uint64_t)value.offset + addend);
    if (value.origin == ORIGIN_SLOT && addend)
        value.origin = ORIGIN_OTHER;
    return value;
}

static struct value evaluate(const struct machine *machine, const struct sum *sum)
{
    struct value left = operand(machine, sum->source), right = operand(machine, sum->index);
    if (left.origin == ORIGIN_CONSTANT && sum->scale == 1)
        return machine_add(machine, right, (int64_t)((uint64_t)left.offset + sum->addend));
    if (right.origin == ORIGIN_CONSTANT)
        return machine_add(machine, left,
                           (int64_t)((uint64_t)right.offset * sum->scale + sum->addend));
    left = machine_add(machine, left, (int64_t)(right.number * sum->scale + sum->addend));
    left.origin = ORIGIN_OTHER;
    left.known &= right.known;
    return left;
}

static unsigned find_store(const struct machine *machine, uint64_t address)
{
    unsigned i = 0;
    while (i < machine->store_count && machine->stores[i].address.number != address)
        i++;
    return i;
}

struct value machine_load(const struct machine *machine, struct value address)
{
    const struct arch *arch = machine->arch;
    if (!address.known)
        return unknown;
    unsigned stored = find_store(machine, address.number);
    if (stored < machine->store_count)
        return machine->stores[stored].value;

    struct value value = address;
    value.origin = address.origin == ORIGIN_REGISTER ? ORIGIN_SLOT : ORIGIN_OTHER;
    value.foreign |= address.root != arch->sp && !value_is_initial(address, arch->fp);
    /* Once stores have been dropped, memory may be out of date. */
    value.known = machine->memory && machine->store_count < MAX_STORES &&
                  --*machine->reads_left >= 0 &&
                  machine->memory->read_word(machine->memory, address.number, &value.number);
    return value;
}

/* Only values that may be saved registers are kept. */
static void store(struct machine *machine, struct value address, struct value value)
{
    unsigned at = find_store(machine, address.number);
    bool is_new = at == machine->store_count;
    if (!address.known || at == MAX_STORES || (is_new && value.root == NO_REGISTER))
        return;
    machine->stores[at] = (struct store){address, value};
    machine->store_count += is_new;
}

static uint64_t apply_transfer(struct machine *machine, const struct transfer *transfer)
{
    struct value base = operand(machine, transfer->base);
    uint64_t loaded = 0;
    for (int64_t i = 0; i < transfer->count; i++) {
        int index = (int)transfer->registers[i];
        struct value address =
            machine_add(machine, base, transfer->offset + i * machine->arch->word_size);
        if (transfer->store) {
            store(machine, address, operand(machine, index));
        } else if (index != NO_REGISTER) {
            machine->registers[index] = machine_load(machine, address);
            loaded |= REGISTER_BIT(index);
        }
    }
    return loaded;
}

static void forget(struct machine *machine, uint64_t registers)
{
    FOR_EACH_REGISTER (index, registers & (REGISTER_BIT(MAX_REGISTERS) - 1))
        machine->registers[index] = unknown;
}

void machine_execute(struct machine *machine, const struct instruction *instruction)
{
    const struct arch *arch = machine->arch;
    const struct sum *sum = &instruction->sum;
    struct value sp = machine->registers[arch->sp];
    uint64_t written = instruction->class == INSTRUCTION_SYSCALL
                           ? REGISTER_BIT(arch->syscall.result)
                           : instruction->writes;
    if (instruction->transfer.count)
        written &= ~apply_transfer(machine, &instruction->transfer);
    if (sum->destination != NO_REGISTER) {
        machine->registers[sum->destination] = evaluate(machine, sum);
        written &= ~REGISTER_BIT(sum->destination);
    }
    forget(machine, written);
    if (machine->registers[arch->sp].number != sp.number)
        machine->released = machine->registers[arch->sp].number > sp.number;
    machine->pc = instruction_end(instruction);
}

void machine_pass_call(struct machine *machine)
{
    forget(machine, ~(machine->arch->callee_saved | REGISTER_BIT(machine->arch->sp)));
    machine->called = true;
}
