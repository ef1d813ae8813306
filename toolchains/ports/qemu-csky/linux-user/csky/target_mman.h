/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY address space, from Linux's asm/processor.h and asm/elf.h
 */

/* A third of TASK_SIZE, which ends 8 pages below 2 GiB. */
#define TASK_UNMAPPED_BASE 0x2aaa8000
#define ELF_ET_DYN_BASE 0

#include "../generic/target_mman.h"
