#include "harness/worker/timed_walks.h"

#include "harness/support/list.h"
#include "unwind/walk.h"

#include <malloc.h>
#include <stdlib.h>
#include <time.h>

/* Samples are timed in blocks that fit a level 2 cache, and take far longer than a clock read. */
#define BLOCK_BYTES (384 << 10)
#define CACHE_LINE 64
#define COLD_WALKS 128
#define MEMORY_READINGS 16
#define SPARE_FRAMES 64

struct sample {
    struct snapshot_walk walk; /* first, so that on_frame() can cast it to the sample */
    uint64_t *next, *limit;    /* where its frames go */
    int pc;
    uint32_t most_frames;
    struct process_view *view;
    struct snapshot snapshot;
};

/* One set of modules. A profiler keeps a state for each process, and so does this. */
struct process_view {
    GArray *modules;
    struct walker *walker;
};

struct timed_walks {
    const struct sw_unwinder *unwinder;
    struct worker_memory *memory;
    GPtrArray *samples, *views;
    struct process_view *view; /* of the last sample */
};

struct timed_walks *timed_walks_new(const struct sw_unwinder *unwinder,
                                    struct worker_memory *memory)
{
    return NEW(struct timed_walks, unwinder, memory, g_ptr_array_new(), g_ptr_array_new(), NULL);
}

/* Stores the pc and nothing else, as a profiler does. */
static bool on_frame(const struct sw_walk *walk, const uint64_t *registers, uint64_t valid)
{
    struct sample *sample = (struct sample *)walk;
    if (sample->next == sample->limit || !(valid >> sample->pc & 1))
        return false;
    *sample->next++ = registers[sample->pc];
    return true;
}

static struct process_view *find_view(struct timed_walks *timed, GArray *modules)
{
    FOR_EACH (struct process_view, view, timed->views)
        if (view->modules->len == modules->len &&
            (!modules->len ||
             memcmp(view->modules->data, modules->data, modules->len * sizeof(struct module)) == 0))
            return view;
    return LIST_ADD(&timed->views, struct process_view, .modules = g_array_copy(modules));
}

/* Copies what an unwinder can read of a snapshot, and returns its size. */
static size_t areas_add_visible(GArray *areas, const struct snapshot *snapshot)
{
    size_t size = 0;
    FOR_EACH (const struct area, area, snapshot->areas) {
        struct area part = snapshot_visible(snapshot, area);
        size_t held = part.end - part.start;
        memcpy(areas_add(areas, part.kind, part.start, held), part.bytes, held);
        size += held;
    }
    return size;
}

void timed_walks_add(struct timed_walks *timed, const struct replay *replay)
{
    const struct snapshot *snapshot = &replay->snapshot;
    struct sample *sample = g_new0(struct sample, 1);
    if (replay->modules_changed || !timed->view)
        timed->view = find_view(timed, snapshot->modules);
    sample->view = timed->view;
    sample->pc = snapshot->arch->pc;
    sample->snapshot = *snapshot;
    sample->snapshot.modules = sample->view->modules;
    sample->snapshot.areas = areas_new();
    sample->most_frames = SPARE_FRAMES + areas_add_visible(sample->snapshot.areas, snapshot) /
                                             snapshot->arch->word_size;
    snapshot_walk_start(&sample->walk, &sample->snapshot);
    snapshot_walk_offer_stack(&sample->walk);
    sample->walk.public.report = on_frame;
    sample->walk.public.ignored = ~REGISTER_BIT(sample->pc);
    g_ptr_array_add(timed->samples, sample);
    timed->memory->progress++;
}

static uint64_t thread_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A stack holds fewer frames than words, and the samples' size is capped, so the records fit. */
static inline void walk_sample(const struct timed_walks *timed, unsigned index, void *state)
{
    struct worker_memory *memory = timed->memory;
    struct sample *sample = timed->samples->pdata[index];
    struct walk_record *record = (void *)(memory->records + memory->used);
    sample->next = record->words;
    sample->limit = record->words + sample->most_frames;
    memory->progress++;
    bool ended = state && timed->unwinder->walk(state, &sample->walk.public) == SW_END_OUTERMOST;
    *record = (struct walk_record){index, ended ? WALK_OUTERMOST : WALK_ERROR,
                                   .frame_count = sample->next - record->words};
    memory->used = (uint8_t *)sample->next - memory->records;
    memory->timing.walks++;
    memory->timing.frames += record->frame_count;
}

