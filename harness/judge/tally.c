#include "harness/judge/tally.h"

#include "harness/names/functions.h"

static guint hash_key(const void *argument)
{
    const struct mismatch_key *key = argument;
    return g_direct_hash(key->function) * 31 + key->cause * KIND_COUNT + key->kind;
}

static gboolean equal_keys(const void *left, const void *right)
{
    const struct mismatch_key *a = left, *b = right;
    return a->kind == b->kind && a->blame == b->blame && a->cause == b->cause &&
           a->module == b->module && a->function == b->function;
}

static void mismatch_free(void *argument)
{
    struct counted_mismatch *mismatch = argument;
    g_hash_table_unref(mismatch->instructions);
    g_clear_pointer(&mismatch->parts, g_hash_table_unref);
    g_free(mismatch);
}

struct tally *tally_new(void)
{
    struct tally *tally = g_new0(struct tally, 1);
    tally->instructions = g_hash_table_new(NULL, NULL);
    tally->mismatches = g_hash_table_new_full(hash_key, equal_keys, mismatch_free, NULL);
    tally->losses = g_ptr_array_new_with_free_func(g_free);
    return tally;
}

void tally_free(void *argument)
{
    struct tally *tally = argument;
    g_hash_table_unref(tally->instructions);
    g_hash_table_unref(tally->mismatches);
    g_ptr_array_unref(tally->losses);
    g_free(tally);
}

uint64_t instruction_key(const struct replay *replay, uint64_t address)
{
    const struct module *module = module_at(replay->snapshot.modules, address);
    const GPtrArray *files = replay->batch->files;
    for (uint64_t i = 0; module && i < files->len; i++)
        if (files->pdata[i] == module->file)
            return file_instruction_key(i, address - module->bias);
    return address;
}

void tally_walk(struct tally *tally, const struct replay *replay, const struct walk *walk,
                const struct verdict *verdict, bool exact)
{
    size_t found = MIN(verdict->agreed, replay_judged_depth(replay));
    tally->scores.snapshots++;
    tally->threaded |= replay->batch->thread != 0;
    tally->scores.endings[verdict->ending]++;
    g_hash_table_add(tally->instructions,
                     GSIZE_TO_POINTER(instruction_key(replay, snapshot_pc(&replay->snapshot))));
    struct caller_scores callers = levels_scores(verdict->levels, replay, walk, found);
    tally->scores.frames += MAX(found, 1) - 1;
    tally->scores.right_registers += callers.right_registers;
    tally->scores.right_sp += callers.right_sp;
    tally->scores.only_caller_lost += !exact && loses_only_caller(replay, walk);
    if (exact) {
        uint64_t reach = walk_reach(walk, found - 1, snapshot_sp(&replay->snapshot));
        tally->scores.exact++;
        tally->scores.repaired += callers.repairs > 0;
        tally->scores.repaired_steps += callers.repairs;
        tally->stack_bytes += reach;
        tally->most_stack_bytes = MAX(tally->most_stack_bytes, reach);
    }
}

struct loss loss_of(const struct replay *replay)
{
    struct place place = place_of(replay->snapshot.modules, replay->truth.lost_at);
    return (struct loss){unjudged_reasons[replay->truth.unjudged].name,
                         g_intern_string(place_module_name(place)),
                         g_intern_string(place_function_name(place)),
                         replay->truth.lost_at - (place.module ? place.module->bias : 0),
                         1,
                         replay->number,
                         function_name(function_in(place.module, replay->truth.lost_at))};
}

static void count_loss(struct tally *tally, const struct loss *more)
{
    FOR_EACH (struct loss, loss, tally->losses) {
        if (loss->address == more->address && loss->module == more->module &&
            loss->reason == more->reason) {
            loss->snapshots += more->snapshots;
            loss->first = MIN(loss->first, more->first);
            return;
        }
    }
    g_ptr_array_add(tally->losses, g_memdup2(more, sizeof(*more)));
}

void tally_unjudged(struct tally *tally, const struct replay *replay)
{
    tally->scores.unjudged++;
    tally->unjudged[replay->truth.unjudged]++;
    if (is_lost(replay->truth.unjudged)) {
        struct loss loss = loss_of(replay);
        count_loss(tally, &loss);
    }
}

