#include "harness/bench/workload.h"

#include "harness/recording/encoder.h"
#include "harness/worker/stopwatch.h"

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
    g_free(workload->name);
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

/* A recording keeps a stack at its deepest so far, and most of that is dead. */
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

static struct batch *finish_batch(const struct encoder *encoder, GPtrArray *files)
{
    struct batch batch = {
        .count = encoder->count,
        .snapshots = g_bytes_new(encoder->snapshots->str, encoder->snapshots->len),
        .truth = encoder_truth(encoder),
        .files = g_ptr_array_ref(files),
    };
    return g_memdup2(&batch, sizeof(batch));
}

static struct workload *take_samples(const char *path, const char *name, unsigned wanted,
                                     GError **error)
{
    g_autoptr(workload) workload = g_new0(struct workload, 1);
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    struct sampler sampler = {workload, .addresses = addresses, .wanted = wanted};
    g_autoptr(reader) reader =
        count_snapshots(path, &sampler.total, error) ? reader_open(path, error) : NULL;
    if (!reader)
        return NULL;
    workload->name = g_strdup(name);
    workload->arch = reader->arch;
    versions_set_all(&workload->tools, &reader->head.tools);
    encoder_init(&sampler.encoder, reader->arch);
    if (sample_all(&sampler, reader, error))
        workload->batch = finish_batch(&sampler.encoder, reader->files);
    else
        g_prefix_error(error, "%s: ", name);
    encoder_clear(&sampler.encoder);
    workload->return_addresses = g_hash_table_size(addresses);
    return workload->batch ? g_steal_pointer(&workload) : NULL;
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
    g_autoptr(workload) workload = g_new(struct workload, 1);
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    struct sampler sampler = {workload, .addresses = addresses, .dropped = dropped,
                              .wanted = whole->batch->count};
    *workload = (struct workload){g_strdup_printf("%s, where all are exact", whole->name),
                                  .arch = whole->arch};
    versions_set_all(&workload->tools, &whole->tools);
    encoder_init(&sampler.encoder, whole->arch);
    g_auto(replay) replay;
    for (replay_init(&replay, whole->arch, whole->batch); replay_next(&replay, NULL);)
        consider(&sampler, &replay);
    if (sampler.taken)
        workload->batch = finish_batch(&sampler.encoder, whole->batch->files);
    else
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT,
                    "%s: on no snapshot is every unwinder exact", whole->name);
    encoder_clear(&sampler.encoder);
    workload->return_addresses = g_hash_table_size(addresses);
    return workload->batch ? g_steal_pointer(&workload) : NULL;
}
