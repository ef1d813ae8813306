/*
 * QEMU's plugin API from version 4 (QEMU 10.0) to 7 (QEMU 11.1), given the header of version 4.
 *
 * Version 6 changed what qemu_plugin_read_register() returns, and QEMU still loads older plugins.
 * A register's descriptor has also grown.
 * Version 7 changed the parameters of most callbacks, and loads no older plugin. So a QEMU with a
 * later version is refused, whatever it claims to accept.
 */
#pragma once

#include <qemu-plugin.h>

struct api_callbacks {
    void (*translation)(struct qemu_plugin_tb *block);
    void (*flush)(void);
    void (*syscall)(int64_t number, const uint64_t *arguments);
    void (*syscall_return)(int64_t number, int64_t result);
    void (*thread_exit)(void);
    void (*process_exit)(void);
};

/* If it isn't, this says why on standard error. */
bool api_is_known(const qemu_info_t *info);
/* The callbacks must last. */
void api_register(qemu_plugin_id_t id, const struct api_callbacks *callbacks);

static inline const qemu_plugin_reg_descriptor *api_register_at(GArray *registers, size_t index)
{
    return (const void *)(registers->data + index * g_array_get_element_size(registers));
}

/* Returns the register's size, or 0. */
static inline size_t api_read_register(struct qemu_plugin_register *handle, GByteArray *buffer)
{
    buffer->len = 0;
    qemu_plugin_read_register(handle, buffer);
    return buffer->len;
}
