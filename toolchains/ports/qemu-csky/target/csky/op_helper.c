/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY helpers
 */

#include "qemu/osdep.h"
#include "qemu/host-utils.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"

static G_NORETURN void raise_exception(CPUCSKYState *env, int excp,
                                       uintptr_t ra)
{
    CPUState *cs = env_cpu(env);

    cs->exception_index = excp;
    cpu_loop_exit_restore(cs, ra);
}

void HELPER(raise_exception)(CPUCSKYState *env, uint32_t excp)
{
    raise_exception(env, excp, 0);
}

uint32_t HELPER(divs)(CPUCSKYState *env, int32_t x, int32_t y)
{
    if (y == 0) {
        raise_exception(env, EXCP_ZERO_DIVIDE, GETPC());
    }
    /* Widened, so that INT32_MIN / -1 wraps and doesn't trap on the host. */
    return (int64_t)x / y;
}

uint32_t HELPER(divu)(CPUCSKYState *env, uint32_t x, uint32_t y)
{
    if (y == 0) {
        raise_exception(env, EXCP_ZERO_DIVIDE, GETPC());
    }
    return x / y;
}

uint32_t HELPER(brev)(uint32_t x)
{
    return revbit32(x);
}