struct mismatch_key key_at(const struct snapshot *snapshot, uint64_t address,
                           enum mismatch_kind kind, enum blame blame, enum cause cause)
{
    struct place place = place_of(snapshot->modules, address);
    return (struct mismatch_key){kind,
                                 blame,
                                 cause,
                                 g_intern_string(place_module_name(place)),
                                 g_intern_string(place_function_name(place)),
                                 function_name(function_in(place.module, address))};
}

struct miss miss_of(const struct replay *replay, const struct verdict *verdict)
{
    const struct snapshot *snapshot = &replay->snapshot;
    uint64_t address = replay_place(replay, verdict->culprit);
    const struct module *module = module_at(snapshot->modules, address);
    uint64_t pc = replay_frame(replay, verdict->culprit)->registers[snapshot->arch->pc];
    return (struct miss){
        .key = key_at(snapshot, address, verdict->kind, verdict->blame, verdict->cause),
        .agreed = verdict->agreed,
        .culprit = verdict->culprit,
        .number = replay->number,
        .instruction = instruction_key(replay, is_flaw(verdict->kind) ? pc : snapshot_pc(snapshot)),
        .outer = verdict->culprit > 0,
        .address = pc - (module ? module->bias : 0),
    };
}

static struct counted_mismatch *counted_new(const struct mismatch_key *key)
{
    return NEW(struct counted_mismatch, {*key, .first = UINT64_MAX, .outer = true},
               .instructions = g_hash_table_new(NULL, NULL));
}

/* Functions that have no symbol share one key, so each is also counted as a part of it. */
static struct counted_mismatch *whole_of(struct tally *tally, const struct mismatch_key *key)
{
    struct counted_mismatch *whole = g_hash_table_lookup(tally->mismatches, key);
    if (whole)
        return whole;
    g_hash_table_add(tally->mismatches, whole = counted_new(key));
    if (g_str_equal(key->function, UNKNOWN_FUNCTION))
        whole->parts = g_hash_table_new_full(NULL, NULL, NULL, mismatch_free);
    return whole;
}

static struct counted_mismatch *part_of(struct counted_mismatch *whole,
                                        const struct mismatch_key *key)
{
    struct counted_mismatch *part = g_hash_table_lookup(whole->parts, key->name);
    if (!part)
        g_hash_table_insert(whole->parts, (char *)key->name, part = counted_new(key));
    return part;
}

static void count_in(struct counted_mismatch *counted, const struct mismatch *more)
{
    counted->mismatch.snapshots += more->snapshots;
    counted->mismatch.outer &= more->outer;
    if (more->first < counted->mismatch.first) {
        counted->mismatch.first = more->first;
        counted->mismatch.address = more->address;
    }
}

static void count_miss(struct counted_mismatch *counted, const struct miss *miss)
{
    struct mismatch one = {miss->key, 1, .first = miss->number, miss->address,
                           .outer = miss->outer};
    count_in(counted, &one);
    /* One walk may have the same flaw at two instructions of a function. */
    counted->mismatch.snapshots -= counted->last == miss->number + 1;
    counted->last = miss->number + 1;
    g_hash_table_add(counted->instructions, GSIZE_TO_POINTER(miss->instruction));
}

void tally_miss(struct tally *tally, const struct miss *miss)
{
    struct counted_mismatch *whole = whole_of(tally, &miss->key);
    count_miss(whole, miss);
    if (whole->parts)
        count_miss(part_of(whole, &miss->key), miss);
}

static void add_to_set(void *member, void *unused, void *set)
{
    (void)unused;
    g_hash_table_add(set, member);
}

static void merge_counted(struct counted_mismatch *into, const struct counted_mismatch *from)
{
    g_autoptr(GList) parts = from->parts ? g_hash_table_get_values(from->parts) : NULL;
    count_in(into, &from->mismatch);
    g_hash_table_foreach(from->instructions, add_to_set, into->instructions);
    for (const GList *link = parts; link; link = link->next) {
        const struct counted_mismatch *part = link->data;
        merge_counted(part_of(into, &part->mismatch.key), part);
    }
}

static void merge_mismatch(void *argument, void *unused, void *into)
{
    const struct counted_mismatch *from = argument;
    (void)unused;
    merge_counted(whole_of(into, &from->mismatch.key), from);
}

