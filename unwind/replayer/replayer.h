/*
 * The parts of a replayer. main.c serves the worker, and modules.c shows the library the recorded
 * program in place of this one. backtrace.c or libunwind.c drives the library.
 */
#pragma once

#include "unwind/replayer/mailbox.h"
#include "unwind/unwinder.h"

#include <endian.h>
#include <link.h>

#define MAILBOX ((struct mailbox *)REPLAYER_MAILBOX)

static inline uintptr_t number(uint64_t stored)
{
    return (uintptr_t)le64toh(stored);
}

/* main.c */

/* Gives a frame's value of the register with this index, or returns false. It may fault. */
typedef bool register_reader(void *frame, unsigned index, uintptr_t *value);

/*
 * Reports a frame, with its pc, sp, link register, callee-saved registers and MAILBOX_MARK. Returns
 * false when the walk must stop.
 */
bool report_frame(register_reader *read, void *frame);
/* Tells the worker that the fault isn't the library's, and exits. */
_Noreturn void refuse(const char *reason);

/* modules.c */

/* The replayer itself. */
struct dl_phdr_info modules_replayer(void);
/* A range of the replayer's own code, whose tables are these and not the linker's. */
void modules_add_own(const void *start, const void *end, const void *eh_frame_hdr);
/* Makes the mappings from this index on. */
void modules_map(size_t first);
/* Removes those that have been made. */
void modules_unmap(void);

/* The driver */

/* Called once. What the library has learnt by the end of it is never forgotten. */
void library_start(void);
/* Called before the first walk, and whenever the library has been made to forget. */
void library_meet_modules(void);
/* Walks from the mailbox's context, and sets `end`. */
void library_walk(void);
