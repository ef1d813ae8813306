#include "harness/capture/tracer.h"

#include "harness/capture/recorder.h"
#include "harness/capture/window.h"

#define MAX_ERRNO 4095

struct tracer {
    const struct guest *guest;
    const struct capture_settings *settings;
    struct capture_outcome *outcome;
    struct store *store;
    struct address_space space;
    struct coroutines coroutines;
    struct window window;
    GMutex lock;
    GPtrArray *threads;
    bool retired;
};

struct traced_thread {
    struct tracer *tracer;
    void *source;
    uint32_t id;
    GMutex lock; /* held during a step, since any thread may finish the recording */
    bool started, joined, recording;
    struct frame frame;
    uint64_t changed; /* the registers read since the last snapshot */
    uint64_t until_snapshot;
    struct shadow_stack shadow;
    struct recorder recorder;
    struct module_view view;
    uint64_t code_start, code_size; /* the segment that the last pc was in */
    GArray *entries;                /* uint64_t: where the window opens */
    uint64_t syscall, arguments[2];
    bool syscall_recorded;
};

struct tracer *tracer_new(const struct guest *guest, const struct capture_settings *settings,
                          struct store *store, struct capture_outcome *outcome)
{
    struct tracer *tracer = g_new0(struct tracer, 1);
    tracer->guest = guest;
    tracer->settings = settings;
    tracer->outcome = outcome;
    tracer->store = store;
    tracer->window.from = settings->from;
    tracer->threads = g_ptr_array_new();
    address_space_init(&tracer->space, guest, store);
    coroutines_init(&tracer->coroutines, guest);
    g_mutex_init(&tracer->lock);
    return tracer;
}

void tracer_free(struct tracer *tracer)
{
    while (tracer->threads->len)
        tracer_remove_thread(tracer->threads->pdata[0]);
    g_ptr_array_unref(tracer->threads);
    coroutines_clear(&tracer->coroutines);
    address_space_clear(&tracer->space);
    g_mutex_clear(&tracer->lock);
    g_free(tracer);
}

void tracer_fail(struct tracer *tracer, GError *error)
{
    if (g_atomic_int_compare_and_exchange(&tracer->outcome->status, 0, error_status(error)))
        g_strlcpy(tracer->outcome->message, error->message, sizeof(tracer->outcome->message));
    tracer->window.closed = true;
    g_error_free(error);
}

static void flush_thread(struct traced_thread *thread)
{
    struct tracer *tracer = thread->tracer;
    struct encoder *encoder = &thread->recorder.encoder;
    GError *error = NULL;
    if (!thread->started || tracer->outcome->status)
        return;
    shadow_stack_review(&thread->shadow);
    recorder_amend(&thread->recorder, tracer->settings->stride);
    __atomic_fetch_add(&tracer->outcome->snapshots, encoder->count, __ATOMIC_RELAXED);
    if (!tracer->store->add_batch(tracer->store, batch_pack(encoder, thread->id), &error))
        tracer_fail(tracer, error);
}

struct traced_thread *tracer_add_thread(struct tracer *tracer, void *source, bool joined)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tracer->lock);
    struct traced_thread *thread = g_new0(struct traced_thread, 1);
    thread->tracer = tracer;
    thread->source = source;
    thread->id = tracer->outcome->threads++;
    thread->joined = joined;
    thread->frame.kind = FRAME_INTERRUPTED;
    thread->entries = g_array_new(false, false, sizeof(uint64_t));
    module_view_init(&thread->view);
    g_mutex_init(&thread->lock);
    g_ptr_array_add(tracer->threads, thread);
    return thread;
}

static void stop_thread(struct traced_thread *thread)
{
    if (!thread->started)
        return;
    shadow_stack_end(&thread->shadow);
    flush_thread(thread);
    window_end_thread(&thread->tracer->window, thread->shadow.chain);
    recorder_clear(&thread->recorder);
    shadow_stack_clear(&thread->shadow);
    thread->started = thread->recording = false;
}

void tracer_rejoin_thread(struct traced_thread *thread)
{
    stop_thread(thread);
    thread->joined = true;
}

void tracer_remove_thread(struct traced_thread *thread)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&thread->tracer->lock);
    g_ptr_array_remove(thread->tracer->threads, thread);
    stop_thread(thread);
    module_view_clear(&thread->view);
    g_array_unref(thread->entries);
    g_mutex_clear(&thread->lock);
    g_free(thread);
}

bool tracer_suspend(struct tracer *tracer, const char *ending)
{
    g_mutex_lock(&tracer->lock);
    if (tracer->retired) {
        g_mutex_unlock(&tracer->lock);
        return false;
    }
    FOR_EACH (struct traced_thread, thread, tracer->threads) {
        g_mutex_lock(&thread->lock);
        if (thread->started)
            shadow_stack_end(&thread->shadow);
        flush_thread(thread);
    }
    tracer->outcome->replaced = g_str_equal(ending, ENDING_EXEC);
    if (tracer->outcome->limited)
        ending = ENDING_LIMIT;
    else if (!window_is_open(&tracer->window))
        ending = ENDING_RETURN;
    g_strlcpy(tracer->outcome->ending, ending, sizeof(tracer->outcome->ending));
    tracer->outcome->finished = true;
    return true;
}

