/*
 * From one instruction to the next, a walk nearly always changes only in its first frame. So a
 * library is stopped once it has caught up with its own last walk, and the rest is taken from that.
 * No truth is involved: a wrong walk is shared as readily as a right one.
 *
 * The rest of a walk follows from the state that the library has reached, and from what it reads.
 *
 * - The state is the registers of a caller. But a library also knows scratch registers, and whether
 *   the frame was interrupted, and reports neither. So unless the frame is plain, which means that
 *   these can't matter, the library takes one more step, and that must come out as before too.
 *   A scratch register can matter many steps later, so no step is shared if its row reads one.
 * - Each step's reads are noted. A step is stale once a word that it read is written, or once any
 * of its reads would newly fail or succeed because sp has moved. So are all the steps inside it.
 *
 * An unwinder that reports fewer registers than it follows can't be stopped so. It walks to the
 * end, and only the frames that came out the same are left out of its record.
 */
#include "harness/worker/last_walk.h"

#include "harness/worker/frame_stack.h"
#include "unwind/cfi.h"

#define MAX_WATCHED_WORDS (1 << 20)

/* Where the visible stack may start and end, if some reads are to go as they did. */
struct bounds {
    uint64_t least_start, most_start, least_end, most_end;
};

static const struct bounds ANYWHERE = {0, UINT64_MAX, 0, UINT64_MAX};

/* The step from a frame to its caller. */
struct step {
    struct bounds bounds;
    unsigned first_word;
    bool plain;         /* it is from such a frame */
    bool reads_scratch; /* its row does, or that of a step outside it */
};

enum row_trait {
    ROW_PLAIN = 1 << 0,
    ROW_READS_SCRATCH = 1 << 1, /* in any rule, even one for a register that no caller needs */
};

/* Steps, and the words that they read. A word is an address over the size of a word. */
struct steps {
    GArray *steps; /* struct step */
    GArray *words; /* uint64_t */
};

struct last_walk {
    const struct arch *arch;
    uint8_t positions[MAX_REGISTERS];
    struct frame_stack frames;
    enum walk_end end;
    /* Those that aren't stale, outermost first. Each one's bounds cover those outside it too. */
    struct steps fresh;
    GHashTable *readers; /* by word: the outermost of them that reads it, from 1 */

    GHashTable *rows; /* by address: its row's traits */

    /* The walk in progress, if it may be joined. */
    const struct snapshot *snapshot;
    struct area visible;
    struct steps taken; /* innermost first */
    size_t candidates;  /* how many of the fresh steps it hasn't yet passed */
    size_t matched;     /* the one whose frame has the same registers as its latest, from 1, or 0 */
    size_t joined_at;   /* the level of that frame, once the rest is known; or 0 */
};

static struct steps steps_new(void)
{
    return (struct steps){g_array_new(false, false, sizeof(struct step)),
                          g_array_new(false, false, sizeof(uint64_t))};
}

static void steps_clear(struct steps *steps)
{
    g_array_unref(steps->steps);
    g_array_unref(steps->words);
}

static struct step *step_at(const struct steps *steps, size_t index)
{
    return &g_array_index(steps->steps, struct step, index);
}

static void *word_at(const struct steps *steps, size_t index)
{
    return GSIZE_TO_POINTER(g_array_index(steps->words, uint64_t, index));
}

static void add_step(struct steps *steps, struct bounds bounds)
{
    struct step step = {bounds, .first_word = steps->words->len};
    g_array_append_val(steps->steps, step);
}

struct last_walk *last_walk_new(const struct arch *arch)
{
    struct last_walk *last = NEW(struct last_walk, arch, .frames.frame_words = frame_words(arch),
                                 .fresh = steps_new(), .readers = g_hash_table_new(NULL, NULL),
                                 .rows = g_hash_table_new(NULL, NULL), .taken = steps_new());
    frame_positions(arch, last->positions);
    return last;
}

void last_walk_free(struct last_walk *last)
{
    g_free(last->frames.words);
    steps_clear(&last->fresh);
    steps_clear(&last->taken);
    g_hash_table_unref(last->readers);
    g_hash_table_unref(last->rows);
    g_free(last);
}

