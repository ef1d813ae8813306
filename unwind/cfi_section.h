/* The entries of .eh_frame or .debug_frame, in the order that they are stored. */
#pragma once

#include "unwind/cursor.h"
#include "unwind/elf_file.h"

struct cfi_section {
    Elf_Data *data; /* NULL if there is no such section */
    const unsigned char *identity;
    uint64_t address;
    bool eh_frame;
    const struct elf_file *file; /* where indirect pointers lead; may be NULL */
    uint64_t bias; /* from its addresses to the file's, where a debug file has others */
};

/* An FDE and its CIE. Start with all of it zero. */
struct cfi_entry {
    Dwarf_Off offset, next;
    Dwarf_CIE cie;
    Dwarf_FDE fde;
    unsigned encoding;     /* the DW_EH_PE_ form of the FDE's addresses */
    bool has_rare_pointer; /* to a personality or an LSDA, in a form that compilers don't write */
    uint64_t start, end;   /* the code that it covers; none, if they can't be read */
    struct cursor instructions; /* the FDE's own */
};

/* `elf` may be NULL. */
struct cfi_section cfi_section_find(Elf *elf, bool eh_frame);
/* The file's .eh_frame. If no section has that name, .eh_frame_hdr leads to it, and fills `data`.
 */
struct cfi_section cfi_section_loaded(const struct elf_file *file, Elf_Data *data);
/* The file's .eh_frame_hdr, of which only the pointers can be read. It fills `data`. */
struct cfi_section cfi_section_header(const struct elf_file *file, Elf_Data *data);

/* Over a part of the section. Its offset counts from the start of the section. */
struct cursor cfi_section_cursor(const struct cfi_section *section, const uint8_t *start,
                                 const uint8_t *end);
/* Reads a pointer in a DW_EH_PE_ form. `base` is what a datarel or funcrel one counts from. */
uint64_t cfi_read_pointer(const struct cfi_section *section, struct cursor *cursor,
                          unsigned encoding, uint64_t base);

/* Returns false if what lies at the offset is not an FDE that has a CIE. */
bool cfi_section_entry(const struct cfi_section *section, Dwarf_Off offset,
                       struct cfi_entry *entry);
/* Moves to the next FDE that has a CIE. Returns false at the end, and where the rest is damaged. */
bool cfi_section_next(const struct cfi_section *section, struct cfi_entry *entry);
