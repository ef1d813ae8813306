/*
 * The TCG plugin: qemu-user as a source of snapshots. It lives in the guest's process, so it opens
 * no file and holds no descriptor. channel.h says how it does without.
 */
#include "harness/capture/qemu/api.h"
#include "harness/capture/qemu/guest_memory.h"
#include "harness/capture/qemu/guest_process.h"

#include <unistd.h>

struct processor {
    struct traced_thread *thread;
    struct qemu_plugin_register *handles[MAX_REGISTERS];
    uint64_t available;
    GByteArray *buffer;
};

static struct client client;
static struct guest guest;
static struct tracer *tracer; /* NULL if this process isn't the one that is recorded */
static __thread struct processor processor;

/* Decoded instructions, kept until QEMU drops its translations. */
static GPtrArray *blocks;
G_LOCK_DEFINE_STATIC(blocks);

static uint64_t read_registers(void *thread, uint64_t wanted, uint64_t *registers)
{
    struct processor *own = thread;
    wanted &= own->available;
    FOR_EACH_REGISTER (index, wanted) {
        size_t size = api_read_register(own->handles[index], own->buffer);
        if (size == 8 || (size > 8 && guest.arch->saved_floats >> index & 1))
            registers[index] = arch_integer(guest.arch, own->buffer->data, 8);
        else if (size == 4)
            registers[index] = arch_integer(guest.arch, own->buffer->data, 4);
        else
            wanted &= ~REGISTER_BIT(index);
    }
    return wanted;
}

static void find_registers(void)
{
    g_autoptr(GArray) offered = qemu_plugin_get_registers();
    for (unsigned i = 0; i < offered->len; i++) {
        const qemu_plugin_reg_descriptor *one = api_register_at(offered, i);
        int index = arch_register_by_gdb_name(guest.arch, one->name ? one->name : "");
        if (index != NO_REGISTER && !(processor.available >> index & 1)) {
            processor.handles[index] = one->handle;
            processor.available |= REGISTER_BIT(index);
        }
    }
}

static void start_processor(struct tracer *own)
{
    const struct arch *arch = guest.arch;
    uint64_t values[MAX_REGISTERS];
    processor.buffer = g_byte_array_new();
    find_registers();
    uint64_t readable = read_registers(&processor, ALL_REGISTERS, values);
    FOR_EACH_REGISTER (index, (reported_registers(arch) | processor.available) & ~readable)
        tracer_fail(own, g_error_new(STEPWIND_ERROR, STATUS_BROKEN_TOOLS,
                                     "this QEMU doesn't give plugins the register %s; --capture "
                                     "gdb uses its gdb stub",
                                     arch->registers[index].gdb_name));
    processor.thread = tracer_add_thread(own, &processor, false);
}

static inline void step(const struct instruction *next, bool uninterrupted)
{
    struct tracer *own = tracer;
    if (!own)
        return;
    if (!processor.thread)
        start_processor(own);
    if (!tracer_step(processor.thread, next, uninterrupted)) {
        tracer_suspend(own, ENDING_LIMIT);
        _exit(0);
    }
}

/* A signal is only ever delivered between blocks, and a fault ends its block. */
static void on_block(unsigned cpu, void *instruction)
{
    (void)cpu;
    step(instruction, false);
}

static void on_instruction(unsigned cpu, void *instruction)
{
    (void)cpu;
    step(instruction, true);
}

static void on_store(unsigned cpu, qemu_plugin_meminfo_t access, uint64_t address, void *unused)
{
    (void)cpu, (void)unused;
    if (processor.thread && tracer)
        tracer_store(processor.thread, address, UINT64_C(1) << qemu_plugin_mem_size_shift(access));
}

static void on_translation(struct qemu_plugin_tb *block)
{
    size_t count = qemu_plugin_tb_n_insns(block);
    const struct tracer *own = tracer;
    const struct qemu_plugin_insn *first = qemu_plugin_tb_get_insn(block, 0);
    if (!processor.thread && qemu_plugin_insn_haddr(first))
        guest_memory_set_base((uintptr_t)qemu_plugin_insn_haddr(first) -
                              qemu_plugin_insn_vaddr(first));
    if (!own || tracer_is_closed(own))
        return;
    struct instruction *decoded = g_new(struct instruction, count);
    G_LOCK(blocks);
    g_ptr_array_add(blocks, decoded);
    G_UNLOCK(blocks);
    for (size_t i = 0; i < count; i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
        uint64_t address = qemu_plugin_insn_vaddr(instruction);
        uint8_t bytes[MAX_INSTRUCTION_SIZE] = {0};
        qemu_plugin_insn_data(instruction, bytes, sizeof(bytes));
        arch_decode_as(guest.arch, client.channel->settings.extended, address, bytes, sizeof(bytes),
                       &decoded[i]);
        qemu_plugin_register_vcpu_insn_exec_cb(instruction, i ? on_instruction : on_block,
                                               QEMU_PLUGIN_CB_R_REGS, &decoded[i]);
        qemu_plugin_register_vcpu_mem_cb(instruction, on_store, QEMU_PLUGIN_CB_NO_REGS,
                                         QEMU_PLUGIN_MEM_W, NULL);
    }
}

static void on_flush(void)
{
    g_ptr_array_set_size(blocks, 0);
}

static void on_thread_exit(void)
{
    if (tracer && processor.thread) {
        tracer_remove_thread(g_steal_pointer(&processor.thread));
        g_byte_array_unref(processor.buffer);
    }
    guest_memory_end_thread();
}

static void on_process_exit(void)
{
    if (tracer)
        tracer_suspend(tracer, ENDING_EXIT);
}

/* Returns -1 if there is no such option. */
static int number_of(const char *option, int argc, char **argv)
{
    for (int i = 0; i < argc; i++)
        if (g_str_has_prefix(argv[i], option))
            return (int)strtol(argv[i] + strlen(option), NULL, 10);
    return -1;
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc,
                                           char **argv)
{
    static const struct api_callbacks callbacks = {
        on_translation, on_flush,       guest_process_before_syscall, guest_process_after_syscall,
        on_thread_exit, on_process_exit};
    int channel = number_of("channel=", argc, argv);
    if (!api_is_known(info) || info->system_emulation)
        return -1;
    if (channel < 0)
        return 0;
    if (!client_init(&client, channel))
        return -1;
    guest = (struct guest){arch_by_name(client.channel->arch), &client, guest_memory_read,
                           guest_memory_find, read_registers};
    blocks = g_ptr_array_new_with_free_func(g_free);
    guest_process_init(&guest, &client, number_of("program=", argc, argv), &tracer);
    api_register(id, &callbacks);
    return 0;
}
