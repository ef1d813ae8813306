#include "arch/core_layout.h"

#include "arch/decoding.h"

#include <elf.h>
#include <string.h>

/* All but csky's start as the register table does. LoongArch has r0's word, and its pc further on.
 */
static const struct layout {
    uint16_t machine;
    int words;
    int pc; /* its word, where that isn't its index */
} layouts[] = {
    {EM_AARCH64, 34, NO_NUMBER}, {EM_CSKY, 36, NO_NUMBER},  {EM_LOONGARCH, 45, 33},
    {EM_PPC64, 48, NO_NUMBER},   {EM_RISCV, 32, NO_NUMBER},
};

static const struct layout *layout_of(const struct arch *arch)
{
    static const struct layout none = {.pc = NO_NUMBER};
    for (int i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i].machine == arch->elf_machine)
            return &layouts[i];
    return &none;
}

/* Linux writes pc, r1, r0, sr and then r2 to r31, which is not the order of pt_regs. */
static int csky_slot(const struct arch *arch, int index)
{
    int number = arch->registers[index].dwarf;
    if (number == NO_NUMBER)
        return index == arch->pc ? 0 : strcmp(arch->registers[index].name, "sr") == 0 ? 3 : -1;
    return number < 2 ? 2 - number : number < 32 ? number + 2 : -1;
}

int core_slot(const struct arch *arch, int index)
{
    const struct layout *layout = layout_of(arch);
    if (arch->elf_machine == EM_CSKY)
        return csky_slot(arch, index);
    if (index == arch->pc && layout->pc != NO_NUMBER)
        return layout->pc;
    return index < layout->words && arch->registers[index].perf == index ? index : -1;
}

int core_word_count(const struct arch *arch)
{
    return layout_of(arch)->words;
}

const char *perf_machine(const struct arch *arch)
{
    /* perf 6.12 records "riscv64", but then finds no pc or sp under that name. */
    if (arch->elf_machine == EM_RISCV)
        return "riscv";
    return arch->elf_machine == EM_AARCH64 ? "aarch64" : arch->name;
}

enum {
    ARM64_HWCAP_SVE = 1 << 22,
    ARM64_HWCAP_PACA = 1 << 30,
    ARM64_SVE_NOTE_SIZE = 16 + 528, /* user_sve_header, then user_fpsimd_state */
    RISCV_VECTOR_NOTE = 0x901,
    RISCV_VLENB_OFFSET = 32,
    RISCV_MAX_VLENB = 8192,
};

static struct core_note sve_note(uint64_t granules)
{
    uint64_t size = ARM64_SVE_NOTE_SIZE, length = (uint16_t)(8 * granules);
    return (struct core_note){
        NT_ARM_SVE, size, 0, {size | size << 32, length | length << 16}, ARM64_HWCAP_SVE};
}

static struct core_note vector_note(uint64_t length)
{
    size_t size = RISCV_VLENB_OFFSET + sizeof(uint64_t) + 32 * length;
    return (struct core_note){RISCV_VECTOR_NOTE, size, RISCV_VLENB_OFFSET, {length, 0}, 0};
}

int core_notes(const struct arch *arch, const uint64_t *registers, uint64_t valid,
               struct core_note notes[MAX_CORE_NOTES])
{
    int count = 0;
    FOR_EACH_REGISTER (index, valid) {
        const char *name = arch->registers[index].name;
        uint64_t value = registers[index];
        if (!value)
            continue;
        if ((int)index == arch->pac_mask)
            notes[count++] = (struct core_note){
                NT_ARM_PAC_MASK, 2 * sizeof(value), 0, {value, value}, ARM64_HWCAP_PACA};
        else if (strcmp(name, "vg") == 0)
            notes[count++] = sve_note(value);
        else if (strcmp(name, "vlenb") == 0 && value <= RISCV_MAX_VLENB)
            notes[count++] = vector_note(value);
    }
    return count;
}
