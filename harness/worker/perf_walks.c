/*
 * perf takes a whole file at a time. So a batch is written as a perf.data, perf prints every chain,
 * and only then are they handed on, each beside the walk that perf's library makes alone.
 *
 * If perf dies or hangs, the same file is run again on a terminal, which shows the sample at fault.
 * That sample has the crash for its result, and a new perf takes over at the next.
 */
#include "harness/worker/perf_walks.h"

#include "harness/recording/perf_writer.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/worker/perf_batch.h"

/* A file's limit keeps a perf that dies at every sample from having them all written each time. */
#define MAX_FILE_SIZE (64 << 20)
#define FIRST_SIZE_AFTER_DEATH (256 << 10)

static void perf_batch_clear(struct perf_batch *work)
{
    if (work->request.directory)
        remove_tree(work->request.directory);
    binary_root_clear(&work->root);
    g_array_unref(work->pcs);
    g_array_unref(work->chains);
    g_ptr_array_unref(work->modules);
    g_array_unref(work->words);
    g_free(work->frames.words);
    g_array_unref(work->beside.misplaced);
}

AUTO_CLEARED(perf_batch, perf_batch_clear)

/*
 * Sample 0 needs no unwinding. It shows that perf reads the file at all, and whether it prints
 * addresses, as 7.3 does, or offsets in the binary, as 6.1 does.
 */
static bool add_probe(struct perf_batch *work, struct perf_writer *writer,
                      const struct snapshot *snapshot, struct perf_sample_id id, GError **error)
{
    work->probe = snapshot_pc(snapshot);
    FOR_EACH (const struct module, module, snapshot->modules)
        FOR_EACH (const struct segment, segment, module->file->segments)
            if (segment->executable && segment->file_size && !module->file->vdso)
                work->probe = module->bias + segment->address;
    id.number = 0;
    return perf_writer_add_address(writer, snapshot, id, work->probe, error);
}

/* Each process has caches of its own in perf, so a new one is cold. */
static bool add_sample(struct perf_batch *work, struct perf_writer *writer,
                       const struct replay *replay, GError **error)
{
    GPtrArray *modules = work->modules;
    struct perf_sample_id id = perf_sample_id_of(replay);
    id.number = modules->len + 1;
    uint32_t shift = id.process < FIRST_UNUSED_PID ? FIRST_UNUSED_PID : 0;
    id.process += shift;
    id.thread += shift;
    if (work->chosen)
        id.process = id.thread = FIRST_UNUSED_PID + id.number;
    if (!modules->len && !add_probe(work, writer, &replay->snapshot, id, error))
        return false;
    g_ptr_array_add(modules, !modules->len || replay->modules_changed || work->asked
                                 ? g_array_copy(replay->snapshot.modules)
                                 : g_array_ref(modules->pdata[modules->len - 1]));
    return perf_writer_add(writer, &replay->snapshot, id, error);
}

/* Writes the snapshots that have no chain yet. Damage ends them, and the library's walk reports it.
 */
static bool write_file(struct perf_batch *work, GError **error)
{
    g_autofree char *path = g_build_filename(work->request.directory, PERF_DATA_FILE, NULL);
    /* Some file systems write a file to disk at once if it replaces another. */
    (void)remove(path);
    g_autoptr(output) output = output_open(path, error);
    if (!output)
        return false;
    g_autoptr(perf_writer) writer = perf_writer_new(
        output->stream, &work->root,
        (struct perf_settings){work->arch, arch_machine(work->arch), 1, work->beside.stack_size});
    const GArray *chosen = work->asked;
    g_auto(replay) replay;
    replay_init(&replay, work->arch, work->batch);
    g_ptr_array_set_size(work->modules, 0);
    for (unsigned next = work->chains->len; (!chosen || next < chosen->len) &&
                                            perf_writer_size(writer) < work->file_size &&
                                            replay_next(&replay, NULL);) {
        if (replay.done - 1 != (chosen ? g_array_index(chosen, uint32_t, next) : next))
            continue;
        next++;
        if (!add_sample(work, writer, &replay, error))
            return false;
    }
    perf_writer_finish(writer);
    return output_commit(output, error);
}

static uint64_t address_of_offset(const struct perf_batch *work, const GArray *modules,
                                  const struct printed_frame *frame)
{
    uint64_t address = frame->value;
    FOR_EACH (const struct module, module, modules) {
        const char *path =
            module->file->vdso ? VDSO_PATH : g_hash_table_lookup(work->root.paths, module->file);
        FOR_EACH (const struct segment, segment,
                  g_strcmp0(path, frame->binary) ? NULL : module->file->segments) {
            struct mapped_range range = segment_mapping(module, segment);
            if (frame->value - range.offset >= range.end - range.start)
                continue;
            address = range.start + (frame->value - range.offset);
            if (range.executable)
                return address;
        }
    }
    return address;
}

