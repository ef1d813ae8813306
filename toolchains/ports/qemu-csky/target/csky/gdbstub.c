/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY registers for the gdb stub and for plugins
 */

#include "qemu/osdep.h"
#include "cpu.h"
#include "gdbstub/helpers.h"

/* In the order of gdb-xml/csky-core.xml. */
enum {
    GDB_PC = CSKY_NUM_REGS,
    GDB_PSR,
    GDB_HI,
    GDB_LO,
};

int csky_cpu_gdb_read_register(CPUState *cs, GByteArray *buf, int n)
{
    CPUCSKYState *env = cpu_env(cs);

    switch (n) {
    case 0 ... CSKY_NUM_REGS - 1:
        return gdb_get_reg32(buf, env->regs[n]);
    case GDB_PC:
        return gdb_get_reg32(buf, env->pc);
    case GDB_PSR:
        return gdb_get_reg32(buf, csky_get_psr(env));
    case GDB_HI:
        return gdb_get_reg32(buf, env->hi);
    case GDB_LO:
        return gdb_get_reg32(buf, env->lo);
    default:
        return 0;
    }
}

int csky_cpu_gdb_write_register(CPUState *cs, uint8_t *buf, int n)
{
    CPUCSKYState *env = cpu_env(cs);
    uint32_t value = ldl_le_p(buf);

    switch (n) {
    case 0 ... CSKY_NUM_REGS - 1:
        env->regs[n] = value;
        break;
    case GDB_PC:
        cpu_set_pc(cs, value);
        break;
    case GDB_PSR:
        csky_set_psr(env, value);
        break;
    case GDB_HI:
        env->hi = value;
        break;
    case GDB_LO:
        env->lo = value;
        break;
    default:
        return 0;
    }
    return sizeof(value);
}
