/* The test of one of perf's paths: the samples as its column gave them to perf, and the true chain.
 */
#include "harness/export/test_parts.h"
#include "harness/recording/perf_writer.h"
#include "harness/support/files.h"
#include "harness/support/terminal.h"
#include "harness/worker/perf_walks.h"

struct samples {
    struct perf_writer *writer;
    GArray *modules;
};

static bool add_sample(void *argument, const struct replay *replay, GError **error)
{
    const struct samples *samples = argument;
    struct snapshot snapshot = replay->snapshot;
    snapshot.modules = samples->modules;
    return perf_writer_add(samples->writer, &snapshot, perf_sample_id_of(replay), error);
}

static bool write_samples(const struct test *test, const struct excerpt *excerpt,
                          const char *directory, GError **error)
{
    const struct reader *reader = test->position->reader;
    g_autofree char *path = g_build_filename(directory, PERF_DATA_FILE, NULL);
    g_autofree char *root_path = g_build_filename(directory, PERF_ROOT, NULL);
    g_autoptr(output) output = output_open(path, error);
    if (!output)
        return false;
    g_mkdir_with_parents(root_path, 0777);
    g_auto(binary_root) root = binary_root_at(root_path, head_program(&reader->head, "guest"));
    struct perf_settings settings = {reader->arch, arch_machine(reader->arch), 1,
                                     test->attempt->walk.perf->stack_size};
    g_autoptr(perf_writer) writer = perf_writer_new(output->stream, &root, settings);
    g_autoptr(GArray) modules = excerpt_modules(excerpt);
    if (!excerpt_for_each(excerpt, add_sample, &(struct samples){writer, modules}, error))
        return false;
    perf_writer_finish(writer);
    return output_commit(output, error);
}

/* The address itself, if it is in no binary. */
static uint64_t offset_in_binary(const GArray *modules, uint64_t address)
{
    const struct module *module = module_at(modules, address);
    FOR_EACH (const struct segment, segment, module ? module->file->segments : NULL)
        if (address - module->bias - segment->address <= segment->file_size && segment->executable)
            return address - module->bias - segment->address + segment->offset;
    return address;
}

static bool write_expected_chain(const struct test *test, const char *directory, GError **error)
{
    const struct replay *replay = &test->position->replay;
    g_autoptr(GString) text =
        g_string_new("# Each true frame's address, offset in its binary, and place\n");
    for (size_t level = 0; level < expected_depth(test); level++) {
        uint64_t pc = replay_frame(replay, level)->registers[replay->snapshot.arch->pc];
        g_autofree char *place = true_place(replay, level), *shown = printable(place);
        g_string_append_printf(text, "0x%" PRIx64 " 0x%" PRIx64 " %s\n", pc,
                               offset_in_binary(replay->snapshot.modules, pc), shown);
    }
    g_string_append(text, expects_ending(test) ? "end\n" : "");
    return write_test_file(directory, "expected.txt", text->str, text->len, error);
}

static bool write_for_perf(const struct test *test, const struct excerpt *excerpt,
                           const char *directory, GError **error)
{
    uint64_t number = perf_sample_id_of(excerpt->last).number;
    g_autofree char *settings = g_strdup_printf(
        "style=%s\ntime=%" PRIu64 ".%06" PRIu64 "\n", test->attempt->column->back_end,
        1 + number / G_USEC_PER_SEC, number % G_USEC_PER_SEC);
    return write_samples(test, excerpt, directory, error) &&
           write_expected_chain(test, directory, error) &&
           copy_test_source("unwind/reproducer/perf.sh", directory, "run.sh", error) &&
           write_test_file(directory, "settings.sh", settings, strlen(settings), error);
}

const struct test_form perf_test_form = {
    write_for_perf,
    "    ./run.sh         with the perf on the PATH\n"
    "    ./run.sh PERF    with this one\n\n"
    "The sample is the last in perf.data, and root/ has its binaries, for --symfs.\n"
    "expected.txt has the true chain. A perf before 7.0 unwinds only the\n"
    "architecture that it was built for.\n"};
