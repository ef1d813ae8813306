/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY CPU
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/qemu-print.h"
#include "cpu.h"
#include "accel/tcg/cpu-ops.h"
#include "exec/exec-all.h"
#include "exec/translation-block.h"

static void csky_cpu_set_pc(CPUState *cs, vaddr value)
{
    cpu_env(cs)->pc = value & ~1;
}

static vaddr csky_cpu_get_pc(CPUState *cs)
{
    return cpu_env(cs)->pc;
}

static void csky_cpu_synchronize_from_tb(CPUState *cs,
                                         const TranslationBlock *tb)
{
    cpu_env(cs)->pc = tb->pc;
}

static void csky_restore_state_to_opc(CPUState *cs, const TranslationBlock *tb,
                                      const uint64_t *data)
{
    CPUCSKYState *env = cpu_env(cs);

    env->pc = data[0];
    /* An instruction under sce has a block to itself. */
    env->sce = tb->flags;
}

static void csky_cpu_dump_state(CPUState *cs, FILE *f, int flags)
{
    CPUCSKYState *env = cpu_env(cs);

    qemu_fprintf(f, "pc =%08x psr=%08x hi =%08x lo =%08x\n", env->pc,
                 csky_get_psr(env), env->hi, env->lo);
    for (int i = 0; i < CSKY_NUM_REGS; i++) {
        qemu_fprintf(f, "r%-2d=%08x%c", i, env->regs[i],
                     i % 4 == 3 ? '\n' : ' ');
    }
}

static const char *csky_cpu_gdb_arch_name(CPUState *cs)
{
    return "csky";
}

static ObjectClass *csky_cpu_class_by_name(const char *model)
{
    g_autofree char *name = g_strdup_printf(CSKY_CPU_TYPE_NAME("%s"), model);

    return object_class_by_name(name);
}

static void csky_cpu_reset_hold(Object *obj, ResetType type)
{
    CSKYCPUClass *ccc = CSKY_CPU_GET_CLASS(obj);

    if (ccc->parent_phases.hold) {
        ccc->parent_phases.hold(obj, type);
    }
    CSKY_CPU(obj)->env = (CPUCSKYState){ .excl_addr = CSKY_NO_RESERVATION };
}

static void csky_cpu_realize(DeviceState *dev, Error **errp)
{
    CPUState *cs = CPU(dev);

    if (!cpu_exec_realizefn(cs, errp)) {
        return;
    }
    qemu_init_vcpu(cs);
    cpu_reset(cs);
    CSKY_CPU_GET_CLASS(dev)->parent_realize(dev, errp);
}

static const TCGCPUOps csky_tcg_ops = {
    .initialize = csky_translate_init,
    .translate_code = csky_translate_code,
    .synchronize_from_tb = csky_cpu_synchronize_from_tb,
    .restore_state_to_opc = csky_restore_state_to_opc,
};

static void csky_cpu_class_init(ObjectClass *oc, void *data)
{
    CSKYCPUClass *ccc = CSKY_CPU_CLASS(oc);
    CPUClass *cc = CPU_CLASS(oc);

    device_class_set_parent_realize(DEVICE_CLASS(oc), csky_cpu_realize,
                                    &ccc->parent_realize);
    resettable_class_set_parent_phases(RESETTABLE_CLASS(oc), NULL,
                                       csky_cpu_reset_hold, NULL,
                                       &ccc->parent_phases);

    cc->class_by_name = csky_cpu_class_by_name;
    cc->dump_state = csky_cpu_dump_state;
    cc->set_pc = csky_cpu_set_pc;
    cc->get_pc = csky_cpu_get_pc;
    cc->gdb_arch_name = csky_cpu_gdb_arch_name;
    cc->gdb_core_xml_file = "csky-core.xml";
    cc->gdb_read_register = csky_cpu_gdb_read_register;
    cc->gdb_write_register = csky_cpu_gdb_write_register;
    cc->tcg_ops = &csky_tcg_ops;
}

static const TypeInfo csky_cpu_types[] = {
    {
        .name = TYPE_CSKY_CPU,
        .parent = TYPE_CPU,
        .instance_size = sizeof(CSKYCPU),
        .instance_align = __alignof(CSKYCPU),
        .abstract = true,
        .class_size = sizeof(CSKYCPUClass),
        .class_init = csky_cpu_class_init,
    },
    {
        .name = CSKY_CPU_TYPE_NAME("ck810"),
        .parent = TYPE_CSKY_CPU,
    },
};

DEFINE_TYPES(csky_cpu_types)
