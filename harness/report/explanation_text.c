#include "harness/report/explanation_text.h"

#include "harness/support/process.h"

static const char *const blame_meanings[] = {
    [BLAME_UNWINDER] = "the tables are right, and the unwinder is wrong",
    [BLAME_TABLES] = "the CFI contradicts what the code did",
    [BLAME_NO_TABLES] = "nothing describes this instruction",
    [BLAME_EMULATOR] = "QEMU's vDSO or signal frame, which a kernel would not show",
    [BLAME_METHOD] = "inherent in this way of unwinding",
    [BLAME_PROGRAM] = "the program has hidden or faked a caller",
    [BLAME_PERF] = "the library alone gets this right, and perf does not",
    [BLAME_UNKNOWN] = "not explained, so perhaps a fault of stepwind's",
};

static const char *outcome_text(const struct attempt *attempt)
{
    static const char *const verbs[] = {
        [KIND_TRUNCATED] = "stops short of",
        [KIND_MISSING_FRAME] = "misses",
        [KIND_EXTRA_FRAME] = "adds an extra",
        [KIND_WRONG_FRAME] = "gives a wrong",
        [KIND_CRASH] = "crashes before",
        [KIND_HANG] = "hangs before",
        [KIND_WRONG_SP] = "is exact, but has a wrong sp in",
        [KIND_WRONG_REGISTER] = "is exact, but has a wrong register in",
        [KIND_WRONG_FLOAT] = "is exact, but has a wrong floating-point register in",
        [KIND_WRONG_MARK] = "is exact, but puts a wrong mark on",
        [KIND_OUTER_FRAMES] = "is exact in the window, but loses",
        [KIND_ERROR_AT_END] = "is exact, but reports an error in place of",
        [KIND_OVERRUN] = "is exact, but runs past the end of the stack from",
        [KIND_LOOP] = "is exact, but goes in circles from"};
    const char *name = attempt->column->name;
    if (attempt->column->origin == ORIGIN_JUDGE && attempt->judged)
        return attempt->exact ? "the row is right"
               : attempt->verdict.row
                   ? intern_printf("the row of frame %zu is wrong", attempt->verdict.culprit)
                   : "no row covers it";
    if (!attempt_is_wrong(attempt))
        return intern_printf("%s is %s", name, attempt->judged ? "exact" : "not judged");
    return intern_printf("%s %s frame %zu", name, verbs[attempt->verdict.kind],
                         attempt->exact ? attempt->verdict.shown : attempt->verdict.agreed);
}

static void render_title(struct screen *screen, const struct position *position,
                         const char *outcome)
{
    const struct reader *reader = position->reader;
    const char *profile = reader->head.profile;
    screen_paragraph(screen, COLOUR_BOLD, 0, "%s %s%s%s, snapshot %" PRIu64 ": %s",
                     reader->arch->name, head_name(&reader->head, "guest"), profile ? "/" : "",
                     profile ? profile : "", position->replay.number, outcome);
}

static void render_others(struct screen *screen, const GPtrArray *attempts,
                          const struct attempt *attempt)
{
    g_autoptr(GString) exact = g_string_new(NULL), wrong = g_string_new(NULL);
    FOR_EACH (const struct attempt, other, attempts) {
        GString *list = other->exact ? exact : wrong;
        const char *title = other->exact     ? "Exact here:"
                            : attempt->exact ? "Wrong:"
                                             : "Also wrong:";
        if (other != attempt)
            g_string_append_printf(list, "%s %s", list->len ? "," : title, other->column->name);
    }
    if (attempts->len > 1)
        screen_paragraph(screen, COLOUR_NONE, 0, "%s%s%s.", exact->str,
                         exact->len && wrong->len ? ". " : "", wrong->str);
}

static void render_other_flaws(struct screen *screen, const struct replay *replay,
                               const struct attempt *attempt)
{
    const struct verdict *shown = attempt->wrong ? &attempt->verdict : NULL;
    FOR_EACH (const struct verdict, flaw, attempt->exact ? attempt->faults : NULL)
        if (!shown || flaw->kind != shown->kind || flaw->culprit != shown->culprit)
            screen_paragraph(screen, COLOUR_NONE, 0, "%s flaw: %s in %s, with the cause %s.",
                             shown ? "Another" : "It has a", kind_names[flaw->kind],
                             miss_of(replay, flaw).key.name, cause_names[flaw->cause]);
}

