#include "harness/command/guest_flags.h"
#include "harness/command/judging.h"
#include "harness/command/subject.h"
#include "harness/explain/explanation.h"
#include "harness/explain/words.h"
#include "harness/support/files.h"

#include <inttypes.h>

static gint64 snapshot = NO_SNAPSHOT;
static char *function;
static gboolean whole_function;

static const GOptionEntry entries[] = {
    {"snapshot", 0, 0, G_OPTION_ARG_INT64, &snapshot,
     "This snapshot, not the worst culprit's first", "N"},
    {"at", 0, 0, G_OPTION_ARG_FILENAME, &function, "Only culprits in this function", "FUNC"},
    {"whole-function", 0, 0, G_OPTION_ARG_NONE, &whole_function,
     "Show every instruction, however many", NULL},
    {0},
};

/* A long one is folded before its options, in the way that a shell reads back. */
static char *reproducer_command(const void *data, const struct unwinder *unwinder, uint64_t number)
{
    const struct input *input = data;
    g_autofree char *start = g_strconcat("    ", own_command(), " export", input->words->str, NULL);
    g_autoptr(GString) rest = g_string_new(NULL);
    g_string_printf(rest, " --snapshot %" PRIu64, number);
    append_judging_flags(rest, unwinder->name);
    g_string_append_printf(rest, " --save bug.swr%s", input->guest_words->str);
    g_autofree char *head = printable(start), *tail = printable(rest->str);
    bool fits = text_width(head) + text_width(tail) <= SCREEN_WIDTH;
    return g_strconcat(head, fits ? "" : " \\\n       ", tail, NULL);
}

static enum status report_no_mismatch(const struct choice *choice, GError **error)
{
    progress_clear();
    if (function)
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT,
                    "no mismatch has its culprit in a function named '%s'", function);
    else
        print_paragraph(COLOUR_NONE, 0,
                        "Nothing to explain: %s exact at all %" PRIu64 " snapshots. --snapshot "
                        "shows one anyway%s.",
                        judging_flags.unwinders ? "every walk is" : "the DWARF unwinders are",
                        choice->judged,
                        judging_flags.unwinders ? "" : ", and --unwinder fp tries frame pointers");
    return STATUS_EXPECTED;
}

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {entries, judging_entries, guest_entries, program_entries, NULL};
    char **operands;
    if (!parse_options(invocation, tables, &operands, error) ||
        (function && snapshot != NO_SNAPSHOT &&
         !fail(error, STATUS_BAD_INPUT, "--at and --snapshot each choose a snapshot; give one")))
        return STATUS_BAD_INPUT;
    g_autoptr(subject) subject = subject_open(invocation, operands, error);
    struct choice choice = {.found = true, .snapshot = snapshot};
    if (!subject || !subject_set_up(subject, error) ||
        (snapshot == NO_SNAPSHOT && !subject_choose(subject, function, &choice, error)))
        return STATUS_BAD_INPUT;
    g_autoptr(moment) moment =
        moment_open(subject->input->recording, (int64_t)choice.snapshot, error);
    if (!moment)
        return STATUS_BAD_INPUT;
    if (!choice.found && (!subject->input->lacks_truth || function))
        return report_no_mismatch(&choice, error);
    struct explanation explanation = {.moment = moment,
                                      .choice = snapshot == NO_SNAPSHOT ? &choice : NULL,
                                      .unwinders = subject->usable,
                                      .witnesses = subject->witnesses,
                                      .walk = subject->options.walk,
                                      .whole_function = whole_function,
                                      .export_command = reproducer_command,
                                      .data = subject->input};
    return print_explanation(&explanation, error) ? STATUS_EXPECTED : STATUS_BAD_INPUT;
}

const struct command explain_command = {
    "explain",
    "FILE|CELL",
    "Show where a walk goes wrong, the CFI and the code there, and whose fault it is.\n"
    "It takes whatever check takes, or a cell of the matrix as ARCH/CASE/PROFILE.",
    "  stepwind explain riscv64/plt/O2 --unwinder libdw\n"
    "  stepwind explain mine.swr --snapshot 41\n"
    "  stepwind explain mine.c --arch ppc64le --at parse --whole-function\n",
    run,
};
