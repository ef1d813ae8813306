/* An ELF core file, as Linux's fs/binfmt_elf.c, gdb's gcore or qemu-user writes it. */
#pragma once

#include "harness/import/sink.h"
#include "unwind/frame.h"

struct core_segment {
    uint64_t start, end;
    struct cursor bytes; /* from `start`, for as far as they were dumped */
    bool executable;
};

struct core_thread {
    uint32_t tid;
    int signal;
    struct frame frame;
};

struct core_file {
    const struct arch *arch;
    GArray *segments; /* sorted */
    GArray *threads;
    struct cursor auxiliary_vector, mapped_files; /* the notes' content, or empty */
    char *comm, *command_line;                    /* or NULL */
    uint32_t pid;
    GError *damage; /* which left at least one thread readable */
};

bool starts_as_core(struct cursor file);
struct core_file *core_file_open(struct cursor content, GError **error);
void core_file_free(struct core_file *core);
AUTO_FREED(core_file, core_file_free)

const struct core_segment *core_segment_at(const struct core_file *core, uint64_t address);
/* The first that ends above the address, or NULL. */
const struct core_segment *core_segment_from(const struct core_file *core, uint64_t address);
/* The dumped bytes from an address to the end of its segment. It has failed if there are none. */
struct cursor core_bytes(const struct core_file *core, uint64_t address);
/* These two give 0 for what isn't there. */
uint64_t core_word(const struct core_file *core, uint64_t address);
uint64_t core_auxiliary(const struct core_file *core, uint64_t type);

/* The code that the process had mapped, as mappings.h has it. Fails if a given program isn't its.
 */
GArray *core_mappings(const struct core_file *core, struct sink *sink, GError **error);

/* The parts of ELF that are read from the core and from the images in its memory alike. */
struct elf_note {
    uint32_t type;
    const char *owner;
    struct cursor content;
};

/* Moves to the first program header of an image, and returns how many there are. */
uint64_t find_program_headers(struct cursor *image, unsigned word_size);
bool read_program_header(struct cursor *cursor, unsigned word_size, Elf64_Phdr *header);
bool read_elf_note(struct cursor *cursor, struct elf_note *note);
