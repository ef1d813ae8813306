/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY signal frames, laid out as by Linux's arch/csky/kernel/signal.c
 */

#include "qemu/osdep.h"
#include "qemu.h"
#include "user-internals.h"
#include "signal-common.h"
#include "linux-user/trace.h"

struct target_sigcontext {
    struct target_pt_regs regs;
    /*
     * Left alone, as by a kernel with no FPU support.  glibc's fpregset_t is
     * 128 bytes shorter, so its uc_sigmask is not where the kernel's is.
     */
    abi_ulong user_fp[100];
};

struct target_ucontext {
    abi_ulong tuc_flags;
    abi_ulong tuc_link;
    target_stack_t tuc_stack;
    struct target_sigcontext tuc_mcontext;
    target_sigset_t tuc_sigmask;
};

struct target_rt_sigframe {
    abi_int pad[3];
    target_siginfo_t info;
    struct target_ucontext uc;
};

#define FRAME_OFFSET(field) offsetof(struct target_rt_sigframe, field)

QEMU_BUILD_BUG_ON(FRAME_OFFSET(uc.tuc_mcontext) != 160);
QEMU_BUILD_BUG_ON(sizeof(struct target_rt_sigframe) != 720);

/* Bits of the saved sr that carry an interrupted sce across the handler. */
#define SR_SCE_SHIFT 24
#define SR_SCE_LEN 5

static void save_regs(struct target_pt_regs *regs, CPUCSKYState *env)
{
    __put_user(env->regs[CSKY_REG_TLS], &regs->tls);
    __put_user(env->regs[CSKY_REG_LR], &regs->lr);
    __put_user(env->pc, &regs->pc);
    __put_user(csky_get_psr(env) | env->sce << SR_SCE_SHIFT, &regs->sr);
    __put_user(env->regs[CSKY_REG_SP], &regs->usp);
    __put_user(env->orig_r0, &regs->orig_a0);
    for (int i = 0; i < ARRAY_SIZE(regs->regs); i++) {
        __put_user(env->regs[i], &regs->regs[i]);
    }
    for (int i = 0; i < ARRAY_SIZE(regs->exregs); i++) {
        __put_user(env->regs[16 + i], &regs->exregs[i]);
    }
    __put_user(env->hi, &regs->rhi);
    __put_user(env->lo, &regs->rlo);
    __put_user(0, &regs->dcsr);
}

static void restore_regs(CPUCSKYState *env, struct target_pt_regs *regs)
{
    abi_ulong pc, sr;

    __get_user(env->regs[CSKY_REG_TLS], &regs->tls);
    __get_user(env->regs[CSKY_REG_LR], &regs->lr);
    __get_user(pc, &regs->pc);
    __get_user(sr, &regs->sr);
    __get_user(env->regs[CSKY_REG_SP], &regs->usp);
    for (int i = 0; i < ARRAY_SIZE(regs->regs); i++) {
        __get_user(env->regs[i], &regs->regs[i]);
    }
    for (int i = 0; i < ARRAY_SIZE(regs->exregs); i++) {
        __get_user(env->regs[16 + i], &regs->exregs[i]);
    }
    __get_user(env->hi, &regs->rhi);
    __get_user(env->lo, &regs->rlo);

    cpu_set_pc(env_cpu(env), pc);
    csky_set_psr(env, sr);
    env->sce = extract32(sr, SR_SCE_SHIFT, SR_SCE_LEN);
}

static abi_ulong get_sigframe(struct target_sigaction *ka, CPUCSKYState *env)
{
    abi_ulong size = sizeof(struct target_rt_sigframe);
    abi_ulong sp = get_sp_from_cpustate(env);

    /* Overflowing the alternate stack gives an address that must fault. */
    if (on_sig_stack(sp) && !on_sig_stack(sp - size)) {
        return -1;
    }
    return QEMU_ALIGN_DOWN(target_sigsp(sp, ka) - size, 8);
}

void setup_rt_frame(int sig, struct target_sigaction *ka,
                    target_siginfo_t *info, target_sigset_t *set,
                    CPUCSKYState *env)
{
    abi_ulong frame_addr = get_sigframe(ka, env);
    struct target_rt_sigframe *frame;

    trace_user_setup_rt_frame(env, frame_addr);
    if (!lock_user_struct(VERIFY_WRITE, frame, frame_addr, 0)) {
        force_sigsegv(sig);
        return;
    }

    frame->info = *info;
    __put_user(0, &frame->uc.tuc_flags);
    __put_user(0, &frame->uc.tuc_link);
    target_save_altstack(&frame->uc.tuc_stack, env);
    save_regs(&frame->uc.tuc_mcontext.regs, env);
    for (int i = 0; i < TARGET_NSIG_WORDS; i++) {
        __put_user(set->sig[i], &frame->uc.tuc_sigmask.sig[i]);
    }
    unlock_user_struct(frame, frame_addr, 1);

    env->regs[0] = sig;
    env->regs[1] = frame_addr + FRAME_OFFSET(info);
    env->regs[2] = frame_addr + FRAME_OFFSET(uc);
    env->regs[CSKY_REG_SP] = frame_addr;
    env->regs[CSKY_REG_LR] = default_rt_sigreturn;
    cpu_set_pc(env_cpu(env), ka->_sa_handler);
    env->sce = 0;
    env->excl_addr = CSKY_NO_RESERVATION;
}

long do_rt_sigreturn(CPUCSKYState *env)
{
    abi_ulong frame_addr = get_sp_from_cpustate(env);
    struct target_rt_sigframe *frame;
    sigset_t set;

    trace_user_do_rt_sigreturn(env, frame_addr);
    if (!lock_user_struct(VERIFY_READ, frame, frame_addr, 1)) {
        force_sig(TARGET_SIGSEGV);
        return -QEMU_ESIGRETURN;
    }

    target_to_host_sigset(&set, &frame->uc.tuc_sigmask);
    set_sigmask(&set);
    restore_regs(env, &frame->uc.tuc_mcontext.regs);
    target_restore_altstack(&frame->uc.tuc_stack, env);

    unlock_user_struct(frame, frame_addr, 0);
    return -QEMU_ESIGRETURN;
}
