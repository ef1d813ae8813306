#include "harness/bench/workload.h"

#include "harness/export/excerpt.h"
#include "harness/recording/position.h"

/* Every timed worker holds all the samples. */
#define MAX_SAMPLE_BYTES ((size_t)128 << 20)

struct sampler {
    struct workload *workload;
    struct encoder encoder;
    GHashTable *addresses;
    const bool *dropped; /* or NULL */
    uint64_t total, wanted, seen, taken;
    bool modules_changed;
};

void workload_free(struct workload *workload)
{
    g_clear_pointer(&workload->batch, batch_free);
    versions_clear(&workload->tools);
    g_free(workload);
}

static bool count_batch(void *total, const struct reader *reader, const struct batch *batch,
                        GError **error)
{
    (void)reader, (void)error;
    *(uint64_t *)total += batch->count;
    return true;
}

/* Only return addresses are judged here, so the other registers of a true frame are left out. */
static void take_truth(struct sampler *sampler, const struct replay *replay)
{
    const struct truth *truth = &replay->truth;
    int pc = replay->snapshot.arch->pc;
    encode_chain(&sampler->encoder, 0, truth->frames->len, truth->outside, truth->whole);
    for (unsigned i = 0; i < truth->frames->len; i++) {
        struct frame frame = g_array_index(truth->frames, struct frame, i);
        frame.valid = REGISTER_BIT(pc);
        encode_frame(&sampler->encoder, &frame, NULL);
        g_hash_table_add(sampler->addresses, GSIZE_TO_POINTER(frame.registers[pc]));
    }
    sampler->workload->frames += replay_depth(replay);
}

static void consider(struct sampler *sampler, const struct replay *replay)
{
    struct encoder *encoder = &sampler->encoder;
    sampler->modules_changed |= replay->modules_changed;
    uint64_t due = (2 * sampler->taken + 1) * sampler->total / (2 * sampler->wanted);
    bool passed_over = sampler->dropped ? sampler->dropped[sampler->seen] : sampler->seen < due;
    sampler->seen++;
    if (passed_over || replay->truth.unjudged || sampler->taken == sampler->wanted ||
        encoder->snapshots->len > MAX_SAMPLE_BYTES)
        return;
    if (sampler->modules_changed)
        encode_kept_modules(encoder, replay->snapshot.modules, replay->batch->files);
    sampler->modules_changed = false;
    encode_visible_memory(encoder, &replay->snapshot);
    encode_snapshot(encoder, &replay->snapshot.frame, ALL_REGISTERS);
    if (replay->batch->truth)
        take_truth(sampler, replay);
    sampler->taken++;
}

static void sampler_start(struct sampler *sampler, const char *name, const struct arch *arch,
                          const struct versions *tools)
{
    sampler->workload = NEW(struct workload, .name = intern_text(name), .arch = arch);
    versions_set_all(&sampler->workload->tools, tools);
    sampler->addresses = g_hash_table_new(NULL, NULL);
    encoder_init(&sampler->encoder, arch);
}

/* Frees the sampler. Returns the workload, or NULL if sampling failed. */
static struct workload *sampler_finish(struct sampler *sampler, bool succeeded, GPtrArray *files)
{
    g_autoptr(workload) workload = sampler->workload;
    workload->batch = NEW(
        struct batch, .count = sampler->encoder.count,
        .snapshots = g_bytes_new(sampler->encoder.snapshots->str, sampler->encoder.snapshots->len),
        .truth = encoder_truth(&sampler->encoder), .files = g_ptr_array_ref(files));
    workload->return_addresses = g_hash_table_size(sampler->addresses);
    g_hash_table_unref(sampler->addresses);
    encoder_clear(&sampler->encoder);
    return succeeded ? g_steal_pointer(&workload) : NULL;
}

static void sample_batch(struct sampler *sampler, const struct batch *batch, GError **error)
{
    g_auto(replay) replay;
    for (replay_init(&replay, sampler->workload->arch, batch); replay_next(&replay, error);)
        consider(sampler, &replay);
}

static struct workload *take_samples(const char *path, const char *name, unsigned wanted,
                                     GError **error)
{
    struct sampler sampler = {.wanted = wanted};
    GError *cause = NULL;
    g_autoptr(reader) reader =
        for_each_batch(path, count_batch, &sampler.total, error) ? reader_open(path, error) : NULL;
    if (!reader)
        return NULL;
    sampler_start(&sampler, name, reader->arch, &reader->head.tools);
    for (struct batch *batch; !cause && (batch = reader_next(reader, &cause)); batch_free(batch))
        sample_batch(&sampler, batch, &cause);
    if (!cause && !sampler.taken)
        g_set_error(&cause, STEPWIND_ERROR, STATUS_BAD_INPUT, "there is no snapshot to time");
    g_prefix_error(&cause, "%s: ", name);
    return sampler_finish(&sampler, pass_on(error, cause), reader->files);
}

struct workload *workload_sample(const char *path, const char *name, unsigned wanted,
                                 GError **error)
{
    for (;;) {
        struct workload *workload = take_samples(path, name, wanted, error);
        if (!workload || wanted == 1 ||
            g_bytes_get_size(workload->batch->snapshots) <= MAX_SAMPLE_BYTES)
            return workload;
        wanted = MAX(workload->batch->count * 3 / 4, 1);
        workload_free(workload);
    }
}

struct workload *workload_without(const struct workload *whole, const bool *dropped, GError **error)
{
    struct sampler sampler = {.dropped = dropped, .wanted = whole->batch->count};
    const char *name = intern_printf("%s, where all are exact", whole->name);
    sampler_start(&sampler, name, whole->arch, &whole->tools);
    sample_batch(&sampler, whole->batch, NULL);
    bool sampled = sampler.taken || fail(error, STATUS_BAD_INPUT,
                                         "%s: on no snapshot is every unwinder exact", whole->name);
    return sampler_finish(&sampler, sampled, whole->batch->files);
}