void tally_merge(struct tally *into, const struct tally *from)
{
    scores_add(&into->scores, &from->scores);
    into->threaded |= from->threaded;
    into->stack_bytes += from->stack_bytes;
    into->most_stack_bytes = MAX(into->most_stack_bytes, from->most_stack_bytes);
    g_hash_table_foreach(from->instructions, add_to_set, into->instructions);
    g_hash_table_foreach(from->mismatches, merge_mismatch, into);
    for (int reason = 0; reason < UNJUDGED_COUNT; reason++)
        into->unjudged[reason] += from->unjudged[reason];
    FOR_EACH (const struct loss, loss, from->losses)
        count_loss(into, loss);
}

static int worst_first(const void *left, const void *right)
{
    const struct mismatch *a = left, *b = right;
    if (a->snapshots != b->snapshots)
        return a->snapshots > b->snapshots ? -1 : 1;
    if (a->first != b->first)
        return a->first > b->first ? 1 : -1;
    return a->key.kind != b->key.kind ? (int)a->key.kind - (int)b->key.kind
                                      : (a->address > b->address) - (a->address < b->address);
}

/* Of one cause, or of all. An instruction can be wrong in several ways, so sums won't do. */
static unsigned distinct_instructions(const GList *mismatches, enum cause cause)
{
    g_autoptr(GHashTable) all = g_hash_table_new(NULL, NULL);
    for (; mismatches; mismatches = mismatches->next) {
        const struct counted_mismatch *counted = mismatches->data;
        const struct mismatch_key *key = &counted->mismatch.key;
        if (!is_flaw(key->kind) && (cause == CAUSE_COUNT || key->cause == cause))
            g_hash_table_foreach(counted->instructions, add_to_set, all);
    }
    return g_hash_table_size(all);
}

static int earliest_first(const void *left, const void *right)
{
    const struct loss *a = *(void *const *)left, *b = *(void *const *)right;
    return (a->first > b->first) - (a->first < b->first);
}

static void describe_reasons(const struct tally *tally, struct cell *cell)
{
    for (int reason = 0; reason < UNJUDGED_COUNT; reason++)
        if (tally->unjudged[reason])
            LIST_ADD(&cell->unjudged_by_reason, struct named_count, unjudged_reasons[reason].name,
                     tally->unjudged[reason]);
    g_ptr_array_sort(tally->losses, earliest_first);
    FOR_EACH (const struct loss, loss, tally->losses)
        list_add(&cell->losses, g_memdup2(loss, sizeof(*loss)));
}

static struct mismatch *describe_counted(const struct counted_mismatch *counted)
{
    struct mismatch *mismatch = g_memdup2(&counted->mismatch, sizeof(*mismatch));
    g_autoptr(GList) parts = counted->parts && g_hash_table_size(counted->parts) > 1
                                 ? g_list_sort(g_hash_table_get_values(counted->parts), worst_first)
                                 : NULL;
    mismatch->instructions = g_hash_table_size(counted->instructions);
    if (parts)
        mismatch->key.name = mismatch->key.function;
    for (const GList *link = parts; link; link = link->next)
        list_add(&mismatch->parts, describe_counted(link->data));
    return mismatch;
}

void tally_describe(const struct tally *tally, struct cell *cell)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(tally->mismatches), worst_first);
    for (const GList *link = sorted; link; link = link->next) {
        const struct counted_mismatch *counted = link->data;
        bool flaw = is_flaw(counted->mismatch.key.kind);
        struct mismatch *mismatch =
            list_add(flaw ? &cell->flaws : &cell->mismatches, describe_counted(counted));
        enum cause cause = mismatch->key.cause;
        if (!flaw && !cell_instructions_of(cell, cause))
            LIST_ADD(&cell->instructions_by_cause, struct named_count, cause_names[cause],
                     distinct_instructions(sorted, cause));
    }
    describe_reasons(tally, cell);
    cell->scores = tally->scores;
    cell->threaded = tally->threaded;
    cell->scores.instructions = g_hash_table_size(tally->instructions);
    if (cell->scores.instructions)
        cell->scores.exact_instructions =
            cell->scores.instructions - distinct_instructions(sorted, CAUSE_COUNT);
    cell->mean_stack_bytes = tally->stack_bytes / MAX(tally->scores.exact, 1);
    cell->most_stack_bytes = tally->most_stack_bytes;
}