static void add_chain(struct perf_batch *work, const struct perf_output *output,
                      const struct printed_sample *sample, bool offsets)
{
    const GArray *modules = work->modules->pdata[sample->number - 1];
    struct chain chain = {work->pcs->len, sample->depth, .end = WALK_OUTERMOST};
    for (unsigned level = 0; level < sample->depth; level++) {
        const struct printed_frame *frame =
            &g_array_index(output->frames, struct printed_frame, sample->first + level);
        uint64_t pc = offsets ? address_of_offset(work, modules, frame) : frame->value;
        g_array_append_val(work->pcs, pc);
    }
    g_array_append_val(work->chains, chain);
}

/* A sample that perf passes over in silence has no frames. */
static void take_chains(struct perf_batch *work, const struct perf_output *output)
{
    unsigned base = work->chains->len, count = work->modules->len;
    const struct printed_sample *probe = &g_array_index(output->samples, struct printed_sample, 0);
    bool offsets =
        g_array_index(output->frames, struct printed_frame, probe->first).value != work->probe;
    FOR_EACH (const struct printed_sample, sample, output->samples) {
        if (sample->number <= work->chains->len - base || sample->number > count)
            continue;
        g_array_set_size(work->chains, base + sample->number - 1);
        add_chain(work, output, sample, offsets);
    }
    /* If perf dies after its last sample, that one has to answer for it. */
    unsigned done =
        output->end == WALK_OUTERMOST ? count : MIN(work->chains->len - base + 1, count);
    g_array_set_size(work->chains, base + done);
    g_array_index(work->chains, struct chain, base + done - 1).end = output->end;
}

static bool has_probe(const struct perf_output *output)
{
    const struct printed_sample *first = (const void *)output->samples->data;
    return output->samples->len && first->number == 0 && first->depth;
}

static bool run_on_file(struct perf_batch *work, GError **error)
{
    g_autoptr(perf_output) output = perf_script(&work->request, error);
    if (output && output->end != WALK_OUTERMOST && !work->request.on_terminal) {
        work->request.on_terminal = true;
        g_autoptr(perf_output) first = output;
        output = perf_script(&work->request, error);
        /* A crash that doesn't come again must not be lost. It counts at the last sample. */
        if (output && output->end == WALK_OUTERMOST && first->end == WALK_CRASH)
            output->end = WALK_CRASH;
    }
    if (!output)
        return false;
    if (!has_probe(output))
        return fail(error, STATUS_BROKEN_TOOLS, "%s printed no sample, and %s",
                    work->request.program.path, output->ending);
    take_chains(work, output);
    work->file_size = output->end == WALK_OUTERMOST ? MIN(2 * work->file_size, MAX_FILE_SIZE)
                                                    : FIRST_SIZE_AFTER_DEATH;
    return true;
}

bool perf_ask(struct perf_batch *work, const GArray *asked, unsigned max_stack, GError **error)
{
    work->asked = asked;
    work->request.max_stack = max_stack;
    g_array_set_size(work->chains, 0);
    while (work->chains->len < (asked ? asked->len : work->batch->count)) {
        if (!write_file(work, error))
            return false;
        if (!work->modules->len)
            break;
        if (!run_on_file(work, error))
            return false;
    }
    return true;
}

bool perf_misplaces(const struct snapshot *snapshot, uint64_t address, struct span *span)
{
    const struct module *module = module_at(snapshot->modules, address);
    const struct segment *first = module ? (const void *)module->file->segments->data : NULL;
    FOR_EACH (const struct segment, segment, module ? module->file->segments : NULL) {
        int64_t error =
            (int64_t)((segment->address - segment->offset) - (first->address - first->offset));
        struct mapped_range range = segment_mapping(module, segment);
        if (!error || address < range.start || address >= range.end)
            continue;
        *span = (struct span){module->bias + module->file->start + MIN(error, 0),
                              module->bias + module->file->end + MAX(error, 0)};
        return true;
    }
    return false;
}

static void note_misplaced(struct perf_batch *work, const struct snapshot *snapshot,
                           const struct walk *walk)
{
    GArray *spans = work->beside.misplaced;
    for (size_t level = 0; level < MIN(walk->depth, PERF_MAX_STACK); level++) {
        struct span span;
        bool fresh = perf_misplaces(snapshot, place_in(work->arch, walk, level), &span);
        FOR_EACH (const struct span, known, fresh ? spans : NULL)
            fresh &= known->start != span.start || known->end != span.end;
        if (fresh)
            g_array_append_val(spans, span);
    }
}

