#include "harness/explain/explanation.h"

#include "harness/explain/annotation.h"
#include "harness/explain/disagreement.h"
#include "harness/explain/evidence.h"
#include "harness/explain/marks.h"
#include "harness/explain/side_by_side.h"
#include "harness/explain/words.h"
#include "harness/export/excerpt.h"
#include "harness/report/chains.h"
#include "harness/results/causes.h"
#include "harness/support/files.h"
#include "harness/toolchain/objdump.h"

#include <inttypes.h>

static const char *const blame_meanings[] = {
    [BLAME_UNWINDER] = "the tables are right, and the unwinder is wrong",
    [BLAME_TABLES] = "the CFI contradicts what the code did",
    [BLAME_NO_TABLES] = "nothing describes this instruction",
    [BLAME_EMULATOR] = "QEMU's vDSO or signal frame, which a kernel would not show",
    [BLAME_METHOD] = "inherent in this way of unwinding",
    [BLAME_UNKNOWN] = "not explained, so perhaps a fault of stepwind's",
};

static char *outcome_text(const struct attempt *attempt)
{
    static const char *const deeds[] = {
        [KIND_TRUNCATED] = "stops short of",  [KIND_MISSING_FRAME] = "misses",
        [KIND_EXTRA_FRAME] = "adds an extra", [KIND_WRONG_FRAME] = "gives a wrong",
        [KIND_CRASH] = "crashes before",      [KIND_HANG] = "hangs before"};
    const char *name = attempt->column->name;
    if (!attempt_is_wrong(attempt))
        return g_strdup_printf("%s is %s", name, attempt->judged ? "exact" : "not judged");
    return g_strdup_printf("%s %s frame %zu", name, deeds[attempt->verdict.kind],
                           attempt->verdict.agreed);
}

static void print_title(const struct position *position, const char *outcome)
{
    const struct reader *reader = position->reader;
    const char *profile = reader->head.profile;
    print_paragraph(COLOUR_BOLD, 0, "%s %s%s%s, snapshot %" PRIu64 ": %s", reader->arch->name,
                    head_name(&reader->head, "guest"), profile ? "/" : "", profile ? profile : "",
                    position->replay.number, outcome);
}

static void print_others(const GPtrArray *attempts, const struct attempt *subject)
{
    g_autoptr(GString) exact = g_string_new(NULL), wrong = g_string_new(NULL);
    for (unsigned i = 0; i < attempts->len; i++) {
        const struct attempt *other = attempts->pdata[i];
        GString *list = other->exact ? exact : wrong;
        const char *title = other->exact     ? "Exact here:"
                            : subject->exact ? "Wrong:"
                                             : "Also wrong:";
        if (other != subject)
            g_string_append_printf(list, "%s %s", list->len ? "," : title, other->column->name);
    }
    if (attempts->len > 1)
        print_paragraph(COLOUR_NONE, 0, "%s%s%s.", exact->str, exact->len && wrong->len ? ". " : "",
                        wrong->str);
}

static void print_summary(const struct explanation *explanation, const GPtrArray *attempts,
                          const struct attempt *subject)
{
    const struct choice *choice = explanation->choice;
    g_autofree char *title = outcome_text(subject);
    print_title(explanation->position, title);
    if (choice)
        print_paragraph(COLOUR_NONE, 0,
                        "This culprit and cause account for %" PRIu64 " of %" PRIu64 " snapshots.",
                        choice->alike, choice->judged);
    if (subject->judged)
        print_others(attempts, subject);
    else
        print_paragraph(COLOUR_NONE, 0, "Context is being switched here, so no chain is true.");
}

/* What it means that the recording has no snapshot at an instruction. */
static const char *absence_text(const struct reader *reader)
{
    if (reader->head.excerpt)
        return "not in this excerpt";
    return reader->head.stride > 1 ? "never sampled" : "never run";
}

