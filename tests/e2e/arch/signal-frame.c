/*
 * Compiles only if a descriptor's signal frame agrees with the target's own ucontext_t. The
 * descriptor's numbers arrive as macros. What Linux puts before the ucontext is in no header.
 */
#define _GNU_SOURCE
#include <stddef.h>

/* On these two, glibc's ucontext_t is shorter than the kernel's. */
#if defined(__powerpc64__) || defined(__csky__)
#include <asm/sigcontext.h>
#include <asm/siginfo.h>
#include <asm/signal.h>
#include <asm/ucontext.h>
typedef struct ucontext ucontext_t;
#else
#include <signal.h>
#include <ucontext.h>
#endif

#define CHECK(condition) _Static_assert(condition, #condition)
#define SLOT(member) (FRAME_ucontext + offsetof(ucontext_t, uc_mcontext.member))
#define CHECK_SLOTS(pc, sp, fp, link)                  \
    CHECK(SLOT(pc) == ROLE_pc && SLOT(sp) == ROLE_sp); \
    CHECK(SLOT(fp) == ROLE_fp && SLOT(link) == ROLE_link)

CHECK(FRAME_minimum_size <= FRAME_ucontext + sizeof(ucontext_t));

#if defined(__aarch64__)
CHECK(FRAME_ucontext == sizeof(siginfo_t));
CHECK_SLOTS(pc, sp, regs[29], regs[30]);

#elif defined(__riscv)
CHECK(FRAME_ucontext == sizeof(siginfo_t));
CHECK_SLOTS(__gregs[REG_PC], __gregs[REG_SP], __gregs[REG_S0], __gregs[REG_RA]);

#elif defined(__loongarch64)
CHECK(FRAME_ucontext == sizeof(siginfo_t));
CHECK_SLOTS(__pc, __gregs[LARCH_REG_SP], __gregs[22], __gregs[LARCH_REG_RA]);

#elif defined(__csky__)
CHECK(FRAME_ucontext == 3 * sizeof(int) + sizeof(siginfo_t));
CHECK_SLOTS(sc_pt_regs.pc, sc_pt_regs.usp, sc_pt_regs.regs[4], sc_pt_regs.lr);

#elif defined(__powerpc64__)
CHECK_SLOTS(gp_regs[PT_NIP], gp_regs[PT_R1], gp_regs[PT_R31], gp_regs[PT_LNK]);

/* The frame as Linux's arch/powerpc/perf/callchain_64.c expects it. */
enum {
    CALLER_FRAME = 128,
    UNUSED_AND_TRAMPOLINE = 2 * sizeof(long) + 6 * sizeof(int),
    RED_ZONE = 288,
};
CHECK(FRAME_ucontext == CALLER_FRAME);
CHECK(FRAME_info_pointer == CALLER_FRAME + sizeof(ucontext_t) + UNUSED_AND_TRAMPOLINE);
CHECK(FRAME_info == FRAME_info_pointer + 2 * sizeof(void *));
CHECK(FRAME_walked_size == FRAME_info + sizeof(siginfo_t) + RED_ZONE);

#else
#error "Add this architecture"
#endif
