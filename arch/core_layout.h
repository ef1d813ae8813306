/* Where Linux's NT_PRSTATUS note keeps the registers: the words of its elf_gregset_t. */
#pragma once

#include "arch/arch.h"

/* The word that holds a register, or -1. */
int core_slot(const struct arch *arch, int index);
int core_word_count(const struct arch *arch);

/* The target's name in a perf.data file. */
const char *perf_machine(const struct arch *arch);

#define MAX_CORE_NOTES 2

/* A "LINUX" note for a register that NT_PRSTATUS lacks: two words of it, and zeros for the rest. */
struct core_note {
    uint32_t type;
    size_t size, offset; /* of the note's content, and of the words in it */
    uint64_t words[2];
    uint64_t hwcap; /* the bit of AT_HWCAP without which a debugger ignores it */
};

/* Returns how many these registers need. */
int core_notes(const struct arch *arch, const uint64_t *registers, uint64_t valid,
               struct core_note notes[MAX_CORE_NOTES]);
