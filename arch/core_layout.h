/* Where Linux's NT_PRSTATUS note keeps the registers: the words of its elf_gregset_t. */
#pragma once

#include "arch/arch.h"

/* The word that holds a register, or -1. */
int core_slot(const struct arch *arch, int index);
int core_word_count(const struct arch *arch);
