/* Writes the structures of ELF in a target's class and byte order. */
#pragma once

#include "harness/recording/target_bytes.h"
#include "unwind/snapshot.h"

#define CLASS_SIZE(arch, type) \
    ((arch)->word_size == 8 ? sizeof(Elf64_##type) : sizeof(Elf32_##type))

/* The e_flags that suit a snapshot's code. */
uint32_t snapshot_flags(const struct snapshot *snapshot);

/* Whichever table has entries follows the header at once. The last section holds the names. */
void put_elf_header(GString *out, const struct arch *arch, uint16_t type, uint32_t flags,
                    uint16_t segments, uint16_t sections);
void put_program_header(GString *out, const struct arch *arch, const Elf64_Phdr *header);

/* An object file that holds only this code, at this address. */
GString *elf_around_code(const struct arch *arch, uint32_t flags, uint64_t address,
                         const uint8_t *code, size_t size);