static size_t touch(const void *bytes, size_t size)
{
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        (void)((const volatile uint8_t *)bytes)[offset];
    return size;
}

/* Loads a block into the processor's cache, since a profiler walks a sample that it just read. */
static unsigned fetch_block(const GPtrArray *samples, unsigned next)
{
    for (size_t size = 0; next < samples->len && size < BLOCK_BYTES; next++) {
        const struct sample *sample = samples->pdata[next];
        size += touch(sample, sizeof(*sample));
        size += touch(sample->walk.stack.bytes, MIN(sample->walk.stack.size, BLOCK_BYTES));
    }
    return next;
}

static void *warm_state(const struct timed_walks *timed, unsigned index)
{
    return ((const struct sample *)timed->samples->pdata[index])->view->walker->state;
}

void timed_walks_run_warm(struct timed_walks *timed, uint64_t nanoseconds)
{
    struct timing *timing = &timed->memory->timing;
    *timing = (struct timing){0};
    do {
        timed->memory->used = 0;
        for (unsigned i = 0; i < timed->samples->len;) {
            unsigned end = fetch_block(timed->samples, i);
            uint64_t start = thread_nanoseconds();
            for (; i < end; i++)
                walk_sample(timed, i, warm_state(timed, i));
            timing->nanoseconds += thread_nanoseconds() - start;
        }
    } while (timing->nanoseconds < nanoseconds);
}

void timed_walks_run_cold(struct timed_walks *timed, uint64_t nanoseconds)
{
    const struct sw_unwinder *unwinder = timed->unwinder;
    struct timing *timing = &timed->memory->timing;
    unsigned total = timed->samples->len, count = MIN(total, COLD_WALKS);
    *timing = (struct timing){0};
    do {
        timed->memory->used = 0;
        uint64_t start = thread_nanoseconds();
        for (unsigned i = 0; i < count; i++) {
            unsigned index = (2 * i + 1) * total / (2 * count);
            const struct process_view *view =
                ((const struct sample *)timed->samples->pdata[index])->view;
            void *state =
                unwinder->create(&view->walker->target, view->walker->modules, view->modules->len);
            walk_sample(timed, index, state);
            if (state)
                unwinder->destroy(state);
        }
        timing->nanoseconds += thread_nanoseconds() - start;
    } while (timing->nanoseconds < nanoseconds);
}

/* Pages of the heap and of private maps, which leaves out code and the shared records. */
static uint64_t anonymous_bytes(void)
{
    g_autofree char *text = NULL;
    const char *line = g_file_get_contents("/proc/self/smaps_rollup", &text, NULL, NULL)
                           ? strstr(text, "\nAnonymous:")
                           : NULL;
    return line ? g_ascii_strtoull(strchr(line, ':') + 1, NULL, 10) << 10 : 0;
}

void timed_walks_prepare(struct timed_walks *timed)
{
    const GPtrArray *samples = timed->samples;
    malloc_trim(0);
    uint64_t before = anonymous_bytes(), peak = before;
    timed->memory->used = 0;
    for (unsigned i = 0; i < samples->len; i++) {
        const struct sample *sample = samples->pdata[i];
        struct process_view *view = sample->view;
        if (!view->walker)
            view->walker = walker_new(timed->unwinder, sample->snapshot.arch, view->modules);
        walk_sample(timed, i, view->walker->state);
        if ((samples->len - 1 - i) % (samples->len / MEMORY_READINGS + 1) == 0) {
            uint64_t now = anonymous_bytes();
            peak = MAX(peak, now);
        }
    }
    timed->memory->timing = (struct timing){.peak_bytes = peak - before};
}