static uint64_t printed_pc(const struct perf_batch *work, const struct chain *chain, size_t level)
{
    return g_array_index(work->pcs, uint64_t, chain->first + level);
}

struct walk walk_of_chain(struct perf_batch *work, const struct chain *chain)
{
    const struct chain *last = &work->last;
    struct walk walk = {chain->end, chain->depth, .frame_words = work->frames.frame_words,
                        .perf = &work->beside};
    while (walk.shared + 1 < MIN(chain->depth, work->frames.depth) &&
           printed_pc(work, chain, chain->depth - 1 - walk.shared) ==
               printed_pc(work, last, last->depth - 1 - walk.shared))
        walk.shared++;
    g_array_set_size(work->words, 0);
    for (unsigned level = 0; level < chain->depth - walk.shared; level++) {
        uint64_t pc = printed_pc(work, chain, level);
        /* perf prints a caller's address less one. No instruction is there, so that shows. */
        bool caller = level && (pc + 1) % work->arch->instruction_alignment == 0;
        uint64_t mark = level ? frame_mark(SW_FRAME_TRAMPOLINE | SW_FRAME_INTERRUPTED, !caller) : 0;
        const uint64_t frame[] = {
            [FRAME_VALID] = REGISTER_BIT(work->arch->pc) | mark, [FRAME_REGISTERS] = pc + caller};
        g_array_append_vals(work->words, frame, G_N_ELEMENTS(frame));
    }
    walk.words =
        frame_stack_replace(&work->frames, walk.shared, (const uint64_t *)work->words->data,
                            chain->depth - walk.shared);
    walk.positions[work->arch->pc] = FRAME_REGISTERS;
    work->last = *chain;
    return walk;
}

static bool deliver(void *argument, const struct replay *replay, const struct walk *alone)
{
    struct perf_batch *work = argument;
    if (work->delivered == work->chains->len)
        return false;
    struct walk walk = walk_of_chain(work, chain_at(work->chains, work->delivered++));
    work->beside.alone = *alone;
    bool more = work->visit(work->data, replay, &walk);
    if (uses_libdw(work) && !work->chosen && !work->reused) {
        note_misplaced(work, &replay->snapshot, &walk);
        note_misplaced(work, &replay->snapshot, alone);
    }
    return more;
}

/* A sample of the user's own has been cut once already, and perf saw all that is left of it. */
static uint64_t view_of(const struct arch *arch, const struct batch *batch, uint64_t asked)
{
    g_auto(replay) replay;
    replay_init(&replay, arch, batch);
    bool imported = replay_next(&replay, NULL) && replay.note;
    return perf_stack_size(asked || imported ? asked : PERF_DEFAULT_STACK_SIZE);
}

bool perf_walk_batch(const struct column *column, const struct arch *arch,
                     const struct batch *batch, const struct walk_options *options,
                     walk_visitor *visit, void *data, GError **error)
{
    const char *reason = column_skip_reason(options->tools, column, arch);
    if (reason)
        return fail(error, STATUS_BAD_INPUT, "%s: %s", column->name, reason);
    g_autofree char *directory = scratch_directory(error);
    if (!directory)
        return false;
    g_autofree char *root = g_build_filename(directory, PERF_ROOT, NULL);
    struct perf_program program = perf_program_of(options->tools, arch);
    const char *library_path =
        column->description.traits & SW_USES_LIBDW ? options->library_path : NULL;
    struct walk_options same_view = *options;
    same_view.stack_size = view_of(arch, batch, options->stack_size);
    g_auto(perf_batch) work = {
        arch,
        batch,
        options->chosen,
        NULL,
        {program, column->back_end, directory, library_path, .timeout = options->timeout},
        binary_root_at(root, "guest"),
        {.library = builtin_column(column->back_end),
         same_view.stack_size,
         program,
         g_array_new(false, false, sizeof(struct span))},
        g_array_new(false, false, sizeof(uint64_t)),
        g_array_new(false, true, sizeof(struct chain)),
        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        MAX_FILE_SIZE,
        .visit = visit,
        .data = data,
        .frames.frame_words = FRAME_REGISTERS + 1,
        .words = g_array_new(false, false, sizeof(uint64_t)),
    };
    g_mkdir_with_parents(root, 0700);
    g_autoptr(repeats) repeats = options->reuse == REUSE_CHAINS && !options->chosen
                                     ? repeats_find(work.beside.library, arch, batch, &same_view)
                                     : NULL;
    work.reused = repeats && perf_reuse_chains(&work, repeats);
    if (!work.reused && !perf_ask(&work, options->chosen, 0, error))
        return false;
    work.frames.depth = 0;
    if (repeats)
        repeats_visit(repeats, deliver, &work);
    return repeats ||
           walk_batch(work.beside.library, arch, batch, &same_view, deliver, &work, error);
}
