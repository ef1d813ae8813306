#include "unwind/code/machine.h"

enum {
    MAX_READS = 1024,
    MAX_POINTERS_FOLLOWED = 24, /* so that locals leave room for saved registers */
};

struct setting setting_new(struct program *program, const struct frame *frame)
{
    const struct arch *arch = program->arch;
    return (struct setting){
        program, (layout_registers(arch) & ~REGISTER_BIT(arch->pc)) | REGISTER_BIT(arch->link),
        frame, MAX_READS};
}

void machine_start(struct machine *machine, struct setting *setting, uint64_t pc)
{
    const struct arch *arch = setting->program->arch;
    memset(machine, 0, offsetof(struct machine, slots));
    machine->setting = setting;
    machine->arch = arch;
    machine->pc = pc;
    machine->compared[0] = machine->compared[1] = NO_REGISTER;
    for (int i = 0; i < arch->register_count; i++)
        machine->registers[i] = value_initial(arch, i);
}

void machine_assign(struct machine *to, const struct machine *from)
{
    memcpy(to, from, offsetof(struct machine, slots) + from->slot_count * sizeof(struct stored));
}

struct machine *machine_copy(const struct machine *machine)
{
    struct machine *copy = g_new(struct machine, 1);
    machine_assign(copy, machine);
    return copy;
}

bool setting_measure(struct setting *setting, struct value value, uint64_t *number)
{
    const struct frame *frame = setting->frame;
    const struct arch *arch = setting->program->arch;
    const struct sw_walk *walk = setting->program->walk;
    bool rooted = value.origin == ORIGIN_REGISTER || value.origin == ORIGIN_SLOT;
    if (!frame || value.origin < ORIGIN_CONSTANT || (rooted && !frame_has(frame, value.root)) ||
        (value.vectors && !frame_has(frame, arch->vector_length)))
        return false;
    *number = arch_wrap(arch, (rooted ? frame->registers[value.root] : 0) + value.offset +
                                  value.vectors * frame->registers[arch->vector_length]);
    return value.origin != ORIGIN_SLOT ||
           (--setting->reads_left >= 0 && walk->read_word(walk, *number, number));
}

static struct value measured(uint64_t number, bool foreign)
{
    return (struct value){(int64_t)number, .origin = ORIGIN_MEASURED, .foreign = foreign};
}

static struct value operand(const struct machine *machine, int index)
{
    return index == NO_REGISTER ? value_constant(0) : machine->registers[index];
}

static struct value add(const struct machine *machine, struct value left, struct value right,
                        int64_t scale)
{
    struct value sum = value_add(machine->arch, left, right, scale);
    uint64_t first, second;
    if (sum.origin == ORIGIN_OTHER && setting_measure(machine->setting, left, &first) &&
        setting_measure(machine->setting, right, &second))
        return measured(first + second * scale, left.foreign);
    return sum;
}

static inline struct value moved(const struct machine *machine, struct value value, int64_t number)
{
    return machine->setting->frame ? add(machine, value, value_constant(number), 1)
                                   : value_moved(machine->arch, value, number);
}

/* It may be something that the caller needs back, or that leads to the frame. */
static inline bool may_be_needed(const struct machine *machine, struct value value)
{
    return value.origin == ORIGIN_UNKNOWN || value.origin == ORIGIN_SLOT ||
           (value.origin == ORIGIN_REGISTER && machine->setting->needed >> value.root & 1);
}

static bool is_same_address(const struct machine *machine, struct value left, struct value right)
{
    uint64_t first, second;
    return setting_measure(machine->setting, left, &first) &&
           setting_measure(machine->setting, right, &second) && first == second;
}

static inline unsigned find_slot(const struct machine *machine, struct value address)
{
    const struct stored *slot = machine->slots, *end = slot + machine->slot_count;
    if (machine->setting->frame)
        while (slot < end && !is_same_address(machine, slot->address, address))
            slot++;
    else
        while (slot < end && !value_equals(slot->address, address))
            slot++;
    return slot - machine->slots;
}

static struct value load_from_frame(const struct machine *machine, struct value address)
{
    const struct arch *arch = machine->arch;
    uint64_t number;
    address.foreign |= address.origin != ORIGIN_MEASURED && !value_is_from(address, arch->sp) &&
                       !value_is_initial(address, arch->fp);
    if (address.origin == ORIGIN_REGISTER)
        return value_at(address);
    if (!setting_measure(machine->setting, address, &number) ||
        --machine->setting->reads_left < 0 ||
        !machine->setting->program->walk->read_word(machine->setting->program->walk, number,
                                                    &number))
        return UNKNOWN_VALUE;
    return measured(number, address.foreign);
}