static void release_threads(struct tracer *tracer)
{
    FOR_EACH (struct traced_thread, thread, tracer->threads)
        g_mutex_unlock(&thread->lock);
    g_mutex_unlock(&tracer->lock);
}

void tracer_resume(struct tracer *tracer)
{
    tracer->outcome->finished = tracer->outcome->replaced = false;
    release_threads(tracer);
}

void tracer_retire(struct tracer *tracer)
{
    tracer->window.closed = true;
    tracer->retired = true;
    release_threads(tracer);
}

bool tracer_is_closed(const struct tracer *tracer)
{
    return tracer->window.closed;
}

bool tracer_is_open(const struct tracer *tracer)
{
    return window_is_open(&tracer->window);
}

void tracer_store(struct traced_thread *thread, uint64_t address, uint64_t size)
{
    if (thread->recording && thread->started)
        recorder_note_store(&thread->recorder, address, size);
}

static void read_registers(struct traced_thread *thread, uint64_t wanted)
{
    const struct arch *arch = thread->tracer->guest->arch;
    wanted &= (REGISTER_BIT(arch->register_count) - 1) & ~REGISTER_BIT(arch->pc);
    if (wanted)
        thread->frame.valid |=
            thread->tracer->guest->read_registers(thread->source, wanted, thread->frame.registers);
    thread->changed |= wanted;
}

static void update_modules(struct traced_thread *thread)
{
    struct tracer *tracer = thread->tracer;
    module_view_update(&thread->view, &tracer->space);
    thread->code_size = 0;
    g_array_set_size(thread->entries, 0);
    for (unsigned i = 0; i < thread->view.modules->len; i++) {
        const struct module *module = &g_array_index(thread->view.modules, struct module, i);
        unsigned from = thread->entries->len;
        window_entries(module->file, module->file == tracer->space.program, tracer->settings->from,
                       thread->entries);
        for (; from < thread->entries->len; from++)
            g_array_index(thread->entries, uint64_t, from) += module->bias;
        tracer->outcome->function_found |= thread->entries->len > 0;
    }
}

static void meet_code(struct traced_thread *thread, uint64_t address)
{
    struct tracer *tracer = thread->tracer;
    GError *error = NULL;
    if (!module_at(thread->view.modules, address) &&
        !address_space_discover(&tracer->space, address, &error))
        tracer_fail(tracer, error);
    if (thread->view.generation != tracer->space.generation)
        update_modules(thread);
    const struct module *module = module_at(thread->view.modules, address);
    const struct segment *segment =
        module ? elf_file_segment(module->file, address - module->bias) : NULL;
    thread->code_start = segment ? segment->address + module->bias : 0;
    thread->code_size = segment ? segment->file_size : 0;
    if (!module && thread->recording)
        recorder_note_code(&thread->recorder, address);
}

/* A trampoline, or a return address that was planted, is in the chain before it has run. */
static void meet_callers(struct traced_thread *thread)
{
    const struct activation *top = chain_top(thread->shadow.chain);
    if (top)
        meet_code(thread, top->caller.registers[thread->tracer->guest->arch->pc]);
}

static void finish_syscall(struct traced_thread *thread, const struct frame *after)
{
    struct tracer *tracer = thread->tracer;
    const struct arch *arch = tracer->guest->arch;
    const struct syscall_abi *abi = &arch->syscall;
    uint64_t result = after->registers[abi->result];
    if (after->registers[arch->pc] != instruction_end(&thread->shadow.pending))
        return;
    if (after->registers[abi->error_register] & abi->error_mask)
        result = -result;
    else if (arch->word_size == 4 && (uint32_t)-result <= MAX_ERRNO)
        result = (int32_t)result;
    if (thread->syscall_recorded)
        encode_result(&thread->recorder.encoder, result);
    if (result && -result <= MAX_ERRNO)
        return;
    int number = (int)thread->syscall;
    if (number == abi->munmap || number == abi->mremap || number == abi->mmap)
        address_space_forget(&tracer->space, number == abi->mmap ? result : thread->arguments[0],
                             thread->arguments[1]);
}

static void start_thread(struct traced_thread *thread)
{
    struct tracer *tracer = thread->tracer;
    read_registers(thread, ALL_REGISTERS);
    thread->frame.valid |= REGISTER_BIT(tracer->guest->arch->pc);
    shadow_stack_init(&thread->shadow, tracer->guest, &tracer->coroutines, thread->view.modules,
                      &thread->frame, thread->joined);
    recorder_init(&thread->recorder, &thread->shadow, &thread->view, thread->id);
    thread->started = true;
    meet_callers(thread);
}