static void keep_outer_steps(struct last_walk *last, size_t count)
{
    struct steps *fresh = &last->fresh;
    if (count >= fresh->steps->len)
        return;
    unsigned words = step_at(fresh, count)->first_word;
    for (unsigned i = words; i < fresh->words->len; i++)
        g_hash_table_remove(last->readers, word_at(fresh, i));
    g_array_set_size(fresh->words, words);
    g_array_set_size(fresh->steps, count);
}

void last_walk_forget(struct last_walk *last)
{
    keep_outer_steps(last, 0);
    g_hash_table_remove_all(last->rows);
}

static uint64_t end_of(uint64_t address, uint64_t size)
{
    return address + MIN(size, UINT64_MAX - address);
}

void last_walk_note_write(void *argument, uint64_t address, uint64_t size)
{
    struct last_walk *last = argument;
    uint64_t unit = last->arch->word_size, end = end_of(address, size);
    for (uint64_t word = address / unit; address < end && word <= (end - 1) / unit; word++) {
        size_t reader =
            GPOINTER_TO_SIZE(g_hash_table_lookup(last->readers, GSIZE_TO_POINTER(word)));
        if (reader)
            keep_outer_steps(last, reader - 1);
    }
}

static bool is_within(const struct area *visible, const struct bounds *bounds)
{
    return visible->start >= bounds->least_start && visible->start <= bounds->most_start &&
           visible->end >= bounds->least_end && visible->end <= bounds->most_end;
}

static void narrow(struct bounds *bounds, struct bounds other)
{
    *bounds = (struct bounds){
        MAX(bounds->least_start, other.least_start), MIN(bounds->most_start, other.most_start),
        MAX(bounds->least_end, other.least_end), MIN(bounds->most_end, other.most_end)};
}

void last_walk_begin(struct last_walk *last, const struct snapshot *snapshot)
{
    last->snapshot = snapshot;
    last->visible = snapshot->areas->len
                        ? snapshot_visible(snapshot, (const struct area *)snapshot->areas->data)
                        : (struct area){0};
    size_t count = last->fresh.steps->len;
    while (count && !is_within(&last->visible, &step_at(&last->fresh, count - 1)->bounds))
        count--;
    keep_outer_steps(last, count);
    last->candidates = count;
    last->matched = 0;
    g_array_set_size(last->taken.steps, 0);
    g_array_set_size(last->taken.words, 0);
}

static void watch(struct last_walk *last, uint64_t start, uint64_t end)
{
    uint64_t unit = last->arch->word_size;
    GArray *words = last->taken.words;
    for (uint64_t word = start / unit; word <= (end - 1) / unit && words->len < MAX_WATCHED_WORDS;
         word++)
        g_array_append_val(words, word);
}

void last_walk_note_read(struct last_walk *last, size_t frames, uint64_t address, uint64_t size)
{
    const struct area *visible = &last->visible;
    const GArray *areas = last->snapshot->areas;
    uint64_t end = end_of(address, size);
    /* The first frame is never shared. */
    if (frames < 2 || frames > MAX_HELD_FRAMES || address == end)
        return;
    while (last->taken.steps->len < frames)
        add_step(&last->taken, ANYWHERE);
    struct bounds *bounds = &step_at(&last->taken, frames - 1)->bounds;
    if (address >= visible->start && end <= visible->end) {
        narrow(bounds, (struct bounds){0, address, end, UINT64_MAX});
        return watch(last, address, end);
    }
    if (address < visible->start)
        bounds->least_start = MAX(bounds->least_start, address + 1);
    else
        bounds->most_end = MIN(bounds->most_end, end - 1);
    for (unsigned i = 1; i < areas->len; i++) {
        const struct area *area = &g_array_index(areas, struct area, i);
        if (address >= area->end || end <= area->start)
            continue;
        watch(last, address, end);
        /* How much of it can be seen then depends on sp too. */
        if (last->snapshot->stack_size || area->kind == AREA_STACK)
            narrow(bounds,
                   (struct bounds){visible->start, visible->start, visible->end, visible->end});
    }
}