struct value machine_load(const struct machine *machine, struct value address)
{
    const struct arch *arch = machine->arch;
    unsigned at = find_slot(machine, address);
    if (at < machine->slot_count)
        return machine->slots[at].value;
    if (machine->setting->frame)
        return machine->slot_count < MAX_SLOTS_FOLLOWED ? load_from_frame(machine, address)
                                                        : UNKNOWN_VALUE;
    if (!value_is_from(address, arch->sp) && !value_is_from(address, arch->fp))
        return OTHER_VALUE;
    if (address.root != arch->sp || (address.offset >= 0 && address.vectors >= 0))
        return value_at(address);
    /* What lies below the first sp was left by earlier calls. */
    return machine->forgot ? UNKNOWN_VALUE : OTHER_VALUE;
}

bool machine_has_freed(const struct machine *machine, struct value address)
{
    const struct arch *arch = machine->arch;
    struct value above = value_add(arch, address, machine->registers[arch->sp], -1);
    return above.origin == ORIGIN_CONSTANT && above.vectors <= 0 &&
           above.offset < (above.vectors ? 1 : -(int64_t)arch->red_zone);
}

/* Of a store whose size isn't known, only the first byte is sure. */
static void spoil_slots(struct machine *machine, struct value address, unsigned size)
{
    unsigned word = machine->arch->word_size;
    if (address.origin != ORIGIN_REGISTER)
        return;
    for (struct stored *slot = machine->slots; slot < machine->slots + machine->slot_count; slot++)
        if ((uint64_t)address.offset - slot->address.offset + size - 1 < word + size - 1 &&
            value_is_from(slot->address, address.root) && slot->address.vectors == address.vectors)
            slot->value = UNKNOWN_VALUE;
}

static void store(struct machine *machine, struct value address, struct value value)
{
    bool framed = machine->setting->frame, is_pointer = machine_is_on_stack(machine, value);
    bool is_saved = value.origin == ORIGIN_REGISTER && !is_pointer && may_be_needed(machine, value);
    uint64_t number;
    if (framed && address.origin == ORIGIN_SLOT &&
        setting_measure(machine->setting, address, &number))
        address = measured(number, address.foreign);
    if (framed ? address.origin < ORIGIN_CONSTANT : !machine_is_on_stack(machine, address)) {
        machine->forgot |= is_saved;
        return;
    }
    spoil_slots(machine, address, machine->arch->word_size);
    unsigned at = find_slot(machine, address);
    bool matters = framed
                       ? value.origin > ORIGIN_CONSTANT || value.origin == ORIGIN_UNKNOWN
                       : is_saved || (at < MAX_POINTERS_FOLLOWED && may_be_needed(machine, value));
    if (at == machine->slot_count && (!matters || at == MAX_SLOTS_FOLLOWED)) {
        machine->forgot |= matters;
        return;
    }
    machine->slots[at] = (struct stored){address, value};
    machine->slot_count += at == machine->slot_count;
}

static struct value load(const struct machine *machine, const struct transfer *transfer,
                         struct value address)
{
    const struct arch *arch = machine->arch;
    struct value value = machine_load(machine, address);
    if (machine->setting->frame || transfer->base != arch->sp)
        return value;
    if (arch->frame_record.back_chain && !transfer->offset && value.origin < ORIGIN_CONSTANT)
        return value_initial(arch, arch->sp);
    return machine_is_on_stack(machine, address) ? value : UNKNOWN_VALUE;
}

/* Returns the registers that it loaded. */
static uint64_t apply_transfer(struct machine *machine, const struct transfer *transfer)
{
    struct value base = operand(machine, transfer->base);
    uint64_t loaded = 0;
    if (transfer->store && !transfer->count && transfer->index == NO_REGISTER)
        spoil_slots(machine, moved(machine, base, transfer->offset), 1);
    for (int64_t i = 0; i < transfer->count; i++) {
        int index = (int)transfer->registers[i];
        struct value address =
            moved(machine, base, transfer->offset + i * machine->arch->word_size);
        if (transfer->store) {
            store(machine, address, operand(machine, index));
        } else if (index != NO_REGISTER) {
            machine->registers[index] = load(machine, transfer, address);
            loaded |= REGISTER_BIT(index);
        }
    }
    for (int i = 0; i < 2 && !machine->setting->frame; i++) {
        int index = (int)transfer->floats[i];
        if (!index)
            continue;
        struct value address =
            moved(machine, base, transfer->offset + i * transfer->float_distance);
        if (transfer->store)
            store(machine, address, machine->registers[index]);
        else
            machine->registers[index] = load(machine, transfer, address);
        loaded |= REGISTER_BIT(index);
    }
    return loaded;
}

