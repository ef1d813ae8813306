/* The worker: a process of its own for one unwinder and one architecture. */
#include "harness/recording/replay.h"
#include "harness/worker/back_end.h"
#include "harness/worker/last_walk.h"
#include "harness/worker/protocol.h"
#include "harness/worker/replayer.h"
#include "harness/worker/timed_walks.h"
#include "unwind/walk.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* A step that reads more than this is going in circles. Reading every table twice is allowed. */
#define READS_PER_FRAME 4096
#define SPARE_FRAMES 64

struct worker {
    struct snapshot_walk walk; /* first, so that the unwinder's pointer leads here */
    const struct arch *arch;
    const struct sw_unwinder *unwinder;
    struct replayer *replayer;         /* in place of `unwinder`, for an in-process column */
    const struct sw_variant *variants; /* or NULL */
    struct timed_walks *timed;
    struct worker_memory *memory;
    GPtrArray *files;
    struct walker *walker;
    uint64_t reported;
    size_t frame_words;
    uint8_t positions[MAX_REGISTERS];

    struct last_walk *last; /* or NULL, if the batch has no sharing */
    bool may_join, joined;
    struct sw_walk unwatched; /* has the functions that really read */

    struct walk_record *record;
    uint64_t frame_limit, last_pc, last_sp;
    unsigned repeats;
    int64_t module_reads, other_reads;
    sigjmp_buf hung;
};

static void reply(enum reply answer)
{
    uint8_t byte = answer;
    if (!send_all(WORKER_SOCKET, &byte, 1))
        _Exit(0);
}

G_NORETURN static void give_up(struct worker *worker, const GError *error)
{
    g_strlcpy(worker->memory->text, error->message, sizeof(worker->memory->text));
    reply(REPLY_FAILED);
    _Exit(1);
}

static void *receive(size_t size)
{
    void *bytes = g_malloc(size + 1);
    if (!receive_all(WORKER_SOCKET, bytes, size))
        exit(0);
    return bytes;
}

static void on_exhausted(struct snapshot_walk *walk)
{
    siglongjmp(((struct worker *)walk)->hung, 1);
}

static bool on_frame(const struct sw_walk *walk, const uint64_t *registers, uint64_t valid)
{
    struct worker *worker = (struct worker *)walk;
    const struct arch *arch = worker->arch;
    struct walk_record *record = worker->record;
    if (record->end == WALK_ENDLESS || worker->joined || !(valid >> arch->pc & 1))
        return false;
    uint64_t *words = record->words + record->frame_count * worker->frame_words;
    words[FRAME_VALID] = valid & worker->reported;
    words[FRAME_REACH] = worker->walk.highest_read;
    FOR_EACH_REGISTER (index, valid & worker->reported)
        words[worker->positions[index]] = registers[index];

    uint64_t pc = registers[arch->pc], sp = valid >> arch->sp & 1 ? registers[arch->sp] : 0;
    worker->repeats =
        sp && sp == worker->last_sp && pc == worker->last_pc ? worker->repeats + 1 : 0;
    worker->last_pc = pc;
    worker->last_sp = sp;
    worker->walk.module_reads = worker->module_reads;
    worker->walk.other_reads = worker->other_reads;
    if (++record->frame_count == worker->frame_limit || worker->repeats == 2)
        record->end = WALK_ENDLESS;
    else if (worker->may_join)
        worker->joined =
            last_walk_join(worker->last, record, worker->repeats ? 0 : worker->frame_limit);
    return record->end != WALK_ENDLESS && !worker->joined;
}

static bool on_read(const struct sw_walk *walk, uint64_t address, void *buffer, size_t size)
{
    const struct worker *worker = (const struct worker *)walk;
    last_walk_note_read(worker->last, worker->record->frame_count, address, size);
    return worker->unwatched.read(walk, address, buffer, size);
}

static bool on_read_word(const struct sw_walk *walk, uint64_t address, uint64_t *value)
{
    const struct worker *worker = (const struct worker *)walk;
    last_walk_note_read(worker->last, worker->record->frame_count, address,
                        worker->arch->word_size);
    return worker->unwatched.read_word(walk, address, value);
}

static void watch_reads(struct worker *worker, const struct snapshot *snapshot)
{
    last_walk_begin(worker->last, snapshot);
    worker->unwatched = worker->walk.public;
    worker->walk.public.read = on_read;
    worker->walk.public.read_word = on_read_word;
}

/* An unwinder that wraps another may pass on a copy of the walk, with this function still in it. */
static const struct worker *marking_worker;

static void on_mark(G_GNUC_UNUSED const struct sw_walk *walk, unsigned kinds, bool is_one)
{
    struct walk_record *record = marking_worker->record;
    if (record->frame_count)
        record->words[(record->frame_count - 1) * marking_worker->frame_words + FRAME_VALID] |=
            frame_mark(kinds, is_one);
}