/* Outside the window too, since a frame that is made there may be judged later. */
static bool read_changes(struct traced_thread *thread, bool uninterrupted)
{
    const struct arch *arch = thread->tracer->guest->arch;
    const struct instruction *done = &thread->shadow.pending;
    uint64_t checked = REGISTER_BIT(arch->sp) | REGISTER_BIT(arch->link);
    /* Reading a register is a third of a step's cost, so within a block the sp is checked only
     * after an instruction whose effect the decoder doesn't name. */
    if (uninterrupted)
        checked = done->writes || done->transfer.store ? 0 : REGISTER_BIT(arch->sp);
    read_registers(thread, done->writes | checked);
    bool interrupted = !uninterrupted && shadow_stack_interrupted(&thread->shadow, &thread->frame);
    if (interrupted)
        read_registers(thread, ALL_REGISTERS);
    return interrupted;
}

static void apply_last_step(struct traced_thread *thread, bool uninterrupted)
{
    const struct guest *guest = thread->tracer->guest;
    struct shadow_stack *shadow = &thread->shadow;
    const struct chain *chain = shadow->chain;
    bool interrupted = read_changes(thread, uninterrupted);
    bool syscall = shadow->pending.class == INSTRUCTION_SYSCALL;
    if (syscall) {
        struct frame after = thread->frame;
        if (!interrupted || guest_signal_frame(guest, after.registers[guest->arch->sp], &after))
            finish_syscall(thread, &after);
    }
    uint64_t pc = thread->frame.registers[guest->arch->pc];
    if (pc - thread->code_start >= thread->code_size ||
        thread->view.generation != thread->tracer->space.generation)
        meet_code(thread, pc);
    recorder_apply_stores(&thread->recorder);
    thread->recorder.bytes_stale |= syscall || interrupted || shadow->pending.bulk_store;
    shadow_stack_advance(shadow, &thread->frame, interrupted);
    if (interrupted || shadow->chain != chain)
        meet_callers(thread);
    if (shadow->switch_length || shadow->amendments->len)
        recorder_amend(&thread->recorder, thread->tracer->settings->stride);
}

static void follow_window(struct traced_thread *thread, uint64_t pc)
{
    struct window *window = &thread->tracer->window;
    struct chain *chain = thread->shadow.chain;
    if (chain->depth < chain->window_depth)
        window_leave(window, chain, pc);
    bool at_entry = thread->joined;
    thread->joined = false;
    for (unsigned i = 0; i < thread->entries->len; i++)
        at_entry |= g_array_index(thread->entries, uint64_t, i) == pc;
    if (at_entry)
        window_enter(window, thread->tracer->guest->arch, chain);

    bool open = window_is_open(window);
    if (open && !thread->recording) {
        read_registers(thread, ALL_REGISTERS);
        recorder_resume(&thread->recorder, &thread->frame);
    }
    thread->recording = open;
}

static void record_step(struct traced_thread *thread, const struct instruction *next)
{
    struct tracer *tracer = thread->tracer;
    struct recorder *recorder = &thread->recorder;
    GError *error = NULL;
    if (tracer->settings->limit && tracer->outcome->instructions++ >= tracer->settings->limit) {
        tracer->outcome->limited = true;
        tracer->window.closed = true;
        return;
    }
    if (!recorder_follow(recorder, &thread->frame, &error))
        return tracer_fail(tracer, error);
    if (thread->until_snapshot--)
        return;
    thread->until_snapshot = tracer->settings->stride - 1;
    thread->syscall_recorded = next->class == INSTRUCTION_SYSCALL;
    if (thread->syscall_recorded)
        encode_syscall(&recorder->encoder);
    recorder_snapshot(recorder, &thread->frame, thread->changed);
    thread->changed = 0;
}

static void take_step(struct traced_thread *thread, const struct instruction *next,
                      bool uninterrupted)
{
    struct tracer *tracer = thread->tracer;
    const struct arch *arch = tracer->guest->arch;
    thread->frame.registers[arch->pc] = next->address;
    if (!thread->started)
        start_thread(thread);
    apply_last_step(thread, uninterrupted);
    if (recorder_is_full(&thread->recorder) &&
        (!thread->syscall_recorded || thread->recorder.encoder.count == MAX_BATCH_SNAPSHOTS))
        flush_thread(thread);
    thread->syscall_recorded = false;
    follow_window(thread, next->address);
    /* A chain that is too deep is refused before the window too, or it would grow without end. */
    if (thread->recording || thread->shadow.chain->depth > MAX_DEPTH)
        record_step(thread, next);
    if (next->class == INSTRUCTION_SYSCALL) {
        read_registers(thread, ALL_REGISTERS);
        thread->syscall = thread->frame.registers[arch->syscall.number];
        for (size_t i = 0; i < G_N_ELEMENTS(thread->arguments); i++)
            thread->arguments[i] = thread->frame.registers[arch->syscall.arguments[i]];
    }
    shadow_stack_expect(&thread->shadow, next, &thread->frame);
}

bool tracer_step(struct traced_thread *thread, const struct instruction *next, bool uninterrupted)
{
    struct tracer *tracer = thread->tracer;
    if (!tracer->window.closed) {
        g_mutex_lock(&thread->lock);
        take_step(thread, next, uninterrupted);
        g_mutex_unlock(&thread->lock);
    }
    return !tracer->outcome->status && (!tracer->outcome->limited || tracer->settings->runs_on);
}