static void print_code_heading(const struct routine *routine)
{
    g_autofree char *line = source_line(routine->place.module, routine->focus + routine->bias);
    const struct place *place = &routine->place;
    if (routine->is_function)
        print_paragraph(COLOUR_BOLD, 0, "Code of %s, at 0x%" PRIx64 " in %s%s%s",
                        place->symbol ? place->symbol->name : "a function with no symbol",
                        routine->start, place_module_name(*place), line ? ", " : "",
                        line ? line : "");
    else
        print_paragraph(COLOUR_BOLD, 0, "Code with no symbol, in %s",
                        place->module ? place_module_name(*place) : "no file");
}

/* Instructions are marked unless `unwinder` is NULL. */
static bool print_code(const struct explanation *explanation, uint64_t pc, enum frame_kind kind,
                       const struct column *column, GError **error)
{
    const struct position *position = explanation->position;
    const struct arch *arch = position->reader->arch;
    g_autoptr(routine) routine = routine_new(&position->replay.snapshot, pc, kind);
    if (!routine) {
        print_paragraph(COLOUR_BOLD, 0, "The snapshot holds no code at 0x%" PRIx64, pc);
        return true;
    }
    g_autoptr(GError) trouble = NULL;
    g_autofree char *objdump = find_objdump(explanation->walk.tools, arch);
    g_autoptr(GHashTable) texts = objdump ? disassemble(objdump, routine, &trouble) : NULL;
    routine_decode(routine, texts);
    bool whole = !column || mark_routine(routine, position, column, &explanation->walk, error);
    struct annotation_options options = {explanation->whole_function,
                                         column ? absence_text(position->reader) : NULL};
    print_code_heading(routine);
    print_annotation(routine, &options);
    if (trouble)
        print_paragraph(COLOUR_YELLOW, 2, "These are raw words: %s.", trouble->message);
    if (!objdump) {
        print_paragraph(COLOUR_YELLOW, 2,
                        "These are raw words, since there is no objdump for %s. Put a "
                        "TRIPLET-objdump on PATH, or run:",
                        arch->name);
        printf("    %s setup --arch %s\n", own_command(), arch->name);
    }
    return whole;
}

static void print_history(const struct explanation *explanation, const struct attempt *attempt)
{
    const struct position *position = explanation->position;
    g_autoptr(excerpt) excerpt = excerpt_new(&position->replay);
    g_autoptr(GString) numbers = g_string_new(NULL);
    bool reproduces = false;
    if (!excerpt_add_history(excerpt, attempt, &explanation->walk, NULL) ||
        !excerpt_reproduces(excerpt, attempt, &explanation->walk, &reproduces, NULL) ||
        !reproduces || !excerpt->earlier->len)
        return;
    for (unsigned i = 0; i < excerpt->earlier->len; i++)
        g_string_append_printf(numbers, "%s%" PRIu64, i ? ", " : "",
                               position->batch->first +
                                   g_array_index(excerpt->earlier, uint32_t, i));
    print_paragraph(COLOUR_NONE, 2, "A walk of snapshot%s %s is enough to bring it on.",
                    excerpt->earlier->len > 1 ? "s" : "", numbers->str);
}

static bool concerns_emulator(const struct replay *replay, size_t level)
{
    const struct module *module = module_at(replay->snapshot.modules, replay_place(replay, level));
    return replay->batch->emulated &&
           ((module && module->file->vdso) ||
            (level + 1 < replay_depth(replay) &&
             replay_frame(replay, level + 1)->kind == FRAME_INTERRUPTED));
}

