/* An ELF file held in memory. Its addresses are the file's own, before any load bias. */
#pragma once

#include "arch/arch.h"
#include "unwind/arrays.h"
#include "unwind/error.h"

#include <elfutils/libdwfl.h>

struct segment {
    uint64_t address, offset, file_size, memory_size;
    bool executable, writable;
};

/* Reference-counted, and safe to share between threads. */
struct elf_file {
    char *name;
    GBytes *image;
    GBytes *debug_image; /* the separate debug file, or NULL */
    bool vdso;           /* it was found in memory, with no file behind it */
    const struct arch *arch;
    bool extended; /* it was built for the architecture's `extension` */
    uint64_t start, end, entry;
    uint64_t code_entry;   /* where `entry` leads, if that is a descriptor; or `entry` */
    uint64_t eh_frame_hdr; /* or 0 */
    uint32_t flags;        /* e_flags */
    uint64_t headers_offset, header_count; /* of the program headers */
    uint64_t dynamic, dynamic_size;        /* PT_DYNAMIC, or 0 */
    char *interpreter;                     /* or NULL */
    GArray *segments;

    /* Made on first use. libdw isn't thread-safe, so `lock` guards it and the rows. */
    GMutex lock;
    Elf *elf;
    struct cfi_tables *tables;
    Dwfl *dwfl;
    GBytes *dwfl_image; /* a copy, if libdw would write to the image */
    Dwfl_Module *dwfl_module;
    GArray *symbols;
    GStringChunk *symbol_names;
    GHashTable *rows;
    void *names; /* what harness/names/ has found, which nothing in this layer reads */
    GDestroyNotify free_names;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* libelf's view of some bytes, which must outlive it. */
Elf *open_image(GBytes *image);
/* In hex, or "" if it has none. */
char *image_build_id(GBytes *image);

/* NULL if it isn't one of ours. */
const struct arch *arch_of_header(const GElf_Ehdr *header);

/* Fails unless the image is a program or library of one of our architectures. */
struct elf_file *elf_file_new(const char *name, GBytes *image, GError **error);
/* The file's name is the last part of the path. */
struct elf_file *elf_file_open(const char *path, GError **error);
struct elf_file *elf_file_ref(struct elf_file *file);
void elf_file_unref(void *file);
AUTO_FREED(elf_file, elf_file_unref)

const struct segment *elf_file_segment(const struct elf_file *file, uint64_t address);
/* The bytes loaded at an address and how many follow, or NULL. */
const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t *available);

/* It is a shared object, and no position-independent program. */
bool elf_file_is_library(const struct elf_file *file);

/* The first section of that name, or NULL. `elf` may be NULL. */
Elf_Scn *elf_section_named(Elf *elf, const char *wanted, GElf_Shdr *header);

/* False for a separate debug file, which has the headers of code and none of its bytes. */
bool elf_file_has_code(const struct elf_file *file);
/* The total size of the sections that hold instructions. */
uint64_t elf_file_code_size(const struct elf_file *file);

/* libdw's view of the file, with no bias, or NULL. The caller holds `lock`. */
Dwfl_Module *elf_file_dwfl(struct elf_file *file);
