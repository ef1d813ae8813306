/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY CPU: the user-mode state of a ck810 with no FPU
 */

#ifndef CSKY_CPU_H
#define CSKY_CPU_H

#include "cpu-qom.h"
#include "exec/cpu-defs.h"

#ifndef CONFIG_USER_ONLY
#error "C-SKY has no system emulation"
#endif

enum {
    CSKY_REG_SYSCALL = 7,
    CSKY_REG_SP = 14,
    CSKY_REG_LR = 15,
    CSKY_REG_GB = 28,
    CSKY_REG_TLS = 31,
    CSKY_NUM_REGS = 32,
};

/* Each is raised with pc at the instruction that caused it. */
enum {
    EXCP_SYSCALL = 1,
    EXCP_BREAKPOINT,
    EXCP_ZERO_DIVIDE,
    EXCP_UNSUPPORTED,
};

#define PSR_C (1u << 0)
#define PSR_IE (1u << 6)
#define PSR_EE (1u << 8)
#define PSR_MM (1u << 9)

/* No word has this address, so no stex can match it. */
#define CSKY_NO_RESERVATION UINT32_MAX

typedef struct CPUArchState {
    uint32_t regs[CSKY_NUM_REGS];
    uint32_t pc;
    uint32_t c; /* 0 or 1 */
    uint32_t hi;
    uint32_t lo;

    /*
     * What is left of an sce: a bit for each instruction, lowest first, set
     * if it is to be skipped, and then a 1 that ends the list.  Otherwise 0.
     */
    uint32_t sce;

    /* The address and value that ldex saw. */
    uint32_t excl_addr;
    uint32_t excl_val;

    /* The encoding that raised EXCP_UNSUPPORTED. */
    uint32_t bad_insn;

    /* Linux's copy of the thread pointer, and r0 on entry to Linux. */
    uint32_t tp_value;
    uint32_t orig_r0;
} CPUCSKYState;

struct ArchCPU {
    CPUState parent_obj;

    CPUCSKYState env;
};

struct CSKYCPUClass {
    CPUClass parent_class;

    DeviceRealize parent_realize;
    ResettablePhases parent_phases;
};

typedef enum CSKYInsnKind {
    CSKY_INSN_UNDEFINED,
    CSKY_INSN_PRIVILEGED,
    CSKY_INSN_FLOAT,
    CSKY_INSN_DSP,
    CSKY_INSN_COPROCESSOR,
    CSKY_INSN_OTHER_CORE,
} CSKYInsnKind;

/* Takes an instruction's first halfword. */
static inline int csky_insn_len(uint16_t first)
{
    return first >= 0xc000 ? 4 : 2;
}

/*
 * Both take an encoding that the translator rejected.  The caller frees the
 * description.
 */
CSKYInsnKind csky_unsupported_kind(uint32_t insn);
char *csky_unsupported_describe(uint32_t insn);

int csky_cpu_gdb_read_register(CPUState *cs, GByteArray *buf, int n);
int csky_cpu_gdb_write_register(CPUState *cs, uint8_t *buf, int n);
void csky_translate_init(void);
void csky_translate_code(CPUState *cs, TranslationBlock *tb, int *max_insns,
                         vaddr pc, void *host_pc);

#define CPU_RESOLVING_TYPE TYPE_CSKY_CPU
#define MMU_USER_IDX 0

#include "exec/cpu-all.h"

static inline uint32_t csky_get_psr(const CPUCSKYState *env)
{
    return PSR_MM | PSR_EE | PSR_IE | env->c;
}

/* User mode can change only the condition bit. */
static inline void csky_set_psr(CPUCSKYState *env, uint32_t psr)
{
    env->c = psr & PSR_C;
}

static inline void cpu_get_tb_cpu_state(CPUCSKYState *env, vaddr *pc,
                                        uint64_t *cs_base, uint32_t *flags)
{
    *pc = env->pc;
    *cs_base = 0;
    *flags = env->sce;
}

#endif
