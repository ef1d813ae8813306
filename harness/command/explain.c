#include "harness/command/guest_flags.h"
#include "harness/command/inspection.h"
#include "harness/command/judging.h"
#include "harness/explain/disassembly.h"
#include "harness/report/console.h"
#include "harness/report/explanation_text.h"
#include "harness/support/files.h"

static gboolean whole_function, lines;

static const GOptionEntry entries[] = {
    {"whole-function", 0, 0, G_OPTION_ARG_NONE, &whole_function,
     "Show every instruction, however many", NULL},
    {"lines", 0, 0, G_OPTION_ARG_NONE, &lines,
     "Show inlined calls, and each instruction's source line", NULL},
    {0},
};

static bool report_no_mismatch(struct screen *screen, const struct input *input,
                               const struct choice *choice, GError **error)
{
    if (narrows(&choice_flags.wanted))
        return fail_none_wanted(error);
    if (choice->elsewhere) {
        screen_paragraph(screen, COLOUR_NONE, 0,
                         "Nothing to explain in the program itself. Other code has a wrong or "
                         "missing row, which `check` names and --at shows.");
        return true;
    }
    screen_paragraph(screen, COLOUR_NONE, 0,
                     "Nothing to explain: %s exact at all %" PRIu64 " snapshots. --snapshot "
                     "shows one anyway%s.",
                     judging_flags.columns ? "every walk is" : "the DWARF unwinders are",
                     choice->judged,
                     judging_flags.columns ? "" : ", and --unwinder fp tries frame pointers");
    if (choice->passed_over)
        screen_paragraph(screen, COLOUR_NONE, 0,
                         "Some walks have a flaw that fails only against a baseline. `check` names "
                         "its kind, and --kind shows it.");
    if (reuse_for(input))
        screen_paragraph(screen, COLOUR_DIM, 0, REUSE_WARNING);
    return true;
}

/* Damage elsewhere in the recording is a failure, but the explanation is shown all the same. */
static bool explain(struct screen *screen, const struct inspection *inspection,
                    const struct position *position, const struct choice *choice, GError **error)
{
    const struct input *input = inspection->input;
    g_autofree char *objdump = find_objdump(input->tools, input->arch);
    struct explain_request request = {position,
                                      choice,
                                      inspection->options,
                                      inspection->voters,
                                      objdump,
                                      choice && choice->column ? &choice->key : NULL,
                                      lines,
                                      reuse_for(input)};
    g_autoptr(explanation) explanation = explanation_new(&request, error);
    if (!explanation)
        return false;
    render_explanation(screen, explanation, whole_function);
    if (explanation_has_blame(explanation)) {
        g_autoptr(GString) command = g_string_new(own_command());
        g_string_append_printf(command, " export%s --snapshot %" PRIu64, input->words->str,
                               position->replay.number);
        append_judging_flags(command, explanation->attempt->column->name);
        g_string_append_printf(command, " --save bug.swr%s", input->guest_words->str);
        render_advice(screen, explanation, command->str);
    }
    return pass_on(error, g_steal_pointer(&explanation->incomplete));
}

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {
        choice_entries,  entries, judging_entries, reuse_entries, guest_entries,
        program_entries, NULL};
    char **operands;
    if (!parse_options(invocation, tables, &operands, error) || !check_choice_flags(error))
        return STATUS_BAD_INPUT;
    g_autoptr(inspection) inspection = inspection_open(invocation, operands, error);
    struct choice choice;
    if (!inspection || !inspection_set_up(inspection, error) ||
        !inspection_follow_flags(inspection, &choice, error))
        return STATUS_BAD_INPUT;
    g_autoptr(position) position =
        position_open(inspection->input->recording, (int64_t)choice.snapshot, error);
    if (!position)
        return STATUS_BAD_INPUT;
    g_autoptr(GString) text = g_string_new(NULL);
    struct screen screen = {text, colour_is_wanted()};
    bool fine = !choice.found && (!inspection->input->lacks_truth || narrows(&choice_flags.wanted))
                    ? report_no_mismatch(&screen, inspection->input, &choice, error)
                    : explain(&screen, inspection, position,
                              choice_flags.snapshot == NO_SNAPSHOT ? &choice : NULL, error);
    progress_clear();
    printf("%s", text->str);
    return fine ? STATUS_EXPECTED : STATUS_BAD_INPUT;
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
