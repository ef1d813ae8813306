#include "arch/core_layout.h"

#include "arch/decoding.h"

#include <elf.h>

/* Each starts as the register table does. LoongArch keeps r0's word, and has its pc further on. */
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

int core_slot(const struct arch *arch, int index)
{
    const struct layout *layout = layout_of(arch);
    if (index == arch->pc && layout->pc != NO_NUMBER)
        return layout->pc;
    return index < layout->words && arch->registers[index].perf == index ? index : -1;
}

int core_word_count(const struct arch *arch)
{
    return layout_of(arch)->words;
}
