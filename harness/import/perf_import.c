/* Follows the processes of a perf.data file, and makes a snapshot of each sample. */
#include "harness/import/perf_entry.h"
#include "harness/import/sink.h"
#include "harness/recording/note.h"

#define MAX_COMM_LENGTH 16
#define MAX_TRIED_BINARIES 64

/* The first pass finds what the recording's heading needs, and how far the file can be read. */
struct survey {
    struct perf_file *file;
    struct sink *sink;
    uint64_t records, samples;
    GPtrArray *binaries; /* the first that user code was mapped from */
};

struct perf_reader {
    const struct perf_file *file;
    struct sink *sink;
    GHashTable *processes; /* their mappings, by pid */
    GHashTable *comms;     /* by tid */
    uint64_t mappings;     /* in all of the processes */
    uint64_t lost, foreign;
};

static bool maps_user_code(const struct perf_entry *entry)
{
    return entry->type == PERF_RECORD_MMAP && perf_entry_is_user(entry) &&
           entry->mapping.executable;
}

static struct binary *binary_of(const struct perf_file *file, struct binaries *binaries,
                                const struct perf_entry *entry)
{
    g_autofree char *own = cursor_hex(entry->mapping.build_id);
    const char *listed = g_hash_table_lookup(file->build_ids, entry->mapping.path);
    return binaries_name(binaries, entry->mapping.path, own[0] || !listed ? own : listed);
}

static bool survey_record(void *argument, const struct perf_record *record, GError **error)
{
    struct survey *survey = argument;
    struct perf_entry entry;
    if (!perf_file_learn(survey->file, record, error) ||
        !perf_entry_parse(survey->file, record, &entry, error))
        return false;
    if (maps_user_code(&entry) && !survey->file->machine &&
        survey->binaries->len < MAX_TRIED_BINARIES)
        g_ptr_array_add(survey->binaries, binary_of(survey->file, survey->sink->binaries, &entry));
    survey->records++;
    survey->samples += entry.type == PERF_RECORD_SAMPLE;
    return true;
}

/* The machine's name follows the records, so a file that is cut short has lost it. */
static const struct arch *architecture_of(const struct survey *survey)
{
    if (survey->file->machine)
        return arch_by_name(survey->file->machine);
    if (survey->sink->options->arch)
        return survey->sink->options->arch;
    FOR_EACH (struct binary, binary, survey->binaries)
        if (binary && binaries_find(survey->sink->binaries, binary))
            return binary->file->arch;
    return NULL;
}

static void set_mappings(struct perf_reader *perf_reader, uint32_t pid, GArray *mappings)
{
    const GArray *old = g_hash_table_lookup(perf_reader->processes, GUINT_TO_POINTER(pid));
    perf_reader->mappings += (uint64_t)mappings->len - (old ? old->len : 0);
    g_hash_table_insert(perf_reader->processes, GUINT_TO_POINTER(pid), mappings);
}

static GArray *mappings_of(struct perf_reader *perf_reader, uint32_t pid)
{
    if (!g_hash_table_contains(perf_reader->processes, GUINT_TO_POINTER(pid)))
        set_mappings(perf_reader, pid, mappings_new());
    return g_hash_table_lookup(perf_reader->processes, GUINT_TO_POINTER(pid));
}

static void follow_fork(struct perf_reader *perf_reader, const struct perf_entry *entry)
{
    const char *comm = g_hash_table_lookup(perf_reader->comms, GUINT_TO_POINTER(entry->parent.tid));
    g_hash_table_insert(perf_reader->comms, GUINT_TO_POINTER(entry->tid), g_strdup(comm));
    /* perf marks the forks that it makes up, and lists those processes' mappings itself. */
    if (entry->pid != entry->parent.pid && !(entry->misc & PERF_RECORD_MISC_FORK_EXEC))
        set_mappings(perf_reader, entry->pid,
                     g_array_copy(mappings_of(perf_reader, entry->parent.pid)));
}

