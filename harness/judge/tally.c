#include "harness/judge/tally.h"

#include <inttypes.h>

static guint hash_key(const void *argument)
{
    const struct mismatch_key *key = argument;
    return g_direct_hash(key->function) * 31 + g_direct_hash(key->cause) + key->kind;
}

static gboolean equal_keys(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct mismatch_key)) == 0;
}

static void mismatch_free(void *argument)
{
    struct mismatch *mismatch = argument;
    g_hash_table_unref(mismatch->instructions);
    g_free(mismatch);
}

struct tally *tally_new(void)
{
    struct tally *tally = g_new0(struct tally, 1);
    tally->instructions = g_hash_table_new(NULL, NULL);
    tally->mismatches = g_hash_table_new_full(hash_key, equal_keys, mismatch_free, NULL);
    return tally;
}

void tally_free(void *argument)
{
    struct tally *tally = argument;
    g_hash_table_unref(tally->instructions);
    g_hash_table_unref(tally->mismatches);
    g_free(tally);
}

uint64_t instruction_key(const struct replay *replay, uint64_t address)
{
    const struct module *module = module_at(replay->snapshot.modules, address);
    const GPtrArray *files = replay->batch->files;
    for (uint64_t i = 0; module && i < files->len; i++)
        if (files->pdata[i] == module->file)
            return (address - module->bias) ^ (i + 1) << 48;
    return address;
}

static void score_registers(struct tally *tally, const struct replay *replay,
                            const struct walk *walk, size_t level)
{
    const struct arch *arch = replay->snapshot.arch;
    const struct frame *frame = replay_frame(replay, level);
    uint64_t valid = walk_valid(walk, level), saved = arch->callee_saved & frame->valid;
    uint64_t differences = saved & ~valid;
    if (!differences)
        FOR_EACH_REGISTER (index, saved)
            differences |= walk_register(walk, level, index) ^ frame->registers[index];
    tally->frames++;
    tally->right_registers += !differences;
    tally->right_sp +=
        valid >> arch->sp & 1 && walk_register(walk, level, arch->sp) == frame->registers[arch->sp];
}

void tally_walk(struct tally *tally, const struct replay *replay, const struct walk *walk,
                const struct verdict *verdict, bool exact)
{
    size_t found = MIN(verdict->agreed, replay_judged_depth(replay));
    tally->snapshots++;
    tally->endings[verdict->ending]++;
    g_hash_table_add(tally->instructions,
                     GSIZE_TO_POINTER(instruction_key(replay, snapshot_pc(&replay->snapshot))));
    for (size_t level = 1; level < found; level++)
        score_registers(tally, replay, walk, level);
    if (exact) {
        tally->exact++;
        tally->stack_bytes += walk_reach(walk, found - 1);
        tally->most_stack_bytes = MAX(tally->most_stack_bytes, walk_reach(walk, found - 1));
    }
}

struct finding finding_of(const struct replay *replay, const struct verdict *verdict)
{
    const struct snapshot *snapshot = &replay->snapshot;
    struct place place = place_of(snapshot->modules, replay_place(replay, verdict->culprit));
    uint64_t pc = replay_frame(replay, verdict->culprit)->registers[snapshot->arch->pc];
    return (struct finding){
        .key = {verdict->kind, verdict->blame, g_intern_static_string(verdict->cause),
                g_intern_string(place_module_name(place)),
                g_intern_string(place_function_name(place))},
        .number = replay->number,
        .instruction = instruction_key(replay, snapshot_pc(snapshot)),
        .address = pc - (place.module ? place.module->bias : 0),
    };
}

static struct mismatch *count_in(struct tally *tally, const struct mismatch_key *key,
                                 uint64_t snapshots, uint64_t first, uint64_t address)
{
    struct mismatch *mismatch = g_hash_table_lookup(tally->mismatches, key);
    if (!mismatch) {
        mismatch = g_new(struct mismatch, 1);
        *mismatch = (struct mismatch){*key, 0, UINT64_MAX, 0, g_hash_table_new(NULL, NULL)};
        g_hash_table_add(tally->mismatches, mismatch);
    }
    mismatch->snapshots += snapshots;
    if (first < mismatch->first) {
        mismatch->first = first;
        mismatch->address = address;
    }
    return mismatch;
}

