#include "harness/export/export.h"

#include "harness/export/sysroot.h"
#include "harness/recording/perf_writer.h"

struct exporting {
    struct perf_writer *writer;
    struct perf_export *request;
};

static bool add_snapshot(struct exporting *exporting, const struct replay *replay, GError **error)
{
    bool added =
        perf_writer_add(exporting->writer, &replay->snapshot, perf_sample_id_of(replay), error);
    exporting->request->samples += added;
    return added;
}

static bool add_batch(void *exporting, const struct reader *reader, const struct batch *batch,
                      GError **error)
{
    g_auto(replay) replay;
    GError *cause = NULL;
    replay_init(&replay, reader->arch, batch);
    while (replay_next(&replay, &cause) && add_snapshot(exporting, &replay, &cause))
        continue;
    return pass_on(error, cause);
}

bool export_perf_data(const char *recording, struct perf_export *request, const char *path,
                      GError **error)
{
    g_autoptr(position) first = request->one_snapshot
                                    ? position_open(recording, request->snapshot, error)
                                    : position_open_first(recording, error);
    g_autoptr(export_target) target =
        first ? export_target_open(path, head_program(&first->reader->head, "guest"), error) : NULL;
    if (!target)
        return false;
    const struct arch *arch = first->reader->arch;
    g_autoptr(perf_writer) writer = perf_writer_new(
        target->output->stream, &target->draft,
        (struct perf_settings){arch, request->as_kernel ? arch_machine(arch) : arch->perf_machine,
                               MAX(first->reader->head.stride, 1), request->stack_size});
    struct exporting exporting = {writer, request};
    bool whole = request->one_snapshot ? add_snapshot(&exporting, &first->replay, error)
                                       : for_each_batch(recording, add_batch, &exporting, error);
    perf_writer_finish(writer);
    if (!request->samples || !export_target_commit(target, whole ? error : NULL))
        request->samples = 0;
    return whole && request->samples;
}
