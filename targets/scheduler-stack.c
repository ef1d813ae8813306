/*
 * @purpose A task parks by calling a scheduler on another stack. The call never returns: the
 *          scheduler moves the task's stack and resumes it there, as Go's does.
 * @tags assembly stacks coroutines
 * @profiles O0 O2 fp hardened static
 * @since 2
 */
#include "assembly.h"

#include <string.h>
#include <unistd.h>

/*
 * > main
 * > main;task
 * > main;task;park
 * > main;task;park;schedule
 * > main;task;park;schedule;resume
 * > main;task;finish
 */

/* An ABI may let a function write to its caller's frame. */
#define HEADROOM 512

struct context {
    _Alignas(8) char *sp;
    _Alignas(8) void *pc;
    _Alignas(8) char *scheduler_sp;
};

SHARED_WITH_ASSEMBLY void task(struct context *context), resume(struct context *context);

static char stacks[2][16 * 1024] __attribute__((aligned(16)));
static char *moved, *top;
static struct context parked = {.scheduler_sp = stacks[0] + sizeof stacks[0] - HEADROOM};

SHARED_WITH_ASSEMBLY DISTINCT void schedule(void)
{
    size_t live = (top - parked.sp + 15) / 16 * 16;
    moved = stacks[1] + sizeof stacks[1] - live;
    parked.sp = memcpy(moved, parked.sp, live);
    resume(&parked);
    _exit(1);
}

SHARED_WITH_ASSEMBLY DISTINCT void finish(const char *sp)
{
    _exit(sp != moved);
}

/* clang-format off */
__asm__(BEGIN(park)
        READ_LINK(SCRATCH)
        STORE(SCRATCH, ARGUMENT, 8)
        MOVE(SCRATCH, SP) CFA_IS(SCRATCH_COLUMN, 0)
        STORE(SCRATCH, ARGUMENT, 0)
        LOAD(ARGUMENT, ARGUMENT, 16)
        MOVE(SP, ARGUMENT)
        CALL(schedule)
        ILLEGAL_WORD
        END(park)

        BEGIN_LEAF(resume)
        LOAD(SCRATCH, ARGUMENT, 8)
        WRITE_LINK(SCRATCH)
        LOAD(ARGUMENT, ARGUMENT, 0)
        MOVE(SP, ARGUMENT)
        RETURN
        END(resume)

        BEGIN(task)
        PROLOGUE
        PUSH_FP
        CALL(park)
        MOVE(ARGUMENT, SP)
        CALL(finish)
        ILLEGAL_WORD
        END(task));
/* clang-format on */

int main(int count, char **arguments)
{
    /* Every frame lies below the arguments. */
    top = (char *)(arguments + count);
    task(&parked);
    return 1;
}
