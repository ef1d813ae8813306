#include "harness/export/export.h"
#include "harness/command/chosen_test.h"
#include "harness/command/guest_flags.h"
#include "harness/command/judging.h"
#include "harness/command/outputs.h"
#include "harness/support/files.h"
#include "harness/support/terminal.h"

static char *save_path, *core_path, *perf_path, *test_path;

static const GOptionEntry entries[] = {
    {"save", 0, 0, G_OPTION_ARG_FILENAME, &save_path, "Write one snapshot as a small reproducer",
     "FILE.swr"},
    {"core", 0, 0, G_OPTION_ARG_FILENAME, &core_path,
     "Write one snapshot as a core file, with OUT.root/", "OUT"},
    {"perf", 0, 0, G_OPTION_ARG_FILENAME, &perf_path,
     "Write every snapshot as perf.data, with OUT.root/", "OUT"},
    {"test", 0, 0, G_OPTION_ARG_FILENAME, &test_path,
     "Write one unwinder's walk as a test that needs no stepwind", "DIR"},
    {0},
};

static bool check_flags(char *const *operands, GError **error)
{
    if (!save_path && !core_path && !perf_path && !test_path)
        return fail(error, STATUS_BAD_INPUT, "say what to write: --save, --core, --perf or --test");
    return check_choice_flags(error) && (!test_path || check_test_directory(test_path, error)) &&
           CHECK_OUTPUTS(operands, error, save_path, core_path, perf_path);
}

/* Says on standard error what has been written, since the file itself may go to standard output. */
static void announce(const char *what, const char *path, const GString *command)
{
    g_autofree char *name = printable(path), *text = printable(command->str);
    say("wrote %s to %s. To read it:\n   %s", what, name, text);
}

static bool write_reproducer(struct inspection *inspection, int64_t number, GError **error)
{
    unsigned kept;
    if (!inspection_set_up(inspection, error) ||
        !save_reproducer(inspection->input->recording, number, inspection->usable,
                         &inspection->options.walk, save_path, &kept, error))
        return false;
    g_autoptr(GString) what = g_string_new(NULL), command = g_string_new(NULL);
    g_string_printf(what, "snapshot %" PRId64, number);
    if (kept > 1)
        g_string_append_printf(what, ", after %u that it depends on,", kept - 1);
    g_string_printf(command, " %s explain", own_command());
    append_flag(command, "", save_path);
    g_string_append_printf(command, " --snapshot %" PRId64, number);
    const struct column *first = inspection->usable->pdata[0];
    append_judging_flags(command, inspection->usable->len == 1 ? first->name : "");
    announce(what->str, save_path, command);
    return true;
}

static bool write_core(const struct inspection *inspection, int64_t number, GError **error)
{
    g_autoptr(position) position = position_open(inspection->input->recording, number, error);
    g_autofree char *program = NULL, *what = g_strdup_printf("snapshot %" PRId64, number);
    if (!position ||
        !export_core(position, inspection->options.walk.stack_size, core_path, &program, error))
        return false;
    g_autofree char *setting = g_strdup_printf("set sysroot %s.root", core_path);
    g_autofree char *root = g_strconcat(core_path, ".root", NULL);
    g_autoptr(GString) command = g_string_new(" gdb-multiarch -ex bt");
    g_autoptr(GString) other = g_string_new(" eu-stack");
    append_flag(command, "-iex", setting);
    append_flag(command, "--se", program);
    append_flag(command, "--core", core_path);
    announce(what, core_path, command);
    append_flag(other, "--core", core_path);
    append_flag(other, "--sysroot", root);
    g_autofree char *text = printable(other->str);
    (void)fprintf(stderr, "   %s\n", text);
    return true;
}

static bool write_perf_data(const struct inspection *inspection, int64_t number, GError **error)
{
    struct perf_export request = {choice_flags.snapshot != NO_SNAPSHOT ||
                                      narrows(&choice_flags.wanted),
                                  number, .stack_size = inspection->options.walk.stack_size};
    bool whole = export_perf_data(inspection->input->recording, &request, perf_path, error);
    g_autofree char *root = g_strconcat(perf_path, ".root", NULL);
    g_autofree char *what =
        g_strdup_printf("%" PRIu64 " sample%s", request.samples, request.samples > 1 ? "s" : "");
    g_autoptr(GString) command = g_string_new(" perf script");
    append_flag(command, "-i", perf_path);
    append_flag(command, "--symfs", root);
    if (request.samples)
        announce(what, perf_path, command);
    return whole;
}

static bool write_test_directory(struct inspection *inspection, const struct choice *choice,
                                 GError **error)
{
    g_auto(chosen_test) chosen = {0};
    if (!chosen_test_open(&chosen, inspection, choice, error))
        return false;
    if (!chosen.test.attempt->judged)
        return fail(error, STATUS_BAD_INPUT,
                    "snapshot %" PRIu64 " has no true chain for a test to expect; --save writes it "
                    "without one",
                    choice->snapshot);
    if (!export_test(&chosen.test, test_path, error))
        return false;
    g_autofree char *summary = test_summary(&chosen.test), *name = printable(test_path);
    say("wrote a test to %s, whose README says how to run it.\n   %s", name, summary);
    return true;
}

static bool choose(struct inspection *inspection, struct choice *choice, GError **error)
{
    if (test_path)
        return choose_for_test(inspection, choice, error);
    if (!save_path && !core_path && choice_flags.snapshot == NO_SNAPSHOT &&
        !narrows(&choice_flags.wanted))
        return true;
    return inspection_follow_flags(inspection, choice, error) &&
           (choice->found || !narrows(&choice_flags.wanted) || fail_none_wanted(error));
}

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {
        choice_entries,  entries, judging_entries, reuse_entries, guest_entries,
        program_entries, NULL};
    char **operands;
    if (!parse_options(invocation, tables, &operands, error) || !check_flags(operands, error))
        return STATUS_BAD_INPUT;
    g_autoptr(inspection) inspection = inspection_open(invocation, operands, error);
    struct choice choice = {0};
    bool written = inspection && choose(inspection, &choice, error) &&
                   (!save_path || write_reproducer(inspection, (int64_t)choice.snapshot, error)) &&
                   (!core_path || write_core(inspection, (int64_t)choice.snapshot, error)) &&
                   (!perf_path || write_perf_data(inspection, (int64_t)choice.snapshot, error)) &&
                   (!test_path || write_test_directory(inspection, &choice, error));
    g_autoptr(reader) reader = written ? reader_open(inspection->input->recording, error) : NULL;
    return reader && import_was_whole(reader, error) ? STATUS_EXPECTED : STATUS_BAD_INPUT;
}

const struct command export_command = {
    "export",
    "FILE|CELL",
    "Write snapshots as a small reproducer, a core file, perf.data or a test.\n"
    "It takes whatever check takes, or a cell of the matrix as ARCH/CASE/PROFILE.",
    "  stepwind export mine.swr --snapshot 41 --save bug.swr\n"
    "  stepwind export riscv64/plt/O2 --snapshot 41 --core plt.core\n"
    "  stepwind export mine.swr --perf perf.data --stack-size 8192\n"
    "  stepwind export arm64/cfi-register/O2 --unwinder libunwind --test bug\n",
    run,
};