static struct value read_literal(const struct machine *machine, uint64_t address, size_t size)
{
    uint8_t bytes[sizeof(uint64_t)];
    if (size > sizeof(bytes) ||
        program_code(machine->setting->program, address, bytes, size) < size)
        return OTHER_VALUE;
    return value_constant((int64_t)arch_integer(machine->arch, bytes, size));
}

static struct value evaluate(const struct machine *machine, const struct instruction *instruction)
{
    const struct arch *arch = machine->arch;
    const struct formula *formula = &instruction->formula;
    struct value source = operand(machine, formula->source);
    int64_t amount = formula->operand, bits = source.offset;
    switch (formula->operation) {
    case OPERATION_SIGN:
    case OPERATION_UNSIGN:
        source.is_signed = formula->operation == OPERATION_SIGN && source.origin > ORIGIN_CONSTANT;
        return source;
    case OPERATION_SCALE:
        return add(machine, value_multiply(arch, source, value_constant(amount)),
                   operand(machine, formula->index), 1);
    case OPERATION_MULTIPLY:
        return value_multiply(arch, source, operand(machine, formula->index));
    case OPERATION_VECTORS:
        return add(machine, source, value_initial(arch, arch->vector_length), amount);
    case OPERATION_ADDRESS:
        return value_constant((int64_t)(instruction->address + amount));
    case OPERATION_LITERAL:
        return read_literal(machine, instruction->address + amount, formula->index);
    case OPERATION_ADD_32:
        bits = (int32_t)((uint64_t)bits + amount);
        break;
    case OPERATION_OR:
        if (!amount)
            return source;
        bits |= amount;
        break;
    case OPERATION_ROTATE:
        bits = (int32_t)((uint32_t)bits << amount | (uint32_t)bits >> (-amount & 31));
        break;
    default: /* OPERATION_INSERT */
        bits = (int64_t)((bits & ~(UINT64_C(0xffff) << (amount >> 16))) |
                         (uint64_t)(amount & 0xffff) << (amount >> 16));
    }
    return value_is_number(source) ? value_constant(bits) : OTHER_VALUE;
}

void machine_overwrite(struct machine *machine, uint64_t registers, bool may)
{
    const struct arch *arch = machine->arch;
    uint64_t constant = arch->vector_length ? REGISTER_BIT(arch->vector_length) : 0;
    FOR_EACH_REGISTER (index, registers & (REGISTER_BIT(arch->register_count) - 1) & ~constant)
        machine->registers[index] =
            may && may_be_needed(machine, machine->registers[index]) ? UNKNOWN_VALUE : OTHER_VALUE;
}

static bool is_in_slot(const struct machine *machine, struct value value)
{
    for (const struct stored *slot = machine->slots; slot < machine->slots + machine->slot_count;
         slot++)
        if (value_equals(slot->value, value) && !machine_has_freed(machine, slot->address))
            return true;
    return false;
}

/*
 * Decoders name more floats than an instruction writes. One that hasn't been saved is taken to be
 * among the surplus, since the ABI wouldn't allow it to be changed.
 */
static void overwrite_floats(struct machine *machine, const struct instruction *instruction,
                             uint64_t floats)
{
    if (instruction->float_result)
        floats = REGISTER_BIT(instruction->float_result);
    else if (instruction->transfer.store || instruction->transfer.floats[0] ||
             instruction->transfer.floats[1])
        return;
    FOR_EACH_REGISTER (index, floats)
        if (instruction->float_result || is_in_slot(machine, machine->registers[index]))
            machine_overwrite(machine, REGISTER_BIT(index), !instruction->float_result);
}

static void note_comparison(struct machine *machine, const struct instruction *instruction)
{
    const struct formula *formula = &instruction->formula;
    int sp = machine->arch->sp;
    if (formula->operation == OPERATION_COMPARE &&
        (formula->source == sp) != (formula->index == sp))
        memcpy(machine->compared, (int8_t[]){formula->source, formula->index}, 2);
    else if (formula->operation == OPERATION_COMPARE || !instruction->equality)
        machine->compared[0] = machine->compared[1] = NO_REGISTER;
}

static void note_release(struct machine *machine, struct value before)
{
    struct value after = machine->registers[machine->arch->sp];
    uint64_t first, second;
    if (setting_measure(machine->setting, before, &first) &&
        setting_measure(machine->setting, after, &second) && first != second)
        machine->released = second > first;
}

