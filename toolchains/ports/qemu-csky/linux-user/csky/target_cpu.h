/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY registers of a new thread
 */

#ifndef CSKY_TARGET_CPU_H
#define CSKY_TARGET_CPU_H

static inline void cpu_clone_regs_child(CPUCSKYState *env, target_ulong newsp,
                                        unsigned flags)
{
    if (newsp) {
        env->regs[CSKY_REG_SP] = newsp;
    }
    env->regs[0] = 0;
}

static inline void cpu_clone_regs_parent(CPUCSKYState *env, unsigned flags)
{
}

static inline void cpu_set_tls(CPUCSKYState *env, target_ulong newtls)
{
    env->regs[CSKY_REG_TLS] = newtls;
    env->tp_value = newtls;
}

static inline abi_ulong get_sp_from_cpustate(CPUCSKYState *env)
{
    return env->regs[CSKY_REG_SP];
}

#endif