static void render_summary(struct screen *screen, const struct explanation *explanation)
{
    const struct choice *choice = explanation->request.choice;
    const struct attempt *attempt = explanation->attempt;
    const struct loss *loss = &explanation->loss;
    const struct unjudged_reason *reason =
        &unjudged_reasons[explanation->request.position->replay.truth.unjudged];
    render_title(screen, explanation->request.position, outcome_text(attempt));
    if (choice && choice->column)
        screen_paragraph(screen, COLOUR_NONE, 0,
                         "This culprit and cause account for %" PRIu64 " of %" PRIu64 " snapshots.",
                         choice->alike, choice->judged);
    render_other_flaws(screen, &explanation->request.position->replay, attempt);
    if (attempt->judged)
        render_others(screen, explanation->attempts, attempt);
    else if (loss->reason)
        screen_paragraph(
            screen, COLOUR_YELLOW, 0,
            "The truth is lost here, so nobody is blamed. The instruction at 0x%" PRIx64
            " in %s (%s) %s.",
            loss->address, loss->name, loss->module, reason->loss);
    else
        screen_paragraph(screen, COLOUR_NONE, 0, "This is %s, so no chain is true.",
                         reason->phrase);
}

static void render_votes(struct screen *screen, const struct disagreement *disagreement,
                         const struct choice *choice)
{
    g_autoptr(GString) with = g_string_new(NULL), against = g_string_new(NULL);
    for (int i = 0; i < (int)disagreement->columns->len; i++) {
        const struct answer *answer = &disagreement->answers[i];
        GString *side = answer->agrees ? with : against;
        g_string_append_printf(side, "%s%s", side->len ? ", " : "",
                               disagreement_name(disagreement, i));
        if (!answer->agrees)
            g_string_append_printf(side, " (%s)", kind_names[answer->kind]);
    }
    if (choice && choice->found)
        screen_paragraph(screen, COLOUR_NONE, 0,
                         "It disagrees like this at %" PRIu64 " of %" PRIu64 " snapshots.",
                         choice->alike, choice->judged);
    else if (choice)
        screen_paragraph(screen, COLOUR_NONE, 0,
                         "This is the first of %" PRIu64 " snapshots, none of which is disputed.",
                         choice->judged);
    screen_paragraph(screen, COLOUR_NONE, 0, "For the prevailing chain: %s. Against it: %s.",
                     with->len ? with->str : "none", against->len ? against->str : "none");
    screen_paragraph(
        screen, COLOUR_DIM, 0,
        "libdw+, libunwind+ and cached share the assist layer, and count as one voice. "
        "A raw library has none in a step for which there is no CFI.");
}

static void render_disagreement(struct screen *screen, const struct explanation *explanation)
{
    const struct disagreement *disagreement = explanation->disagreement;
    const struct position *position = explanation->request.position;
    int index = disagreement->dissenting;
    const char *outcome =
        index < 0
            ? (disagreement->prevailing < 0 ? "nothing to compare" : "no disagreement")
            : intern_printf("%s disagrees, %s at frame %zu", disagreement_name(disagreement, index),
                            kind_names[disagreement->answers[index].kind],
                            disagreement->answers[index].shared);
    render_title(screen, position, outcome);
    screen_paragraph(
        screen, COLOUR_NONE, 0,
        "There is no truth in this input, so the unwinders are only compared with each "
        "other%s.",
        index >= 0 && disagreement->answers[index].departs ? "" : ", and nothing is blamed");
    if (disagreement->missing)
        screen_paragraph(screen, COLOUR_YELLOW, 0,
                         "Nothing is compared beyond %s, which is missing.", disagreement->missing);
    if (disagreement->prevailing >= 0)
        render_votes(screen, disagreement, explanation->request.choice);
    else if (!can_be_unwound(&position->replay.snapshot))
        screen_paragraph(
            screen, COLOUR_NONE, 0,
            "This sample has no registers and stack to unwind. perf records those with "
            "--call-graph dwarf.");
}

