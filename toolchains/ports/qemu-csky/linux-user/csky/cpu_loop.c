/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY user CPU loop
 */

#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "qemu.h"
#include "user-internals.h"
#include "user/cpu_loop.h"
#include "signal-common.h"

#define TRAP_LEN 4

static void handle_syscall(CPUCSKYState *env)
{
    uint32_t *r = env->regs;
    abi_long ret;

    env->excl_addr = CSKY_NO_RESERVATION;
    env->pc += TRAP_LEN;
    ret = do_syscall(env, r[CSKY_REG_SYSCALL], r[0], r[1], r[2], r[3], r[4],
                     r[5], 0, 0);
    if (ret == -QEMU_ERESTARTSYS) {
        env->pc -= TRAP_LEN;
    } else if (ret != -QEMU_ESIGRETURN) {
        r[0] = ret;
    }
}

static void handle_unsupported(CPUCSKYState *env)
{
    g_autofree char *what = csky_unsupported_describe(env->bad_insn);
    bool privileged =
        csky_unsupported_kind(env->bad_insn) == CSKY_INSN_PRIVILEGED;

    error_report("%s at 0x%08x", what, env->pc);
    force_sig_fault(TARGET_SIGILL,
                    privileged ? TARGET_ILL_PRVOPC : TARGET_ILL_ILLOPC,
                    env->pc);
}

void cpu_loop(CPUCSKYState *env)
{
    CPUState *cs = env_cpu(env);

    for (;;) {
        int trapnr;

        cpu_exec_start(cs);
        trapnr = cpu_exec(cs);
        cpu_exec_end(cs);
        process_queued_cpu_work(cs);
        env->orig_r0 = env->regs[0];

        switch (trapnr) {
        case EXCP_SYSCALL:
            handle_syscall(env);
            /* Or the debugger's step would take in the next instruction. */
            if (cs->singlestep_enabled) {
                force_sig_fault(TARGET_SIGTRAP, TARGET_TRAP_BRKPT, env->pc);
            }
            break;
        case EXCP_BREAKPOINT:
        case EXCP_DEBUG:
            force_sig_fault(TARGET_SIGTRAP, TARGET_TRAP_BRKPT, env->pc);
            break;
        case EXCP_ZERO_DIVIDE:
            force_sig_fault(TARGET_SIGFPE, TARGET_FPE_INTDIV, env->pc);
            break;
        case EXCP_UNSUPPORTED:
            handle_unsupported(env);
            break;
        case EXCP_ATOMIC:
            cpu_exec_step_atomic(cs);
            break;
        case EXCP_INTERRUPT:
            break;
        default:
            g_assert_not_reached();
        }
        process_pending_signals(env);
    }
}

void target_cpu_copy_regs(CPUArchState *env, target_pt_regs *regs)
{
    env->pc = regs->pc;
    env->regs[CSKY_REG_SP] = regs->usp;
}
