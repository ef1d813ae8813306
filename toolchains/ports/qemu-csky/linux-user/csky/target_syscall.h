/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY system call definitions
 */

#ifndef CSKY_TARGET_SYSCALL_H
#define CSKY_TARGET_SYSCALL_H

/* Linux's struct pt_regs for ABIv2, with a0 to a3 joined to its regs[]. */
struct target_pt_regs {
    abi_ulong tls;
    abi_ulong lr;
    abi_ulong pc;
    abi_ulong sr;
    abi_ulong usp;
    abi_ulong orig_a0;
    abi_ulong regs[14];   /* r0 to r13 */
    abi_ulong exregs[15]; /* r16 to r30 */
    abi_ulong rhi;
    abi_ulong rlo;
    abi_ulong dcsr;
};

#define UNAME_MACHINE "csky"
#define UNAME_MINIMUM_RELEASE "4.20.0"

#define TARGET_MCL_CURRENT 1
#define TARGET_MCL_FUTURE 2
#define TARGET_MCL_ONFAULT 4

/* The generic table's number, with the flags as the second argument. */
#undef TARGET_NR_sync_file_range
#define TARGET_NR_sync_file_range2 84

#define TARGET_FORCE_SHMLBA

static inline abi_ulong target_shmlba(CPUCSKYState *env)
{
    return 4 * TARGET_PAGE_SIZE;
}

#endif
