/* All the code of one file, divided as its FDEs and its symbols divide it. */
#pragma once

#include "unwind/code/program.h"

/* A file at its own addresses, with no process around it. It must not move. */
struct lone_file {
    struct elf_file *file;
    struct sw_module module;
    struct program program;
    GArray *ranges;    /* struct stretch: where the code is, in order and with no overlap */
    bool has_sections; /* without them, the ranges may hold data too */
};

struct stretch {
    uint64_t start, end;
    bool has_fde;
    const struct symbol *symbol; /* the one at its start, or NULL */
};

void lone_file_init(struct lone_file *lone, struct elf_file *file);
void lone_file_clear(struct lone_file *lone);
AUTO_CLEARED(lone_file, lone_file_clear)

/* Moves to the next FDE, or to all that lies before an FDE or another symbol. Start from zeros. */
bool next_stretch(struct lone_file *lone, struct stretch *stretch);
/* Between functions, anything but padding has a call, a jump or a return in it. */
bool is_control_at(struct lone_file *lone, uint64_t address);