static bool have_same_registers(const struct last_walk *last, const uint64_t *one,
                                const uint64_t *other)
{
    uint64_t differences = (one[FRAME_VALID] ^ other[FRAME_VALID]) & FRAME_REGISTER_BITS;
    FOR_EACH_REGISTER (index, one[FRAME_VALID] & FRAME_REGISTER_BITS)
        differences |= one[last->positions[index]] ^ other[last->positions[index]];
    return !differences;
}

static unsigned read_row_traits(const struct snapshot *snapshot, uint64_t address)
{
    const struct arch *arch = snapshot->arch;
    const struct module *module = module_at(snapshot->modules, address);
    struct cfi_reader reader;
    if (!module || !cfi_reader_open(&reader, module->file, address - module->bias))
        return 0;
    uint64_t reads = reader.row.cfa.reads;
    for (int index = 0; index < arch->register_count; index++) {
        const struct rule *rule = cfi_reader_rule(&reader, index);
        if (rule->kind >= RULE_SAVED_AT || walked_registers(arch) >> index & 1)
            reads |= rule->reads;
    }
    bool plain = !reader.row.signal_frame && reader.row.return_column == arch->link;
    cfi_reader_close(&reader);
    if (reads & ~walked_registers(arch))
        return ROW_READS_SCRATCH;
    return plain ? ROW_PLAIN : 0;
}

static unsigned row_traits(const struct last_walk *last, const uint64_t *frame, size_t level)
{
    uint64_t address = frame_place(level ? FRAME_CALLER : FRAME_INTERRUPTED,
                                   frame[last->positions[last->arch->pc]]);
    void *traits;
    if (!g_hash_table_lookup_extended(last->rows, GSIZE_TO_POINTER(address), NULL, &traits)) {
        traits = GUINT_TO_POINTER(read_row_traits(last->snapshot, address));
        g_hash_table_insert(last->rows, GSIZE_TO_POINTER(address), traits);
    }
    return GPOINTER_TO_UINT(traits);
}

static uint64_t sp_of(const struct last_walk *last, const uint64_t *frame)
{
    int sp = last->arch->sp;
    return frame[FRAME_VALID] >> sp & 1 ? frame[last->positions[sp]] : 0;
}

/*
 * A caller whose row reads only registers that are reported. Its callee has such a row too, and is
 * too small to be a signal's frame, even one that is partly popped.
 */
static bool is_plain(const struct last_walk *last, const uint64_t *walk, size_t level)
{
    const uint64_t *frame = walk + level * last->frames.frame_words;
    const uint64_t *callee = frame - last->frames.frame_words;
    return sp_of(last, frame) - sp_of(last, callee) <
               (uint64_t)last->arch->signal_frame.minimum_size / 2 &&
           row_traits(last, frame, level) & row_traits(last, callee, level - 1) & ROW_PLAIN;
}

/* Sets `matched`, for the next caller of the walk in progress. */
static void find_match(struct last_walk *last, const uint64_t *frame)
{
    uint64_t sp = sp_of(last, frame);
    while (last->candidates && sp_of(last, frame_stack_outer(&last->frames, last->candidates)) < sp)
        last->candidates--;
    for (last->matched = last->candidates; sp && last->matched >= 2; last->matched--) {
        const uint64_t *old = frame_stack_outer(&last->frames, last->matched);
        if (sp_of(last, old) != sp)
            break;
        if (have_same_registers(last, old, frame) &&
            !step_at(&last->fresh, last->matched - 1)->reads_scratch)
            return;
    }
    last->matched = 0;
}

/* The step from the matched frame has just come out as before. This frame's mark is yet to come. */
static bool repeats_step(const struct last_walk *last, const uint64_t *frame)
{
    size_t words = last->frames.frame_words;
    const uint64_t *old = frame_stack_outer(&last->frames, last->matched), *callee = frame - words;
    return old[FRAME_VALID] == callee[FRAME_VALID] &&
           old[words + FRAME_REACH] == frame[FRAME_REACH] &&
           have_same_registers(last, old + words, frame);
}

/* The step from this frame, which is matched, is sure to: down to how far it will have read. */
static bool will_repeat_step(const struct last_walk *last, const uint64_t *walk, size_t level)
{
    size_t words = last->frames.frame_words;
    const uint64_t *old = frame_stack_outer(&last->frames, last->matched);
    return step_at(&last->fresh, last->matched - 1)->plain && !(old[FRAME_VALID] & MARK_REPAIRED) &&
           old[words + FRAME_REACH] > MAX(old[FRAME_REACH], walk[level * words + FRAME_REACH]) &&
           is_plain(last, walk, level);
}

