#include "harness/worker/replayer.h"

#include "harness/recording/head.h"
#include "harness/support/process.h"
#include "harness/worker/replayed_memory.h"

#include <dwarf.h>
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define WATCH_MILLISECONDS 4
#define SLOW_SECONDS 0.01
#define START_SECONDS 20

/* In place of a message. */
enum {
    REPLAYER_DIED = -1,
    REPLAYER_STUCK = -2,
};

struct replayer {
    const struct arch *arch;
    const char *emulator, *program;
    int mailbox_file, socket;
    struct mailbox *mailbox; /* the library can scribble on it, so its counts aren't trusted */
    struct replayed_memory *memory;
    struct process process;
    char cpu[CPU_MODEL_SIZE]; /* that the process has, or "" for QEMU's default */
    bool needs_vectors;
    unsigned flags;      /* that the next walk needs, whatever it is asked for */
    GArray *pcs, *trace; /* uint64_t */
};

static int context_offset(const struct arch *arch, int index)
{
    int slot = arch_signal_slot(arch, index);
    return slot < 0 ? -1 : slot - arch->signal_frame.ucontext;
}

static void describe_target(const struct arch *arch, struct mailbox_target *target)
{
    const struct in_process *own = &arch->in_process;
    for (int i = 0; i < arch->register_count; i++)
        target->registers[i] = (struct mailbox_register){htole64(arch->registers[i].dwarf),
                                                         htole64(arch->registers[i].libunwind),
                                                         htole64(context_offset(arch, i))};
    target->register_count = htole64(arch->register_count);
    target->pc = htole64(arch->pc);
    target->sp = htole64(arch->sp);
    target->link = htole64(arch->link);
    target->callee_saved = htole64(arch->callee_saved);
    target->pc_column = htole64(own->pc_column);
    target->signature_mask = htole64(own->signature_mask);
    for (size_t i = 0; i < G_N_ELEMENTS(own->signature_checks); i++)
        target->signature_checks[i] = htole64(own->signature_checks[i]);
    target->checked_register = htole64(own->checked_register);
}