void machine_execute(struct machine *machine, const struct instruction *instruction)
{
    const struct arch *arch = machine->arch;
    const struct transfer *transfer = &instruction->transfer;
    const struct sum *sum = &instruction->sum;
    const struct formula *formula = &instruction->formula;
    const bool moves_sp = machine->setting->frame && instruction->writes >> arch->sp & 1;
    struct value sp = moves_sp ? machine->registers[arch->sp] : UNKNOWN_VALUE;
    uint64_t written = instruction->writes;
    machine->pc = instruction_end(instruction);
    note_comparison(machine, instruction);
    if (instruction->class == INSTRUCTION_SYSCALL) {
        written = instruction->link == NO_REGISTER ? 0 : REGISTER_BIT(instruction->link);
        return machine_overwrite(machine, written | REGISTER_BIT(arch->syscall.result), false);
    }
    machine->forgot |= instruction->bulk_store || transfer->unlocated;
    if (transfer->count || transfer->store || transfer->floats[0] || transfer->floats[1])
        written &= ~apply_transfer(machine, transfer);
    if (written & arch->saved_floats)
        overwrite_floats(machine, instruction, written & arch->saved_floats);
    written &= ~arch->saved_floats;
    if (formula->operation && formula->destination != NO_REGISTER) {
        machine->registers[formula->destination] = evaluate(machine, instruction);
        written &= ~REGISTER_BIT(formula->destination);
    } else if (sum->destination != NO_REGISTER) {
        struct value terms = operand(machine, sum->source);
        if (sum->index != NO_REGISTER)
            terms = add(machine, terms, machine->registers[sum->index], sum->scale);
        machine->registers[sum->destination] = moved(machine, terms, sum->addend);
        written &= ~REGISTER_BIT(sum->destination);
    }
    if (written)
        machine_overwrite(machine, written, instruction->vague || instruction->conditional);
    if (moves_sp)
        note_release(machine, sp);
}

uint64_t machine_target(const struct machine *machine, const struct instruction *instruction)
{
    if (instruction->direct)
        return instruction->target;
    if (instruction->target_base == NO_REGISTER)
        return 0;
    struct value base = machine->registers[instruction->target_base];
    uint64_t number = base.offset;
    bool known = value_is_number(base) || (base.origin == ORIGIN_REGISTER &&
                                           setting_measure(machine->setting, base, &number));
    return known ? number + instruction->target : 0;
}

bool machine_learn_equal(struct machine *machine)
{
    if (machine->compared[0] == NO_REGISTER || machine->compared[1] == NO_REGISTER)
        return true;
    int sp = machine->arch->sp, other = (int)machine->compared[machine->compared[0] == sp];
    if (!machine_is_on_stack(machine, machine->registers[other]))
        return true;
    if (machine_is_on_stack(machine, machine->registers[sp]))
        return machine->registers[sp].vectors != machine->registers[other].vectors ||
               machine->registers[sp].offset == machine->registers[other].offset;
    machine->registers[sp] = machine->registers[other];
    return true;
}

static inline bool join(const struct machine *machine, struct value *into, struct value other)
{
    if (G_LIKELY(value_equals(*into, other)) || into->origin == ORIGIN_UNKNOWN)
        return false;
    struct value before = *into;
    *into = may_be_needed(machine, before) || may_be_needed(machine, other) ? UNKNOWN_VALUE
                                                                            : OTHER_VALUE;
    return into->origin != before.origin;
}

static bool join_flag(bool *into, bool other)
{
    bool changes = other && !*into;
    *into |= other;
    return changes;
}

static bool join_slots(struct machine *into, const struct machine *other)
{
    bool changed = false;
    unsigned count = into->slot_count, shared = 0;
    /* Most paths have the slots of one prologue, in its order. */
    for (; shared < MIN(count, other->slot_count) &&
           value_equals(into->slots[shared].address, other->slots[shared].address);
         shared++)
        changed |= join(into, &into->slots[shared].value, other->slots[shared].value);
    for (unsigned i = shared; i < count; i++)
        changed |= join(into, &into->slots[i].value, machine_load(other, into->slots[i].address));
    for (unsigned i = shared; i < other->slot_count; i++) {
        const struct stored *slot = &other->slots[i];
        if (machine_is_on_stack(other, slot->value) || !may_be_needed(other, slot->value) ||
            find_slot(into, slot->address) < into->slot_count)
            continue;
        if (into->slot_count == MAX_SLOTS_FOLLOWED)
            return join_flag(&into->forgot, true) || changed;
        into->slots[into->slot_count++] = (struct stored){slot->address, UNKNOWN_VALUE};
        changed = true;
    }
    return changed;
}

bool machine_join(struct machine *into, const struct machine *other)
{
    bool changed = join_slots(into, other);
    changed |= join_flag(&into->forgot, other->forgot);
    for (int i = 0, count = into->arch->register_count; i < count; i++)
        changed |= join(into, &into->registers[i], other->registers[i]);
    if (into->assumed && !other->assumed) {
        into->assumed = false;
        changed = true;
    }
    if (into->compared[0] != NO_REGISTER && memcmp(into->compared, other->compared, 2) != 0) {
        into->compared[0] = into->compared[1] = NO_REGISTER;
        changed = true;
    }
    return changed;
}
