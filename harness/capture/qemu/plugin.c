/* The TCG plugin: qemu-user as a source of snapshots. Its one argument is control=FD. */
#include "harness/capture/limits.h"
#include "harness/capture/tracer.h"

#include <pthread.h>
#include <qemu-plugin.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

struct processor {
    struct traced_thread *thread;
    struct qemu_plugin_register *handles[MAX_REGISTERS];
    uint64_t available;
    GByteArray *buffer;
};

static struct capture_control *control;
static struct guest guest;
static struct tracer *tracer;
static uintptr_t guest_base; /* what is added to a guest's address to give the host's */
static bool abandoned;       /* this side of a fork isn't followed */
static __thread struct processor processor;

/* Decoded instructions, kept until QEMU drops its translations. */
static GPtrArray *blocks;
G_LOCK_DEFINE_STATIC(blocks);

static bool read_memory(void *source, uint64_t address, void *buffer, size_t size)
{
    (void)source;
    if (size == 0 || !qemu_plugin_read_memory_vaddr(address, processor.buffer, size))
        return size == 0;
    memcpy(buffer, processor.buffer->data, size);
    return true;
}

static bool find_mapping(void *source, uint64_t address, struct mapping *mapping)
{
    g_autofree char *text = NULL;
    (void)source;
    if (!g_file_get_contents("/proc/self/maps", &text, NULL, NULL) ||
        !mapping_from_text(text, address + guest_base, mapping))
        return false;
    mapping->start = MAX(mapping->start, guest_base) - guest_base;
    mapping->end -= guest_base;
    return true;
}

static uint64_t read_registers(void *thread, uint64_t wanted, uint64_t *registers)
{
    struct processor *own = thread;
    wanted &= own->available;
    FOR_EACH_REGISTER (index, wanted) {
        own->buffer->len = 0;
        int size = qemu_plugin_read_register(own->handles[index], own->buffer);
        if (size == 8)
            registers[index] = arch_integer(guest.arch, own->buffer->data, 8);
        else if (size == 4)
            registers[index] = arch_integer(guest.arch, own->buffer->data, 4);
        else
            wanted &= ~REGISTER_BIT(index);
    }
    return wanted;
}

static void start_processor(void)
{
    g_autoptr(GArray) offered = qemu_plugin_get_registers();
    for (unsigned i = 0; i < offered->len; i++) {
        const qemu_plugin_reg_descriptor *one =
            &g_array_index(offered, qemu_plugin_reg_descriptor, i);
        for (int index = 0; index < guest.arch->register_count; index++) {
            if (g_strcmp0(guest.arch->registers[index].gdb_name, one->name) == 0) {
                processor.handles[index] = one->handle;
                processor.available |= REGISTER_BIT(index);
            }
        }
    }
    processor.buffer = g_byte_array_new();
    processor.thread = tracer_add_thread(tracer, &processor, false);
}

static inline void step(const struct instruction *next, bool uninterrupted)
{
    G_LOCK_DEFINE_STATIC(ending);
    if (abandoned)
        return;
    if (!processor.thread)
        start_processor();
    if (!tracer_step(processor.thread, next, uninterrupted)) {
        G_LOCK(ending);
        tracer_finish(tracer, ENDING_LIMIT);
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
    if (processor.thread && !abandoned)
        tracer_store(processor.thread, address, UINT64_C(1) << qemu_plugin_mem_size_shift(access));
}

static void on_translation(qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
    size_t count = qemu_plugin_tb_n_insns(block);
    (void)id;
    if (abandoned || tracer_is_closed(tracer))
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
        arch_decode_as(guest.arch, control->settings.extended, address, bytes, sizeof(bytes),
                       &decoded[i]);
        if (!processor.thread && qemu_plugin_insn_haddr(instruction))
            guest_base = (uintptr_t)qemu_plugin_insn_haddr(instruction) - address;
        qemu_plugin_register_vcpu_insn_exec_cb(instruction, i ? on_instruction : on_block,
                                               QEMU_PLUGIN_CB_R_REGS, &decoded[i]);
        qemu_plugin_register_vcpu_mem_cb(instruction, on_store, QEMU_PLUGIN_CB_NO_REGS,
                                         QEMU_PLUGIN_MEM_W, NULL);
    }
}

static void on_flush(qemu_plugin_id_t id)
{
    (void)id;
    g_ptr_array_set_size(blocks, 0);
}

static void on_syscall(qemu_plugin_id_t id, unsigned cpu, int64_t number, uint64_t a1, uint64_t a2,
                       uint64_t a3, uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8)
{
    (void)id, (void)cpu, (void)a1, (void)a2, (void)a3, (void)a4, (void)a5, (void)a6, (void)a7,
        (void)a8;
    if (!abandoned &&
        (number == guest.arch->syscall.execve || number == guest.arch->syscall.execveat))
        tracer_finish(tracer, ENDING_EXEC);
}

static void on_thread_exit(qemu_plugin_id_t id, unsigned cpu)
{
    (void)id, (void)cpu;
    if (!abandoned && processor.thread) {
        tracer_remove_thread(g_steal_pointer(&processor.thread));
        g_byte_array_unref(processor.buffer);
    }
}

static void on_process_exit(qemu_plugin_id_t id, void *unused)
{
    (void)id, (void)unused;
    if (!abandoned)
        tracer_finish(tracer, ENDING_EXIT);
}

static __thread bool handing_over;

static void before_fork(void)
{
    handing_over = !abandoned && control->settings.follow_child && !tracer_is_closed(tracer);
    if (handing_over)
        tracer_flush(tracer);
}

static void in_parent(void)
{
    abandoned |= handing_over;
}

static void in_child(void)
{
    abandoned |= !handing_over;
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc,
                                           char **argv)
{
    gint64 fd;
    if (info->system_emulation || argc != 1 || !g_str_has_prefix(argv[0], "control=") ||
        !g_ascii_string_to_signed(argv[0] + strlen("control="), 10, 0, INT_MAX, &fd, NULL))
        return -1;
    control = mmap(NULL, sizeof(*control), PROT_READ | PROT_WRITE, MAP_SHARED, (int)fd, 0);
    close((int)fd);
    if (control == MAP_FAILED)
        return -1;

    /* A guest must neither outlive a command that is killed, nor leave a core file. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pin_guest_limits(0);
    guest = (struct guest){arch_by_name(control->arch), NULL, read_memory, find_mapping,
                           read_registers};
    tracer = tracer_new(&guest, &control->settings, &control->outcome);
    blocks = g_ptr_array_new_with_free_func(g_free);
    pthread_atfork(before_fork, in_parent, in_child);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_flush_cb(id, on_flush);
    qemu_plugin_register_vcpu_syscall_cb(id, on_syscall);
    qemu_plugin_register_vcpu_exit_cb(id, on_thread_exit);
    qemu_plugin_register_atexit_cb(id, on_process_exit, NULL);
    return 0;
}
