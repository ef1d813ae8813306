/* What a program's own _start calls. */
#pragma once

#include "assembly.h"
#include "system-call.h"

static DISTINCT long twice(long value)
{
    return 2 * value;
}

/* Nothing here may need libc's start-up, nor riscv's global pointer. */
SHARED_WITH_ASSEMBLY DISTINCT void run(void)
{
    system_call(SYS_exit_group, twice(3) != 6, 0, 0, 0);
}
