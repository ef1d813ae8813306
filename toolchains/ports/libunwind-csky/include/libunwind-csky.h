/*
 * stepwind's port of libunwind to csky: Linux, ABIv2, little-endian, soft float. Not upstream's.
 *
 * It is remote-only and walks stacks, from .eh_frame and the kernel's signal frames. It has no
 * unw_init_local, unw_resume, unw_get_save_loc or register-state functions, and it never guesses:
 * where no FDE covers the pc, unw_step returns -UNW_ENOINFO.
 */
#ifndef LIBUNWIND_H
#define LIBUNWIND_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define UNW_TARGET csky
#define UNW_TARGET_CSKY 1

typedef uint32_t unw_word_t;
typedef int32_t unw_sword_t;
#define UNW_WORD_MAX UINT32_MAX

/* r0 to r31 have their DWARF numbers. GCC leaves 32 free, and libgcc also keeps the pc there. */
typedef enum {
    /* clang-format off */
    UNW_CSKY_R0,  UNW_CSKY_R1,  UNW_CSKY_R2,  UNW_CSKY_R3,
    UNW_CSKY_R4,  UNW_CSKY_R5,  UNW_CSKY_R6,  UNW_CSKY_R7,
    UNW_CSKY_R8,  UNW_CSKY_R9,  UNW_CSKY_R10, UNW_CSKY_R11,
    UNW_CSKY_R12, UNW_CSKY_R13, UNW_CSKY_R14, UNW_CSKY_R15,
    UNW_CSKY_R16, UNW_CSKY_R17, UNW_CSKY_R18, UNW_CSKY_R19,
    UNW_CSKY_R20, UNW_CSKY_R21, UNW_CSKY_R22, UNW_CSKY_R23,
    UNW_CSKY_R24, UNW_CSKY_R25, UNW_CSKY_R26, UNW_CSKY_R27,
    UNW_CSKY_R28, UNW_CSKY_R29, UNW_CSKY_R30, UNW_CSKY_R31,
    /* clang-format on */
    UNW_CSKY_PC,

    UNW_CSKY_SP = UNW_CSKY_R14,
    UNW_CSKY_LR = UNW_CSKY_R15,
    UNW_CSKY_TLS = UNW_CSKY_R31,

    UNW_TDEP_IP = UNW_CSKY_PC,
    UNW_TDEP_SP = UNW_CSKY_SP,
    UNW_TDEP_EH = UNW_CSKY_R0,
    UNW_TDEP_LAST_REG = UNW_CSKY_PC
} csky_regnum_t;

#define UNW_TDEP_NUM_EH_REGS 2
#define UNW_TDEP_CURSOR_LEN 128

/* libunwind-common.h names these types, and this port has nothing to keep in them. */
typedef struct {
    char unused;
} unw_tdep_context_t, unw_tdep_proc_info_t, unw_tdep_save_loc_t;
typedef double unw_tdep_fpreg_t;

#define unw_tdep_is_fpreg(regnum) ((void)(regnum), 0)

#include "libunwind-dynamic.h"

#include "libunwind-common.h"

#ifdef __cplusplus
}
#endif

#endif