void tally_finding(struct tally *tally, const struct finding *finding)
{
    g_hash_table_add(
        count_in(tally, &finding->key, 1, finding->number, finding->address)->instructions,
        GSIZE_TO_POINTER(finding->instruction));
}

static void add_to_set(void *member, void *unused, void *set)
{
    (void)unused;
    g_hash_table_add(set, member);
}

static void merge_mismatch(void *argument, void *unused, void *into)
{
    const struct mismatch *from = argument;
    (void)unused;
    g_hash_table_foreach(
        from->instructions, add_to_set,
        count_in(into, &from->key, from->snapshots, from->first, from->address)->instructions);
}

void tally_merge(struct tally *into, const struct tally *from)
{
    into->snapshots += from->snapshots;
    into->exact += from->exact;
    into->unjudged += from->unjudged;
    into->frames += from->frames;
    into->right_sp += from->right_sp;
    into->right_registers += from->right_registers;
    for (int i = 0; i < ENDING_COUNT; i++)
        into->endings[i] += from->endings[i];
    into->stack_bytes += from->stack_bytes;
    into->most_stack_bytes = MAX(into->most_stack_bytes, from->most_stack_bytes);
    g_hash_table_foreach(from->instructions, add_to_set, into->instructions);
    g_hash_table_foreach(from->mismatches, merge_mismatch, into);
}

static int worst_first(const void *left, const void *right)
{
    const struct mismatch *a = left, *b = right;
    if (a->snapshots != b->snapshots)
        return a->snapshots > b->snapshots ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static json_t *count(uint64_t value)
{
    return json_integer((json_int_t)value);
}

static json_t *describe_mismatch(const struct mismatch *mismatch)
{
    const struct mismatch_key *key = &mismatch->key;
    return json_pack("{ss ss ss ss ss so so so so}", "kind", kind_names[key->kind], "blame",
                     blame_names[key->blame], "cause", key->cause, "module", key->module,
                     "function", key->function, "snapshots", count(mismatch->snapshots), "first",
                     count(mismatch->first), "instructions",
                     count(g_hash_table_size(mismatch->instructions)), "address",
                     json_sprintf("0x%" PRIx64, mismatch->address));
}

/* An instruction can be wrong in several ways, so these can't be summed from the mismatches. */
static unsigned distinct_instructions(const GList *mismatches, const char *cause)
{
    g_autoptr(GHashTable) all = g_hash_table_new(NULL, NULL);
    for (; mismatches; mismatches = mismatches->next) {
        const struct mismatch *mismatch = mismatches->data;
        if (!cause || mismatch->key.cause == cause)
            g_hash_table_foreach(mismatch->instructions, add_to_set, all);
    }
    return g_hash_table_size(all);
}

void tally_describe(const struct tally *tally, bool has_registers, json_t *cell)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(tally->mismatches), worst_first);
    json_t *mismatches = json_array(), *causes = json_object(), *endings = json_object();
    for (const GList *link = sorted; link; link = link->next) {
        const char *cause = ((const struct mismatch *)link->data)->key.cause;
        json_array_append_new(mismatches, describe_mismatch(link->data));
        if (!json_object_get(causes, cause))
            json_object_set_new(causes, cause, count(distinct_instructions(sorted, cause)));
    }
    for (int i = 0; i < ENDING_COUNT; i++)
        json_object_set_new(endings, ending_names[i], count(tally->endings[i]));

    unsigned instructions = g_hash_table_size(tally->instructions);
    json_object_update_new(
        cell,
        json_pack("{so so so so so so so so s{so so}}", "snapshots", count(tally->snapshots),
                  "exact", count(tally->exact), "unjudged", count(tally->unjudged), "mismatches",
                  mismatches, "instructions", count(instructions), "exact_instructions",
                  count(instructions - distinct_instructions(sorted, NULL)),
                  "instructions_by_cause", causes, "endings", endings, "stack_bytes", "mean",
                  count(tally->stack_bytes / MAX(tally->exact, 1)), "most",
                  count(tally->most_stack_bytes)));
    if (has_registers)
        json_object_set_new(cell, "frames",
                            json_pack("{so so so}", "found", count(tally->frames), "right_sp",
                                      count(tally->right_sp), "right_registers",
                                      count(tally->right_registers)));
}