static void follow_comm(struct perf_reader *perf_reader, const struct perf_entry *entry)
{
    g_hash_table_insert(perf_reader->comms, GUINT_TO_POINTER(entry->tid),
                        g_strndup(entry->comm, MAX_COMM_LENGTH));
    if (entry->misc & PERF_RECORD_MISC_COMM_EXEC)
        set_mappings(perf_reader, entry->pid, mappings_new());
}

static void follow_mapping(struct perf_reader *perf_reader, const struct perf_entry *entry)
{
    struct mapped_code code = {
        .start = entry->mapping.start,
        .end = entry->mapping.start + entry->mapping.size,
        .offset = entry->mapping.offset,
        .binary = binary_of(perf_reader->file, perf_reader->sink->binaries, entry),
    };
    /* Some kernels give the vDSO's address as its offset. */
    if (g_str_equal(entry->mapping.path, VDSO_PATH))
        code.offset = 0;
    GArray *mappings = mappings_of(perf_reader, entry->pid);
    perf_reader->mappings -= mappings->len;
    mappings_insert(mappings, code);
    perf_reader->mappings += mappings->len;
}

static char *comm_of(const struct perf_reader *perf_reader, uint32_t tid)
{
    const char *known = g_hash_table_lookup(perf_reader->comms, GUINT_TO_POINTER(tid));
    return known ? g_strdup(known) : tid ? g_strdup_printf(":%d", (int)tid) : g_strdup("swapper");
}

static struct note *describe_sample(const struct perf_entry *entry, const char *comm)
{
    const struct perf_event *event = entry->sample.event;
    struct note *note = note_new();
    note->comm = comm;
    note->pid = (int)entry->pid;
    note->tid = (int)entry->tid;
    note->event = event->name;
    note->period = entry->sample.period;
    note->has_time = event->sample_type & PERF_SAMPLE_TIME;
    note->time = entry->time;
    note->has_cpu = event->sample_type & PERF_SAMPLE_CPU;
    note->cpu = entry->sample.cpu;
    return note;
}

/* Splits the recorded chain between the note's lists, and returns its first user address, or 0. */
static uint64_t describe_chain(struct note *note, const struct perf_entry *entry)
{
    bool in_user = perf_entry_is_user(entry);
    for (struct cursor chain = entry->sample.chain; cursor_more(&chain);) {
        uint64_t address = cursor_integer(&chain, 8);
        if (address >= (uint64_t)PERF_CONTEXT_MAX)
            in_user = address == (uint64_t)PERF_CONTEXT_USER;
        else
            g_array_append_val(in_user ? note->chain : note->kernel, address);
    }
    if (!perf_entry_is_user(entry) && !note->kernel->len && entry->sample.ip)
        g_array_append_val(note->kernel, entry->sample.ip);
    return note->chain->len ? g_array_index(note->chain, uint64_t, 0) : 0;
}

static void read_registers(const struct arch *arch, const struct perf_entry *entry,
                           struct frame *frame)
{
    struct cursor values = entry->sample.registers;
    FOR_EACH_REGISTER (number, entry->sample.event->user_registers) {
        uint64_t value = cursor_integer(&values, 8);
        for (int i = 0; i < arch->register_count; i++) {
            if (arch->registers[i].perf == (int)number) {
                frame->registers[i] = arch_wrap(arch, value);
                frame->valid |= REGISTER_BIT(i);
            }
        }
    }
}

static bool add_sample(struct perf_reader *perf_reader, const struct perf_entry *entry,
                       GError **error)
{
    const struct arch *arch = perf_reader->sink->arch;
    g_autoptr(GArray) areas = areas_new();
    g_autofree char *comm = comm_of(perf_reader, entry->tid);
    g_autoptr(note) note = describe_sample(entry, comm);
    struct imported_snapshot snapshot = {
        .areas = areas, .mappings = mappings_of(perf_reader, entry->pid), .note = note};
    struct frame *frame = &snapshot.frame;
    uint64_t abi = arch->word_size == 8 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32;
    if (entry->sample.register_abi == abi)
        read_registers(arch, entry, frame);
    else if (entry->sample.register_abi)
        perf_reader->foreign++;

    uint64_t pc = describe_chain(note, entry), sp = frame->registers[arch->sp];
    pc = perf_entry_is_user(entry) && entry->sample.ip ? entry->sample.ip : pc;
    if (pc && !frame_has(frame, arch->pc)) {
        frame->registers[arch->pc] = pc;
        frame->valid |= REGISTER_BIT(arch->pc);
    }
    struct cursor stack = entry->sample.stack;
    if (frame_has(frame, arch->sp) && stack.size && sp + stack.size > sp)
        memcpy(areas_add(areas, AREA_STACK, sp, stack.size), stack.bytes, stack.size);
    infer_signature_mask(arch, snapshot.mappings, frame);
    return sink_add(perf_reader->sink, &snapshot, error);
}

