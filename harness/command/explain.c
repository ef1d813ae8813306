#include "harness/command/guest_flags.h"
#include "harness/command/judging.h"
#include "harness/command/subject.h"
#include "harness/explain/explanation.h"
#include "harness/explain/words.h"
#include "harness/support/files.h"

#include <inttypes.h>

static gint64 snapshot = NO_SNAPSHOT;
static struct wanted wanted;
static gboolean whole_function;

static const GOptionEntry entries[] = {
    {"snapshot", 0, 0, G_OPTION_ARG_INT64, &snapshot,
     "This snapshot, not the worst culprit's first", "N"},
    {"at", 0, 0, G_OPTION_ARG_FILENAME, &wanted.function, "Only culprits in this function", "FUNC"},
    {"cause", 0, 0, G_OPTION_ARG_FILENAME, &wanted.cause, "Only mismatches with this cause",
     "CAUSE"},
    {"whole-function", 0, 0, G_OPTION_ARG_NONE, &whole_function,
     "Show every instruction, however many", NULL},
    {0},
};

/* Breaks lines between words, in the way that a shell reads back. */
static char *fold_command(const char *command)
{
    g_auto(GStrv) words = NULL;
    GString *folded = g_string_new("   ");
    size_t line = 0;
    g_shell_parse_argv(command, NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        g_autoptr(GString) piece = g_string_new(NULL);
        append_flag(piece, "", *word);
        if (g_str_has_prefix(*word, "--") && word[1] && !g_str_has_prefix(word[1], "--"))
            append_flag(piece, "", *++word);
        g_autofree char *text = printable(piece->str);
        int room = SCREEN_WIDTH - (word[1] ? (int)strlen(" \\") : 0);
        if (folded->len > strlen("   ") &&
            text_width(folded->str + line) + text_width(text) > room) {
            line = g_string_append(folded, " \\\n")->len;
            g_string_append(folded, "       ");
        }
        g_string_append(folded, text);
    }
    return g_string_free(folded, false);
}

static char *reproducer_command(const void *data, const struct column *column, uint64_t number)
{
    const struct input *input = data;
    g_autoptr(GString) command = g_string_new(own_command());
    g_string_append_printf(command, " export%s --snapshot %" PRIu64, input->words->str, number);
    append_judging_flags(command, column->name);
    g_string_append_printf(command, " --save bug.swr%s", input->guest_words->str);
    return fold_command(command->str);
}

static enum status report_no_mismatch(const struct choice *choice, GError **error)
{
    progress_clear();
    if (wanted.cause)
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT, "no mismatch%s%s has the cause '%s'",
                    wanted.function ? " in " : "", wanted.function ? wanted.function : "",
                    wanted.cause);
    else if (wanted.function)
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT,
                    "no mismatch has its culprit in a function named '%s'", wanted.function);
    else
        print_paragraph(COLOUR_NONE, 0,
                        "Nothing to explain: %s exact at all %" PRIu64 " snapshots. --snapshot "
                        "shows one anyway%s.",
                        judging_flags.columns ? "every walk is" : "the DWARF unwinders are",
                        choice->judged,
                        judging_flags.columns ? "" : ", and --unwinder fp tries frame pointers");
    return STATUS_EXPECTED;
}

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {entries, judging_entries, guest_entries, program_entries, NULL};
    char **operands;
    if (!parse_options(invocation, tables, &operands, error) ||
        (narrows(&wanted) && snapshot != NO_SNAPSHOT &&
         !fail(error, STATUS_BAD_INPUT, "%s and --snapshot each choose a snapshot; give one",
               wanted.function ? "--at" : "--cause")))
        return STATUS_BAD_INPUT;
    g_autoptr(subject) subject = subject_open(invocation, operands, error);
    struct choice choice = {.found = true, .snapshot = snapshot};
    if (!subject || !subject_set_up(subject, error) ||
        (snapshot == NO_SNAPSHOT && !subject_choose(subject, &wanted, &choice, error)))
        return STATUS_BAD_INPUT;
    g_autoptr(position) position =
        position_open(subject->input->recording, (int64_t)choice.snapshot, error);
    if (!position)
        return STATUS_BAD_INPUT;
    if (!choice.found && (!subject->input->lacks_truth || narrows(&wanted)))
        return report_no_mismatch(&choice, error);
    struct explanation explanation = {.position = position,
                                      .choice = snapshot == NO_SNAPSHOT ? &choice : NULL,
                                      .columns = subject->usable,
                                      .voters = subject->voters,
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
    "  stepwind explain arm64/noreturn/O2 --unwinder libunwind --cause stale-cache\n"
    "  stepwind explain mine.c --arch ppc64le --at parse --whole-function\n",
    run,
};
