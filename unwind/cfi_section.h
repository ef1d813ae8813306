/* The entries of .eh_frame or .debug_frame, in the order that they are stored. */
#pragma once

#include <elfutils/libdw.h>

struct cfi_section {
    Elf_Data *data; /* NULL if there is no such section */
    const unsigned char *identity;
    uint64_t address;
    bool eh_frame;
};

/* An FDE and its CIE. Start with all of it zero. */
struct cfi_entry {
    Dwarf_Off offset, next;
    Dwarf_CIE cie;
    Dwarf_FDE fde;
    unsigned encoding; /* the DW_EH_PE_ form of the FDE's addresses */
};

/* The size of a pointer in a DW_EH_PE_ form, given the bytes that start with it. */
size_t cfi_pointer_size(const struct cfi_section *section, unsigned encoding, const uint8_t *bytes,
                        size_t available);

/* `elf` may be NULL. */
struct cfi_section cfi_section_find(Elf *elf, bool eh_frame);

/* Moves to the next FDE that has a CIE. Returns false at the end, and where the rest is damaged. */
bool cfi_section_next(const struct cfi_section *section, struct cfi_entry *entry);