static bool within_limits(const struct perf_reader *perf_reader, GError **error)
{
    unsigned threads =
        MAX(g_hash_table_size(perf_reader->comms), g_hash_table_size(perf_reader->processes));
    return within_limit(threads, MAX_SAMPLED_THREADS, "threads", error) &&
           within_limit(perf_reader->mappings, MAX_TOTAL_MAPPINGS, "mappings of code", error) &&
           within_limit(g_hash_table_size(perf_reader->sink->binaries->known), MAX_NAMED_BINARIES,
                        "binaries", error);
}

static bool follow(void *argument, const struct perf_entry *entry, GError **error)
{
    struct perf_reader *perf_reader = argument;
    if (!within_limits(perf_reader, error))
        return false;
    if (entry->type == PERF_RECORD_SAMPLE)
        return add_sample(perf_reader, entry, error);
    if (entry->type == PERF_RECORD_FORK)
        follow_fork(perf_reader, entry);
    else if (entry->type == PERF_RECORD_COMM)
        follow_comm(perf_reader, entry);
    else if (entry->type == PERF_RECORD_LOST)
        perf_reader->lost += entry->lost;
    else if (maps_user_code(entry))
        follow_mapping(perf_reader, entry);
    return true;
}

static bool add_samples(const struct survey *survey, GError **error)
{
    g_autoptr(GHashTable) comms = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) processes =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    struct perf_reader perf_reader = {survey->file, survey->sink, processes, comms, 0, 0, 0};
    if (!perf_each_entry(survey->file, survey->records, follow, &perf_reader, error))
        return false;
    if (perf_reader.lost)
        sink_warn(survey->sink, "perf lost %" PRIu64 " records, and perhaps mappings among them",
                  perf_reader.lost);
    if (perf_reader.foreign)
        sink_warn(survey->sink, "%" PRIu64 " samples are of programs with another word size",
                  perf_reader.foreign);
    return true;
}

static bool refuse(const struct survey *survey, const GError *damage, GError **error)
{
    static const char advice[] = "it names no architecture, and none of its binaries was found; "
                                 "give --arch or --sysroot";
    const char *machine = survey->file->machine;
    if (machine && !arch_by_name(machine))
        return fail(error, STATUS_BAD_INPUT, "recorded on %s, which stepwind doesn't unwind",
                    machine);
    if (!survey->samples)
        return fail(error, STATUS_BAD_INPUT, "%s", damage ? damage->message : "it has no samples");
    return fail(error, STATUS_BAD_INPUT, "%s%s%s", damage ? damage->message : "",
                damage ? "; " : "", advice);
}

bool import_perf(struct cursor content, struct sink *sink, GError **error)
{
    g_autoptr(perf_file) file = perf_file_open(content, error);
    if (!file)
        return false;
    g_autoptr(GPtrArray) binaries = g_ptr_array_new();
    g_autoptr(GError) early_damage = NULL;
    struct survey survey = {file, sink, .binaries = binaries};
    perf_each_record(file, survey_record, &survey, &early_damage);
    const GError *damage = early_damage ? early_damage : file->late_damage;
    const struct arch *arch = architecture_of(&survey);
    if (!arch || !survey.samples)
        return refuse(&survey, damage, error);

    g_auto(head) head = {.profile = PERF_DATA_PROFILE};
    versions_set(&head.tools, "linux", file->release);
    versions_set(&head.tools, "perf", file->version && file->version[0] ? file->version : NULL);
    return sink_start(sink, arch, &head, damage, error) && add_samples(&survey, error);
}