static void render_history(struct screen *screen, const GArray *history)
{
    g_autoptr(GString) numbers = g_string_new(NULL);
    FOR_EACH (const uint64_t, number, history)
        g_string_append_printf(numbers, "%s%" PRIu64, numbers->len ? ", " : "", *number);
    screen_paragraph(screen, COLOUR_NONE, 2, "A walk of snapshot%s %s is enough to bring it on.",
                     history->len > 1 ? "s" : "", numbers->str);
}

static void render_cause(struct screen *screen, enum blame blame, enum cause cause)
{
    g_autofree char *component = cause_text(cause, "component");
    g_autofree char *account = cause_text(cause, "explanation");
    screen_paragraph(screen, COLOUR_BOLD, 0, "Blame: %s (%s)", blame_names[blame],
                     blame_meanings[blame]);
    screen_paragraph(screen, COLOUR_NONE, 2, "Cause: %s.%s%s%s %s", cause_names[cause],
                     component ? " At fault: " : "", component ? component : "",
                     component ? "." : "", account ? account : "");
}

/* perf can be held against its own library, even with no truth. */
static void render_departure(struct screen *screen, const struct disagreement *disagreement)
{
    int index = disagreement->dissenting;
    enum cause cause = index < 0 ? CAUSE_DISAGREEMENT : answer_cause(&disagreement->answers[index]);
    if (cause == CAUSE_DISAGREEMENT)
        return;
    g_autofree char *advice = cause_text(cause, "advice");
    screen_newline(screen);
    render_cause(screen, cause_blame(cause), cause);
    if (advice)
        screen_paragraph(screen, COLOUR_NONE, 2, "%s", advice);
}

static void render_blame(struct screen *screen, const struct explanation *explanation)
{
    const struct verdict *verdict = &explanation->attempt->verdict;
    render_cause(screen, verdict->blame, verdict->cause);
    if (explanation->history)
        render_history(screen, explanation->history);
    if (explanation->concerns_emulator && verdict->blame != BLAME_EMULATOR)
        screen_paragraph(screen, COLOUR_NONE, 2,
                         "The vDSO and signal frames are QEMU's, not a kernel's.");
}

void render_explanation(struct screen *screen, const struct explanation *explanation, bool whole)
{
    if (explanation->attempt)
        render_summary(screen, explanation);
    else
        render_disagreement(screen, explanation);
    if (explanation->chains[0].frames) {
        screen_newline(screen);
        render_chains(screen, explanation);
    }
    if (explanation->evidence) {
        screen_newline(screen);
        render_evidence(screen, explanation->evidence);
        screen_newline(screen);
        render_code(screen, explanation, whole);
    }
    if (explanation_has_blame(explanation)) {
        screen_newline(screen);
        render_blame(screen, explanation);
    }
    if (explanation->disagreement)
        render_departure(screen, explanation->disagreement);
}

/* Breaks lines between words, in the way that a shell reads back. */
static char *fold_command(const char *command)
{
    g_auto(GStrv) words = NULL;
    GString *folded = g_string_new("   ");
    size_t line = 0;
    g_shell_parse_argv(command, NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        bool has_value =
            g_str_has_prefix(*word, "--") && word[1] && !g_str_has_prefix(word[1], "--");
        g_autofree char *first = shell_word(*word), *value = has_value ? shell_word(*++word) : NULL;
        g_autofree char *piece = g_strjoin(" ", "", first, value, NULL), *text = printable(piece);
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

void render_advice(struct screen *screen, const struct explanation *explanation,
                   const char *export_command)
{
    g_autofree char *advice = cause_text(explanation->attempt->verdict.cause, "advice");
    g_autofree char *folded = fold_command(export_command);
    screen_paragraph(screen, COLOUR_BOLD, 0, "What to do");
    if (advice)
        screen_paragraph(screen, COLOUR_NONE, 2, "%s", advice);
    screen_paragraph(screen, COLOUR_NONE, 2, "To send this snapshot to someone, as one file:");
    screen_print(screen, COLOUR_NONE, "%s\n", folded);
}