static void set_budgets(struct worker *worker, const struct snapshot *snapshot)
{
    uint64_t words = 0;
    FOR_EACH (const struct area, area, snapshot->areas) {
        struct area part = snapshot_visible(snapshot, area);
        words += (part.end - part.start) / 4;
    }
    worker->frame_limit = MIN(SPARE_FRAMES + words * 4 / worker->arch->word_size, MAX_WALK_FRAMES);
    worker->walk.other_reads = worker->other_reads = (int64_t)(READS_PER_FRAME + 2 * words);
    worker->walk.module_reads = worker->module_reads;
}

static void start_walker(struct worker *worker, const struct snapshot *snapshot)
{
    worker->module_reads = READS_PER_FRAME;
    FOR_EACH (const struct module, module, snapshot->modules)
        worker->module_reads += 2 * (int64_t)g_bytes_get_size(module->file->image);
    worker->walker = walker_new(worker->unwinder, worker->arch, snapshot->modules);
}

static enum walk_end walk_stack(struct worker *worker, const struct snapshot *snapshot)
{
    if (!worker->walker->state)
        return WALK_ERROR;
    if (sigsetjmp(worker->hung, false)) {
        /* The unwinder was left in mid-step, perhaps with a lock held and signals blocked. */
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        worker->walker = NULL;
        worker->memory->leaking = true;
        return WALK_HANG;
    }
    snapshot_walk_start(&worker->walk, snapshot);
    set_budgets(worker, snapshot);
    if (worker->may_join)
        watch_reads(worker, snapshot);
    enum sw_end end = worker->unwinder->walk(worker->walker->state, &worker->walk.public);
    return end == SW_END_OUTERMOST ? WALK_OUTERMOST : WALK_ERROR;
}

static void begin_record(struct worker *worker, const struct replay *replay)
{
    struct worker_memory *memory = worker->memory;
    worker->record = (void *)(memory->records + memory->used);
    *worker->record = (struct walk_record){.index = replay->done - 1, .end = WALK_CRASH};
    worker->last_sp = worker->repeats = 0;
    worker->joined = false;
    memory->progress++;
    memory->walking = true;
}

static void end_record(struct worker *worker, enum walk_end end)
{
    struct walk_record *record = worker->record;
    record->end = record->end == WALK_ENDLESS ? WALK_ENDLESS : end;
    if (worker->last)
        last_walk_replace(worker->last, record,
                          end < WALK_HANG && record->frame_count < worker->frame_limit);
    worker->memory->walking = false;
    worker->memory->used +=
        sizeof(*record) + record->frame_count * worker->frame_words * sizeof(uint64_t);
}

static void walk_snapshot(struct worker *worker, const struct replay *replay, bool cold)
{
    begin_record(worker, replay);
    if (cold || replay->modules_changed)
        g_clear_pointer(&worker->walker, walker_free);
    if (worker->last && (replay->areas_changed || !worker->walker))
        last_walk_forget(worker->last);
    if (!worker->walker)
        start_walker(worker, &replay->snapshot);
    end_record(worker, walk_stack(worker, &replay->snapshot));
}

static void replay_snapshot(struct worker *worker, const struct replay *replay,
                            const struct replay_request *request)
{
    struct replay_result result;
    GError *error = NULL;
    begin_record(worker, replay);
    snapshot_walk_start(&worker->walk, &replay->snapshot);
    set_budgets(worker, &replay->snapshot);
    if (!replayer_walk(worker->replayer, request, &result, &error))
        give_up(worker, error);
    worker->record->traits = result.traits;
    worker->record->follows = result.has_trace;
    end_record(worker, result.end);
    if (!result.has_trace)
        return;

    uint64_t registers[MAX_REGISTERS];
    begin_record(worker, replay);
    FOR_EACH (const uint64_t, pc, result.trace) {
        registers[worker->arch->pc] = *pc;
        on_frame(&worker->walk.public, registers, REGISTER_BIT(worker->arch->pc));
    }
    end_record(worker, result.trace_end);
}

static bool hand_over(struct worker *worker)
{
    reply(REPLY_FULL);
    g_autofree struct request *next = receive(sizeof(*next));
    worker->memory->used = 0;
    worker->memory->started++;
    return next->type == REQUEST_MORE;
}

static struct batch *receive_batch(const struct worker *worker, const struct request *request)
{
    g_autofree uint32_t *numbers = receive(request->files * sizeof(uint32_t));
    struct batch *batch = g_new0(struct batch, 1);
    batch->count = request->count;
    batch->snapshots = g_bytes_new_take(receive(request->size), request->size);
    batch->files = g_ptr_array_new();
    for (uint32_t i = 0; i < request->files; i++)
        g_ptr_array_add(batch->files, worker->files->pdata[numbers[i]]);
    return batch;
}