static void print_blame(const struct explanation *explanation, const struct attempt *attempt)
{
    const struct replay *replay = &explanation->position->replay;
    const struct verdict *verdict = &attempt->verdict;
    g_autofree char *component = cause_text(verdict->cause, "component");
    g_autofree char *account = cause_text(verdict->cause, "explanation");
    g_autofree char *advice = cause_text(verdict->cause, "advice");
    print_paragraph(COLOUR_BOLD, 0, "Blame: %s (%s)", blame_names[verdict->blame],
                    blame_meanings[verdict->blame]);
    print_paragraph(COLOUR_NONE, 2, "Cause: %s.%s%s%s %s", cause_names[verdict->cause],
                    component ? " At fault: " : "", component ? component : "",
                    component ? "." : "", account ? account : "");
    if (verdict->cause == CAUSE_STALE_CACHE)
        print_history(explanation, attempt);
    if (concerns_emulator(replay, verdict->culprit) && verdict->blame != BLAME_EMULATOR &&
        !(advice && strstr(advice, "QEMU")))
        print_paragraph(COLOUR_NONE, 2, "The vDSO and signal frames are QEMU's, not a kernel's.");
    print_paragraph(COLOUR_BOLD, 0, "What to do");
    if (advice)
        print_paragraph(COLOUR_NONE, 2, "%s", advice);
    print_paragraph(COLOUR_NONE, 2, "To send this snapshot to someone, as one file:");
    g_autofree char *command =
        explanation->export_command(explanation->data, attempt->column, replay->number);
    printf("%s\n", command);
}

/* The chosen unwinder, or else the first that is wrong, or else the first. */
static const struct attempt *subject_of(const GPtrArray *attempts, const struct choice *choice)
{
    for (unsigned i = 0; i < attempts->len; i++) {
        const struct attempt *attempt = attempts->pdata[i];
        if (choice ? attempt->column == choice->column : attempt_is_wrong(attempt))
            return attempt;
    }
    return attempts->pdata[0];
}

static bool explain_with_truth(const struct explanation *explanation, const GPtrArray *attempts,
                               GError **error)
{
    const struct replay *replay = &explanation->position->replay;
    const struct attempt *subject = subject_of(attempts, explanation->choice);
    bool wrong = attempt_is_wrong(subject);
    size_t level = wrong ? subject->verdict.culprit : 0;
    const struct frame *frame = replay_frame(replay, level);
    g_autofree char *name = printable(subject->column->name);
    struct chain_text truth = {subject->judged ? "the true chain" : "the chain being left", NULL};

    print_summary(explanation, attempts, subject);
    printf("\n");
    print_columns(replay, &truth, &(struct chain_text){name, &subject->walk},
                  wrong ? level : NO_LEVEL);
    printf("\n");
    if (subject->judged)
        print_evidence(replay, level, subject);
    else
        print_row_alone(&replay->snapshot, replay_place(replay, level));
    printf("\n");
    bool whole = print_code(explanation, frame->registers[replay->snapshot.arch->pc], frame->kind,
                            subject->column, error);
    if (wrong) {
        printf("\n");
        print_blame(explanation, subject);
    }
    return whole;
}

static bool explain_without_truth(const struct explanation *explanation, GError **error)
{
    const struct position *position = explanation->position;
    g_autoptr(disagreement) disagreement = disagreement_new(explanation, error);
    progress_clear();
    if (!disagreement)
        return false;
    print_title(position, disagreement->outcome);
    print_disagreement(disagreement);
    const struct chain_frame *focus = &disagreement->focus;
    if (focus->pc) {
        printf("\n");
        print_row_alone(&position->replay.snapshot, frame_place(focus->kind, focus->pc));
        printf("\n");
    }
    return (!focus->pc || print_code(explanation, focus->pc, focus->kind, NULL, error)) &&
           import_was_whole(position->reader, error);
}

bool print_explanation(const struct explanation *explanation, GError **error)
{
    const struct replay *replay = &explanation->position->replay;
    if (explanation->voters)
        return explain_without_truth(explanation, error);
    g_autoptr(GPtrArray) attempts =
        attempts_new(explanation->columns, replay, &explanation->walk, error);
    progress_clear();
    return attempts && causes_load(error) && explain_with_truth(explanation, attempts, error);
}
