#include "harness/bench/workload.h"

#include "harness/recording/encoder.h"
#include "harness/worker/timed_walks.h"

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

static bool count_snapshots(const char *path, uint64_t *total, GError **error)
{
    GError *cause = NULL;
    g_autoptr(reader) reader = reader_open(path, &cause);
    for (struct batch *batch; reader && (batch = reader_next(reader, &cause)); batch_free(batch))
        *total += batch->count;
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}

static void take_modules(struct encoder *encoder, const struct replay *replay)
{
    const GArray *modules = replay->snapshot.modules;
    g_autofree struct mapped_file *mapped = g_new(struct mapped_file, modules->len);
    for (unsigned i = 0; i < modules->len; i++) {
        const struct module *module = &g_array_index(modules, struct module, i);
        g_ptr_array_find(replay->batch->files, module->file, &mapped[i].file);
        mapped[i].bias = module->bias;
    }
    encode_modules(encoder, mapped, modules->len);
}

/* A recording keeps a stack down to its deepest use, but unwinders read only the live part. */
static void take_areas(struct encoder *encoder, const struct snapshot *snapshot)
{
    g_autoptr(GArray) areas = areas_new();
    areas_add_visible(areas, snapshot);
    encode_areas(encoder, areas);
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
        encode_frame(&sampler->encoder, &frame);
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
        take_modules(encoder, replay);
    sampler->modules_changed = false;
    take_areas(encoder, &replay->snapshot);
    encode_snapshot(encoder, &replay->snapshot.frame, ALL_REGISTERS);
    if (replay->batch->truth)
        take_truth(sampler, replay);
    sampler->taken++;
}

static bool sample_all(struct sampler *sampler, struct reader *reader, GError **error)
{
    GError *cause = NULL;
    for (struct batch *batch; !cause && (batch = reader_next(reader, &cause)); batch_free(batch)) {
        g_auto(replay) replay;
        replay_init(&replay, reader->arch, batch);
        while (replay_next(&replay, &cause))
            consider(sampler, &replay);
    }
    if (cause)
        g_propagate_error(error, cause);
    return !cause &&
           (sampler->taken || fail(error, STATUS_BAD_INPUT, "there is no snapshot to time"));
}

static void sampler_start(struct sampler *sampler, const char *name, const struct arch *arch)
{
    sampler->workload = g_new(struct workload, 1);
    *sampler->workload = (struct workload){.name = intern_text(name), .arch = arch};
    sampler->addresses = g_hash_table_new(NULL, NULL);
    encoder_init(&sampler->encoder, arch);
}

/* Frees the sampler. Returns the workload, or NULL if sampling failed. */
static struct workload *sampler_finish(struct sampler *sampler, bool succeeded, GPtrArray *files)
{
    g_autoptr(workload) workload = sampler->workload;
    struct batch batch = {
        .count = sampler->encoder.count,
        .snapshots = g_bytes_new(sampler->encoder.snapshots->str, sampler->encoder.snapshots->len),
        .truth = encoder_truth(&sampler->encoder),
        .files = g_ptr_array_ref(files),
    };
    workload->batch = g_memdup2(&batch, sizeof(batch));
    workload->return_addresses = g_hash_table_size(sampler->addresses);
    g_hash_table_unref(sampler->addresses);
    encoder_clear(&sampler->encoder);
    return succeeded ? g_steal_pointer(&workload) : NULL;
}

static struct workload *take_samples(const char *path, const char *name, unsigned wanted,
                                     GError **error)
{
    struct sampler sampler = {.wanted = wanted};
    g_autoptr(reader) reader =
        count_snapshots(path, &sampler.total, error) ? reader_open(path, error) : NULL;
    if (!reader)
        return NULL;
    sampler_start(&sampler, name, reader->arch);
    versions_set_all(&sampler.workload->tools, &reader->head.tools);
    bool sampled = sample_all(&sampler, reader, error) || fail_in(error, "%s: ", name);
    return sampler_finish(&sampler, sampled, reader->files);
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
    sampler_start(&sampler, intern_printf("%s, where all are exact", whole->name), whole->arch);
    versions_set_all(&sampler.workload->tools, &whole->tools);
    g_auto(replay) replay;
    for (replay_init(&replay, whole->arch, whole->batch); replay_next(&replay, NULL);)
        consider(&sampler, &replay);
    bool sampled = sampler.taken || fail(error, STATUS_BAD_INPUT,
                                         "%s: on no snapshot is every unwinder exact", whole->name);
    return sampler_finish(&sampler, sampled, whole->batch->files);
}
