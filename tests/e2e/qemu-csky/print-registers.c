/* A QEMU plugin that logs each register before each instruction, as NAME=VALUE lines. */
#include <glib.h>
#include <qemu-plugin.h>

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

static void print_registers(G_GNUC_UNUSED unsigned cpu, G_GNUC_UNUSED void *data)
{
    g_autoptr(GArray) registers = qemu_plugin_get_registers();

    for (unsigned i = 0; i < registers->len; i++) {
        qemu_plugin_reg_descriptor *each = &g_array_index(registers, qemu_plugin_reg_descriptor, i);
        g_autoptr(GByteArray) value = g_byte_array_new();

        qemu_plugin_read_register(each->handle, value);
        g_autofree char *line = g_strdup_printf("%s=%02x%02x%02x%02x\n", each->name, value->data[3],
                                                value->data[2], value->data[1], value->data[0]);
        qemu_plugin_outs(line);
    }
}

static void instrument(G_GNUC_UNUSED qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++)
        qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_tb_get_insn(block, i), print_registers,
                                               QEMU_PLUGIN_CB_R_REGS, NULL);
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id,
                                           G_GNUC_UNUSED const qemu_info_t *info,
                                           G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, instrument);
    return 0;
}