static void serve_batch(struct worker *worker, const struct request *request)
{
    g_autoptr(batch) batch = receive_batch(worker, request);
    g_autofree uint32_t *chosen = receive(request->chosen * sizeof(uint32_t));

    /* The judge decodes the batch too, and it is the one to report damage. */
    g_auto(replay) replay;
    replay_init(&replay, worker->arch, batch);
    replay.snapshot.stack_size = request->stack_size;
    worker->last = request->sharing ? last_walk_new(worker->arch) : NULL;
    worker->may_join = request->sharing == SHARING_JOINED;
    replay.on_write = worker->may_join ? last_walk_note_write : NULL;
    replay.observer = worker->last;
    worker->memory->used = 0;
    worker->memory->started++;
    struct replay_request replaying = {&replay.snapshot,    &worker->walk.public,
                                       request->timeout,    .cold = request->chosen,
                                       .new_modules = true, .same_keys = request->same_keys};
    for (uint32_t next = 0;
         (!request->chosen || next < request->chosen) && replay_next(&replay, 0);) {
        uint32_t index = replay.done - 1;
        replaying.new_modules |= replay.modules_changed;
        if (request->chosen && index != chosen[next])
            continue;
        next++;
        if (index < request->start)
            continue;
        if (worker->replayer)
            replay_snapshot(worker, &replay, &replaying);
        else
            walk_snapshot(worker, &replay, request->chosen);
        replaying.new_modules = false;
        if (worker->memory->used >= WORKER_FULL_AT && !hand_over(worker))
            break;
    }
    reply(REPLY_DONE);
    g_clear_pointer(&worker->walker, walker_free);
    g_clear_pointer(&worker->last, last_walk_free);
}

static void add_file(struct worker *worker, const struct request *request)
{
    GError *error = NULL;
    g_autoptr(GBytes) content = g_bytes_new_take(receive(request->size), request->size);
    struct elf_file *file = file_decode(content, &error);
    if (!file)
        give_up(worker, error);
    g_ptr_array_add(worker->files, file);
}

static void hold_batch(struct worker *worker, const struct request *request)
{
    static struct sw_unwinder varied;
    g_autoptr(batch) batch = receive_batch(worker, request);
    g_autoptr(GString) names = g_string_new(NULL);
    varied = *worker->unwinder;
    for (uint32_t i = 0; worker->variants && worker->variants[i].name; i++) {
        g_string_append_printf(names, "%s%s", i ? "\n" : "", worker->variants[i].name);
        if (i + 1 == request->variant)
            varied.create = worker->variants[i].create;
    }
    g_strlcpy(worker->memory->text, names->str, sizeof(worker->memory->text));
    worker->timed = timed_walks_new(request->variant ? &varied : worker->unwinder, worker->memory);

    g_auto(replay) replay;
    replay_init(&replay, worker->arch, batch);
    replay.snapshot.stack_size = request->stack_size;
    while (replay_next(&replay, NULL))
        timed_walks_add(worker->timed, &replay);
}

static void serve(struct worker *worker, const struct request *request)
{
    switch (request->type) {
    case REQUEST_FILE:
        return add_file(worker, request);
    case REQUEST_WALK:
        return serve_batch(worker, request);
    case REQUEST_HOLD:
        hold_batch(worker, request);
        break;
    case REQUEST_WARM_UP:
        timed_walks_prepare(worker->timed);
        break;
    case REQUEST_TIME_WARM:
        timed_walks_run_warm(worker->timed, request->size);
        break;
    default:
        timed_walks_run_cold(worker->timed, request->size);
    }
    reply(REPLY_DONE);
}

static const void *optional_symbol(const char *path, const char *name)
{
    void *object = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    return object ? dlsym(object, name) : NULL;
}

/* These return the library's version. */
static const char *load_replayer(struct worker *worker, const char *program, const char *emulator)
{
    GError *error = NULL;
    worker->replayer = replayer_new(worker->arch, emulator, program, &error);
    if (!worker->replayer)
        give_up(worker, error);
    return replayer_version(worker->replayer);
}

static const char *load_unwinder(struct worker *worker, const char *back_end, bool assisted)
{
    GError *error = NULL;
    worker->unwinder = back_end_load(back_end, assisted, &error);
    if (!worker->unwinder)
        give_up(worker, error);
    worker->variants = assisted ? NULL : optional_symbol(back_end, "stepwind_variants");
    const struct sw_description *description = optional_symbol(back_end, "stepwind_description");
    if ((worker->memory->described = description))
        worker->memory->description = *description;
    return worker->unwinder->version();
}

int main(int argc, char **argv)
{
    static struct worker worker = {
        .walk = {.public = {.report = on_frame, .mark = on_mark}, .exhausted = on_exhausted}};
    worker.memory = mmap(NULL, WORKER_MEMORY_SIZE, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_NORESERVE, WORKER_MEMORY, 0);
    worker.arch = argc < 3 ? NULL : arch_by_name(argv[1]);
    if (worker.memory == MAP_FAILED || !worker.arch) {
        g_printerr("stepwind starts this program itself\n");
        return STATUS_BAD_INPUT;
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    const char *version = argc > 4 ? load_replayer(&worker, argv[2], argv[4])
                                   : load_unwinder(&worker, argv[2], argc > 3);
    marking_worker = &worker;
    worker.files = g_ptr_array_new();
    worker.reported = walked_registers(worker.arch);
    worker.frame_words = frame_words(worker.arch);
    frame_positions(worker.arch, worker.positions);
    g_strlcpy(worker.memory->text, version, sizeof(worker.memory->text));
    reply(REPLY_READY);
    for (;;) {
        g_autofree struct request *request = receive(sizeof(*request));
        serve(&worker, request);
    }
}