static double processor_seconds(pid_t process)
{
    clockid_t clock;
    struct timespec now = {0};
    if (clock_getcpuclockid(process, &clock) == 0)
        clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The socket has a time limit of its own, which saves a call of poll() for every walk. */
static int await_message(const struct replayer *replayer, double timeout, bool walking)
{
    double start = -1;
    uint8_t message;
    while (errno = 0, !receive_all(replayer->socket, &message, 1)) {
        if (errno != EAGAIN)
            return REPLAYER_DIED;
        double now = processor_seconds(replayer->process.id);
        start = start < 0 ? now : start;
        if (now - start > timeout)
            return REPLAYER_STUCK;
        if (walking && now - start > SLOW_SECONDS)
            kill(replayer->process.id, LOOP_SIGNAL);
    }
    return message;
}

static int exchange(const struct replayer *replayer, uint8_t message, double timeout)
{
    return send_all(replayer->socket, &message, 1) ? await_message(replayer, timeout, true)
                                                   : REPLAYER_DIED;
}

static void stop(struct replayer *replayer)
{
    if (replayer->process.id)
        close(replayer->socket);
    process_kill(&replayer->process);
}

static bool refused(const struct replayer *replayer, GError **error)
{
    return fail(error, STATUS_BROKEN_TOOLS, "%.*s", (int)sizeof(replayer->mailbox->text),
                replayer->mailbox->text);
}

/* The seed is the one that guests are recorded with, so that the keys for signing are theirs. */
GPtrArray *replayer_command(const struct replayer *replayer)
{
    GPtrArray *command = arguments_new();
    arguments_add(command, replayer->emulator, "-seed", GUEST_SEED, NULL);
    if (replayer->arch->word_size == 8)
        arguments_add(command, "-R", REPLAYER_ADDRESS_SPACE, NULL);
    if (replayer->cpu[0])
        arguments_add(command, "-cpu", replayer->cpu, NULL);
    arguments_add(command, replayer->program, NULL);
    return command;
}

static bool start(struct replayer *replayer, GError **error)
{
    g_autoptr(GPtrArray) command = replayer_command(replayer);
    const char *level = g_getenv("UNW_DEBUG_LEVEL");
    g_auto(GStrv) environment =
        level ? g_environ_setenv(NULL, "UNW_DEBUG_LEVEL", level, true) : g_new0(char *, 1);
    struct timeval patience = {.tv_usec = (long)WATCH_MILLISECONDS * 1000};
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return fail(error, STATUS_BROKEN_TOOLS, "no socket: %s", g_strerror(errno));
    setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    replayer->socket = sockets[0];
    replayer->flags = WALK_COLD | WALK_NEW_MODULES;
    replayer->mailbox->module_count = 0;
    describe_target(replayer->arch, &replayer->mailbox->target);
    /* In the worker's group, so that it ends with the worker. */
    struct process_options options = {.environment = environment,
                                      .foreground = true,
                                      .passed = {sockets[1], replayer->mailbox_file}};
    bool started =
        process_start(&replayer->process, (const char **)command->pdata, &options, error);
    close(sockets[1]);
    int message = started ? await_message(replayer, START_SECONDS, false) : REPLAYER_DIED;
    if (!started || message == MESSAGE_DONE)
        return started;
    return message == MESSAGE_REFUSED
               ? refused(replayer, error)
               : fail(error, STATUS_BROKEN_TOOLS, "%s did not start", replayer->program);
}

struct replayer *replayer_new(const struct arch *arch, const char *emulator, const char *program,
                              GError **error)
{
    int file = memfd_create("mailbox", MFD_CLOEXEC);
    struct mailbox *mailbox =
        mmap(NULL, sizeof(*mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mailbox == MAP_FAILED || ftruncate(file, sizeof(*mailbox)) != 0)
        return fail_null(error, STATUS_BROKEN_TOOLS, "no shared memory: %s", g_strerror(errno));
    mailbox->worker_id = htole64(getpid());
    struct replayer *replayer = g_new(struct replayer, 1);
    *replayer = (struct replayer){arch,
                                  emulator,
                                  program,
                                  file,
                                  .mailbox = mailbox,
                                  .memory = replayed_memory_new(arch, mailbox),
                                  .pcs = g_array_new(false, false, sizeof(uint64_t)),
                                  .trace = g_array_new(false, false, sizeof(uint64_t))};
    return start(replayer, error) ? replayer : NULL;
}

const char *replayer_version(const struct replayer *replayer)
{
    return replayer->mailbox->text;
}

/* Whether the bytes of a DW_OP_regx or a DW_OP_bregx for this column are in the tables. */
static bool may_read_column(const struct elf_file *file, unsigned column)
{
    uint8_t operand[] = {column | (column > 127) << 7, column >> 7};
    size_t size = 1 + (column > 127);
    g_autoptr(Elf) elf = open_image(file->image);
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(elf, ".eh_frame", &header);
    const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return file->eh_frame_hdr;
    const uint8_t *start = data->d_buf, *end = start + data->d_size;
    for (const uint8_t *at = start; (at = memmem(at, end - at, operand, size)); at++)
        if (at > start && (at[-1] == DW_OP_bregx || at[-1] == DW_OP_regx))
            return true;
    return false;
}

/*
 * A library reads the length of vectors from the CPU that it runs on. QEMU is much faster on a CPU
 * that has none, so the recorded length is asked for only where some CFI may read it.
 */
static bool suit_cpu(struct replayer *replayer, const struct replay_request *request,
                     GError **error)
{
    const struct snapshot *snapshot = request->snapshot;
    const struct in_process *own = &replayer->arch->in_process;
    char cpu[CPU_MODEL_SIZE] = "";
    if (own->name_cpu && request->new_modules) {
        replayer->needs_vectors = false;
        FOR_EACH (const struct module, module, snapshot->modules)
            replayer->needs_vectors |=
                may_read_column(module->file, replayer->arch->registers[own->vector_length].dwarf);
    }
    if (own->name_cpu)
        own->name_cpu(replayer->needs_vectors && frame_has(&snapshot->frame, own->vector_length)
                          ? snapshot->frame.registers[own->vector_length]
                          : 0,
                      cpu);
    if (strcmp(cpu, replayer->cpu) != 0)
        stop(replayer);
    g_strlcpy(replayer->cpu, cpu, sizeof(replayer->cpu));
    return replayer->process.id || start(replayer, error);
}

static void write_context(struct replayer *replayer, const struct frame *frame)
{
    const struct arch *arch = replayer->arch;
    for (int i = 0; i < arch->register_count; i++) {
        int offset = context_offset(arch, i);
        uint64_t value = frame_has(frame, i) ? frame->registers[i] : 0;
        if (offset >= 0)
            arch_put_integer(arch, replayer->mailbox->context + offset, arch->word_size,
                             replayed_memory_swap(replayer->memory, value));
    }
}

static bool prepare(struct replayer *replayer, const struct replay_request *request, GError **error)
{
    const struct snapshot *snapshot = request->snapshot;
    struct mailbox *mailbox = replayer->mailbox;
    if (!suit_cpu(replayer, request, error))
        return false;
    unsigned flags = replayer->flags | (request->cold ? WALK_COLD : 0) |
                     (request->new_modules ? WALK_COLD | WALK_NEW_MODULES : 0) |
                     (request->same_keys ? 0 : WALK_ANY_SIGNATURE);
    if ((flags & WALK_NEW_MODULES &&
         !replayed_memory_set_modules(replayer->memory, snapshot, error)) ||
        !replayed_memory_set_areas(replayer->memory, snapshot, error))
        return false;
    write_context(replayer, &snapshot->frame);
    mailbox->flags = htole64(flags);
    mailbox->end = mailbox->frame_count = mailbox->trace_room = mailbox->trace_end =
        mailbox->trace_count = 0;
    replayer->flags = 0;
    g_array_set_size(replayer->pcs, 0);
    return true;
}

const struct mailbox *replayer_prepare(struct replayer *replayer,
                                       const struct replay_request *request, GError **error)
{
    return prepare(replayer, request, error) ? replayer->mailbox : NULL;
}

GArray *replayer_swaps(const struct replayer *replayer)
{
    return replayed_memory_swaps(replayer->memory);
}

static bool pass_on_frame(struct replayer *replayer, const struct mailbox_frame *frame,
                          const struct sw_walk *walk)
{
    uint64_t valid = le64toh(frame->valid), registers[MAILBOX_REGISTERS];
    FOR_EACH_REGISTER (index, valid)
        registers[index] = replayed_memory_swap(replayer->memory, le64toh(frame->registers[index]));
    if (!(valid >> replayer->arch->pc & 1) ||
        !walk->report(walk, registers, valid & ~REGISTER_BIT(MAILBOX_MARK)))
        return false;
    g_array_append_val(replayer->pcs, registers[replayer->arch->pc]);
    if (valid >> MAILBOX_MARK & 1 && walk->mark)
        walk->mark(walk, le64toh(replayer->mailbox->marked_kind), registers[MAILBOX_MARK]);
    return true;
}

/* Returns false once no more are wanted. */
static bool pass_on_frames(struct replayer *replayer, const struct sw_walk *walk)
{
    struct mailbox *mailbox = replayer->mailbox;
    size_t count = MIN(le64toh(mailbox->frame_count), MAILBOX_FRAMES);
    mailbox->frame_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!pass_on_frame(replayer, &mailbox->frames[i], walk))
            return false;
    return true;
}

static enum walk_end end_of(uint64_t stored, int message)
{
    if (le64toh(stored) == END_UNFINISHED)
        return message == REPLAYER_STUCK ? WALK_HANG : WALK_CRASH;
    if (le64toh(stored) == END_LOOP)
        return WALK_HANG;
    return le64toh(stored) == END_OUTERMOST ? WALK_OUTERMOST : WALK_ERROR;
}

static void read_trace(struct replayer *replayer, int message, struct replay_result *result)
{
    const struct mailbox *mailbox = replayer->mailbox;
    size_t count = MIN(le64toh(mailbox->trace_count), MAILBOX_TRACED);
    GArray *trace = g_array_set_size(replayer->trace, count);
    for (size_t i = 0; i < count; i++)
        g_array_index(trace, uint64_t, i) =
            replayed_memory_swap(replayer->memory, le64toh(mailbox->trace[i]));
    result->trace = trace;
    result->trace_end = end_of(mailbox->trace_end, message);
    result->has_trace =
        result->trace_end >= WALK_HANG ||
        count != MIN(replayer->pcs->len, le64toh(mailbox->trace_room)) ||
        (count && memcmp(trace->data, replayer->pcs->data, count * sizeof(uint64_t)) != 0);
}

/* These libraries can search a header of any form, so its lack is their only limit. */
static unsigned traits_of(const struct replayer *replayer, const struct snapshot *snapshot)
{
    const struct mailbox *mailbox = replayer->mailbox;
    bool lacking = false;
    FOR_EACH (const struct module, module, snapshot->modules)
        lacking |= !module->file->eh_frame_hdr && !module->file->vdso;
    if (mailbox->registers_tables && replayed_memory_has_registered_tables(replayer->memory))
        lacking = false;
    return le64toh(mailbox->traits) & ~(lacking ? 0 : SW_NEEDS_EH_FRAME_HDR);
}

bool replayer_walk(struct replayer *replayer, const struct replay_request *request,
                   struct replay_result *result, GError **error)
{
    const struct mailbox *mailbox = replayer->mailbox;
    if (!prepare(replayer, request, error))
        return false;
    int message = exchange(replayer, MESSAGE_WALK, request->timeout);
    bool wanted = pass_on_frames(replayer, request->walk);
    while (message == MESSAGE_FULL) {
        message = exchange(replayer, wanted ? MESSAGE_MORE : MESSAGE_STOP, request->timeout);
        wanted = wanted && pass_on_frames(replayer, request->walk);
    }
    if (message == MESSAGE_REFUSED)
        return refused(replayer, error);

    *result = (struct replay_result){.end = end_of(mailbox->end, message),
                                     .traits = traits_of(replayer, request->snapshot)};
    if (wanted && mailbox->trace_room)
        read_trace(replayer, message, result);
    if (result->end >= WALK_HANG || result->trace_end >= WALK_HANG)
        replayer->flags = WALK_COLD;
    if (message != MESSAGE_DONE)
        stop(replayer);
    return true;
}
