#include "arch/arch.h"

#include <stddef.h>
#include <strings.h>

extern const struct arch arch_riscv64, arch_arm64, arch_ppc64, arch_ppc64le, arch_loongarch64,
    arch_csky;

const struct arch *const architectures[] = {
    &arch_riscv64, &arch_arm64, &arch_ppc64, &arch_ppc64le, &arch_loongarch64, &arch_csky, NULL,
};

/* A triplet names its architecture before the first hyphen. */
static bool matches_alias(const char *given, const char *alias)
{
    size_t length = strlen(alias);
    if (strncasecmp(given, alias, length) != 0)
        return false;
    return given[length] == '\0' || (given[length] == '-' && strcasestr(given, "-linux"));
}

const struct arch *arch_by_name(const char *name)
{
    for (const struct arch *const *arch = architectures; *arch; arch++) {
        if (matches_alias(name, (*arch)->name))
            return *arch;
        for (const char *const *alias = (*arch)->aliases; *alias; alias++)
            if (matches_alias(name, *alias))
                return *arch;
    }
    return NULL;
}

const struct arch *arch_by_elf(uint16_t machine, unsigned word_size, bool big_endian)
{
    for (const struct arch *const *arch = architectures; *arch; arch++)
        if ((*arch)->elf_machine == machine && (*arch)->word_size == word_size &&
            (*arch)->big_endian == big_endian)
            return *arch;
    return NULL;
}

int arch_register_by_dwarf(const struct arch *arch, int dwarf)
{
    /* Most registers have their number for their index. */
    if (dwarf >= 0 && dwarf < arch->register_count && arch->registers[dwarf].dwarf == dwarf)
        return dwarf;
    for (int index = 0; index < arch->register_count && dwarf != NO_NUMBER; index++)
        if (arch->registers[index].dwarf == dwarf)
            return index;
    return NO_REGISTER;
}

int arch_register_by_gdb_name(const struct arch *arch, const char *name)
{
    for (int index = 0; index < arch->register_count && name[0]; index++) {
        const struct arch_register *one = &arch->registers[index];
        if (!one->gdb_name)
            continue;
        bool in_bank = arch->saved_floats >> index & 1 && arch->float_banks &&
                       strchr(arch->float_banks, name[0]);
        if (!strcmp(one->gdb_name + in_bank, name + in_bank) || !strcmp(one->name, name))
            return index;
    }
    return NO_REGISTER;
}

int arch_signal_slot(const struct arch *arch, int index)
{
    const struct signal_frame *frame = &arch->signal_frame;
    if (index == arch->pc)
        return frame->pc;
    return index < frame->saved_count ? frame->registers + index * arch->word_size : -1;
}

int arch_core_slot(const struct arch *arch, int index)
{
    if (arch->core.slot)
        return arch->core.slot(index);
    return index < arch->core.words && arch->registers[index].perf == index ? index : -1;
}

/* Adds what follows from the transfer, the sum and the class on every architecture. */
static void complete(const struct arch *arch, struct instruction *out)
{
    const struct transfer *transfer = &out->transfer;
    out->bulk_store |= out->class == INSTRUCTION_UNKNOWN;
    for (int i = 0; i < transfer->count && !transfer->store; i++) {
        if (transfer->registers[i] != NO_REGISTER)
            out->writes |= REGISTER_BIT(transfer->registers[i]);
        out->assigns_sp |= transfer->registers[i] == arch->sp;
    }
    if (out->sum.destination != NO_REGISTER)
        out->writes |= REGISTER_BIT(out->sum.destination);
    if (out->sum.destination == arch->sp)
        out->assigns_sp |= out->sum.source != arch->sp && out->sum.index != arch->sp;
    if (out->class == INSTRUCTION_CALL)
        out->writes |= REGISTER_BIT(out->link);
    if (out->class == INSTRUCTION_SYSCALL || out->class == INSTRUCTION_UNKNOWN)
        out->writes = ALL_REGISTERS;
    out->vague |= out->writes == ALL_REGISTERS;
    out->target = arch_wrap(arch, out->target);
}

bool arch_decode_as(const struct arch *arch, bool extended, uint64_t address, const uint8_t *bytes,
                    size_t available, struct instruction *out)
{
    if (available < arch->instruction_alignment)
        return false;
    /* In parts, since compilers clear the whole with an instruction that is slow to start. */
    memset(out, 0, offsetof(struct instruction, transfer));
    out->transfer = NO_TRANSFER;
    out->sum = (struct sum){NO_REGISTER, NO_REGISTER, NO_REGISTER, 1, 0};
    out->formula = (struct formula){0};
    out->link = out->target_base = NO_REGISTER;
    out->address = address;
    out->size =
        arch->instruction_size ? arch->instruction_size(arch, bytes) : arch->instruction_alignment;
    if (available < out->size)
        return false;
    (extended ? arch->extension->decode : arch->decode)(arch, bytes, out);
    if (arch->saved_floats)
        out->writes |= arch->floats_written(arch, bytes, out->size);
    complete(arch, out);
    return true;
}

uint64_t arch_stored_range(const struct arch *arch, const struct instruction *instruction,
                           const uint64_t *registers, uint64_t *address)
{
    const struct transfer *transfer = &instruction->transfer;
    *address = 0;
    if (instruction->bulk_store || transfer->unlocated)
        return INT64_MAX;
    if (!transfer->store)
        return 0;
    uint64_t base = transfer->base == NO_REGISTER ? 0 : registers[transfer->base];
    uint64_t index = transfer->index == NO_REGISTER ? 0 : registers[transfer->index];
    if (transfer->index_form != INDEX_WHOLE)
        index =
            transfer->index_form == INDEX_SIGNED_32 ? (uint64_t)(int32_t)index : (uint32_t)index;
    *address = arch_wrap(arch, base + index * transfer->scale + transfer->offset);
    return transfer->count ? transfer->count * arch->word_size : MAX_STORE_SIZE;
}
