/*
 * Drives libunwind's local API, as a signal handler does with the ucontext_t that it is given: with
 * unw_step, and then with unw_backtrace2 where that has a fast path.
 */
#define UNW_LOCAL_ONLY
#include "unwind/replayer/replayer.h"

#include <libunwind.h>
#include <stdio.h>

/* Enough to see that the fast path goes on beyond unw_step's last frame. */
#define SPARE_FRAMES 4

/* On a target that lacks it, unw_backtrace2 only calls unw_step. */
extern int UNW_OBJ(tdep_trace)(unw_cursor_t *cursor, void **pcs, int *count) __attribute__((weak));

void library_start(void)
{
    snprintf(MAILBOX->text, sizeof(MAILBOX->text), "%s", LIBRARY_VERSION);
    MAILBOX->marked_kind = htole64(SW_FRAME_TRAMPOLINE);
    MAILBOX->traits = htole64(READS_DEBUG_FRAME ? SW_READS_DEBUG_FRAME : 0);
}

void library_meet_modules(void) {}

static bool read_register(void *cursor, unsigned index, uintptr_t *value)
{
    if (index == MAILBOX_MARK) {
        *value = unw_is_signal_frame(cursor) > 0;
        return true;
    }
    bool pc = index == number(MAILBOX->target.pc);
    unw_regnum_t own = pc ? UNW_REG_IP : (int)number(MAILBOX->target.registers[index].libunwind);
    unw_word_t word;
    /* Where the two share a number, asking for the link register would only give the pc again. */
    if ((!pc && own == UNW_REG_IP) || unw_get_reg(cursor, own, &word) != 0)
        return false;
    *value = word;
    return true;
}

/* In 1.8 the fast path gives a return address less one. No instruction is at an odd one. */
static void trace(size_t room)
{
    static void *pcs[MAILBOX_TRACED];
    MAILBOX->trace_room = htole64(room);
    int count = unw_backtrace2(pcs, (int)room, (void *)MAILBOX->context, UNW_INIT_SIGNAL_FRAME);
    for (int i = 0; i < count; i++)
        MAILBOX->trace[i] = htole64((uintptr_t)pcs[i] + (i && (uintptr_t)pcs[i] % 2));
    MAILBOX->trace_count = htole64(count > 0 ? count : 0);
    MAILBOX->trace_end = htole64(END_OUTERMOST);
}

void library_walk(void)
{
    static unw_cursor_t cursor; /* zeroed, since arm64's port leaves a part of it unset */
    size_t room = SPARE_FRAMES;
    int stepped =
        unw_init_local2(&cursor, (void *)MAILBOX->context, UNW_INIT_SIGNAL_FRAME) < 0 ? -1 : 1;
    for (; stepped > 0 && report_frame(read_register, &cursor); room++)
        stepped = unw_step(&cursor);
    MAILBOX->end = htole64(stepped == 0 ? END_OUTERMOST : END_ERROR);
    if (UNW_OBJ(tdep_trace) && stepped <= 0)
        trace(room < MAILBOX_TRACED ? room : MAILBOX_TRACED);
}