bool last_walk_join(struct last_walk *last, const struct walk_record *record, uint64_t limit)
{
    size_t level = record->frame_count - 1;
    const uint64_t *frame = record->words + level * last->frames.frame_words;
    if (!level || level + last->fresh.steps->len >= limit) {
        last->matched = 0;
        return false;
    }
    if (last->matched && repeats_step(last, frame)) {
        last->joined_at = level - 1;
        return true;
    }
    find_match(last, frame);
    last->joined_at = last->matched && will_repeat_step(last, record->words, level) ? level : 0;
    return last->joined_at;
}

/* Makes fresh the steps that were taken from the levels below `count`. */
static void adopt_steps(struct last_walk *last, const uint64_t *walk, size_t count)
{
    struct steps *fresh = &last->fresh, *taken = &last->taken;
    while (taken->steps->len <= count)
        add_step(taken, ANYWHERE);
    for (size_t level = count; level-- > 1;) {
        const struct step *step = step_at(taken, level);
        struct bounds bounds = step->bounds;
        bool reads_scratch =
            row_traits(last, walk + level * last->frames.frame_words, level) & ROW_READS_SCRATCH;
        if (fresh->steps->len) {
            const struct step *outer = step_at(fresh, fresh->steps->len - 1);
            narrow(&bounds, outer->bounds);
            reads_scratch |= outer->reads_scratch;
        }
        add_step(fresh, bounds);
        struct step *adopted = step_at(fresh, fresh->steps->len - 1);
        adopted->plain = is_plain(last, walk, level);
        adopted->reads_scratch = reads_scratch;
        for (unsigned i = step->first_word; i < step[1].first_word; i++) {
            if (g_hash_table_contains(last->readers, word_at(taken, i)))
                continue;
            g_hash_table_insert(last->readers, word_at(taken, i),
                                GUINT_TO_POINTER(fresh->steps->len));
            g_array_append_val(fresh->words, g_array_index(taken->words, uint64_t, i));
        }
    }
}

static size_t count_same_frames(const struct last_walk *last, const struct walk_record *record)
{
    size_t same = 0;
    for (; same < MIN(record->frame_count, last->frames.depth); same++) {
        const uint64_t *old = frame_stack_outer(&last->frames, same + 1);
        const uint64_t *new =
            record->words + (record->frame_count - same - 1) * last->frames.frame_words;
        if (old[FRAME_VALID] != new[FRAME_VALID] || old[FRAME_REACH] != new[FRAME_REACH] ||
            !have_same_registers(last, old, new))
            break;
    }
    return same;
}

void last_walk_replace(struct last_walk *last, struct walk_record *record, bool repeatable)
{
    bool joined = last->joined_at && repeatable;
    size_t stepped = joined ? last->joined_at : record->frame_count;
    /* A step that was taken again replaces the old one, if it is from a plain frame at last. */
    bool renewed = joined && stepped + 1 < record->frame_count &&
                   !step_at(&last->fresh, last->matched - 1)->plain &&
                   is_plain(last, record->words, stepped);
    if (joined) {
        /* That frame has the marks that it had, but its own reach. */
        record->words[stepped * last->frames.frame_words + FRAME_VALID] =
            frame_stack_outer(&last->frames, last->matched)[FRAME_VALID];
        record->frame_count = stepped + 1;
        record->shared = last->matched - 1;
        record->end = last->end;
    } else {
        record->shared = count_same_frames(last, record);
        record->frame_count -= record->shared;
        last->end = record->end;
    }
    const uint64_t *walk =
        frame_stack_replace(&last->frames, record->shared, record->words, record->frame_count);
    bool noted = last->snapshot && repeatable && stepped < MAX_HELD_FRAMES - 1 &&
                 last->taken.words->len < MAX_WATCHED_WORDS;
    keep_outer_steps(last, joined && noted ? last->matched - renewed : 0);
    if (noted)
        adopt_steps(last, walk, stepped + renewed);
    last->snapshot = NULL;
    last->joined_at = 0;
}
