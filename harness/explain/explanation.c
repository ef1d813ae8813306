#include "harness/explain/explanation.h"

#include "harness/explain/marks.h"
#include "harness/explain/objdump.h"
#include "harness/export/excerpt.h"
#include "harness/results/causes.h"

/* The true chain if `walk` is NULL. */
static struct titled_chain chain_of(const struct explanation *explanation, const char *title,
                                    const struct walk *walk)
{
    return (struct titled_chain){title, callchain_of(&explanation->request.position->replay, walk),
                                 !walk, walk ? walk->end : WALK_OUTERMOST};
}

static size_t find_parting(const GArray *left, const GArray *right)
{
    for (size_t level = 0; right && level < MAX(left->len, right->len); level++) {
        const struct chain_frame *one = callchain_at(left, level),
                                 *other = callchain_at(right, level);
        if (!one || !other || one->pc != other->pc)
            return level;
    }
    return NO_LEVEL;
}

static void add_code(struct explanation *explanation, const struct chain_frame *frame)
{
<<<<<<< HEAD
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
=======
    const struct explain_request *request = &explanation->request;
    explanation->pc = frame->pc;
    explanation->code =
        disassembly_new(&request->position->replay.snapshot, frame->pc, frame->kind);
    if (!explanation->code)
>>>>>>> bda258c (Make an explanation and a listing values that report/ renders)
        return;
    g_autoptr(GHashTable) texts =
        request->objdump
            ? disassemble(request->objdump, explanation->code, &explanation->objdump_error)
            : NULL;
    disassembly_decode(explanation->code, texts);
    if (explanation->attempt)
        mark_lines(explanation->code, request->position, explanation->attempt->column,
                   &request->options, &explanation->incomplete);
}

/* The few earlier snapshots whose walks make this one go wrong, or NULL if none are found. */
static GArray *find_history(const struct replay *replay, const struct attempt *attempt,
                            const struct walk_options *options)
{
    g_autoptr(excerpt) excerpt = excerpt_new(replay);
    bool reproduces = false;
    return excerpt_add_history(excerpt, attempt, options, NULL) &&
                   excerpt_reproduces(excerpt, attempt, options, &reproduces, NULL) && reproduces &&
                   excerpt->earlier->len
               ? excerpt_earlier_numbers(excerpt)
               : NULL;
}

static bool concerns_emulator(const struct replay *replay, size_t level)
{
    const struct module *module = module_at(replay->snapshot.modules, replay_place(replay, level));
    return replay->batch->emulated &&
           ((module && module->file->vdso) ||
            (level + 1 < replay_depth(replay) &&
             replay_frame(replay, level + 1)->kind == FRAME_INTERRUPTED));
}

<<<<<<< HEAD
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

=======
>>>>>>> bda258c (Make an explanation and a listing values that report/ renders)
/* The chosen unwinder, or else the first that is wrong, or else the first. */
static const struct attempt *choose_attempt(const GPtrArray *attempts, const struct choice *choice)
{
    for (unsigned i = 0; i < attempts->len; i++) {
        const struct attempt *attempt = attempts->pdata[i];
        if (choice ? attempt->column == choice->column : attempt_is_wrong(attempt))
            return attempt;
    }
    return attempts->pdata[0];
}

static bool explain_with_truth(struct explanation *explanation, GError **error)
{
    const struct explain_request *request = &explanation->request;
    const struct replay *replay = &request->position->replay;
    const struct judge_options *options = &request->options;
    explanation->attempts = attempts_new(options->columns, replay, &options->walk, error);
    if (!explanation->attempts || !causes_load(error))
        return false;
    const struct attempt *attempt = choose_attempt(explanation->attempts, request->choice);
    size_t level = attempt_is_wrong(attempt) ? attempt->verdict.culprit : 0;
    explanation->attempt = attempt;
    explanation->chains[0] =
        chain_of(explanation, attempt->judged ? "the true chain" : "the chain being left", NULL);
    explanation->chains[1] = chain_of(explanation, attempt->column->name, &attempt->walk);
    explanation->evidence = evidence_new(replay, level, attempt);
    explanation->concerns_emulator = concerns_emulator(replay, level);
    add_code(explanation, callchain_at(explanation->chains[0].frames, level));
    if (!attempt_is_wrong(attempt))
        return true;
    explanation->culprit = level;
    if (g_str_equal(attempt->verdict.cause, CAUSE_STALE_CACHE))
        explanation->history = find_history(replay, attempt, &options->walk);
    return true;
}

/* With no truth, the last frame that the two chains share stands in for the culprit. */
static void add_voted_chains(struct explanation *explanation)
{
    const struct disagreement *disagreement = explanation->disagreement;
    struct walk prevailing = answer_walk(&disagreement->answers[disagreement->prevailing]);
    explanation->chains[0] = chain_of(explanation, "the prevailing chain", &prevailing);
    if (disagreement->dissenting < 0)
        return;
    const struct answer *answer = &disagreement->answers[disagreement->dissenting];
    struct walk other = answer_walk(answer);
    explanation->chains[1] =
        chain_of(explanation, disagreement_name(disagreement, disagreement->dissenting), &other);
    explanation->culprit = MAX(answer->shared, 1) - 1;
}

static bool explain_without_truth(struct explanation *explanation, GError **error)
{
    const struct explain_request *request = &explanation->request;
    const struct replay *replay = &request->position->replay;
    explanation->disagreement = disagreement_new(request->position, &request->options,
                                                 request->voters, request->choice, error);
    if (!explanation->disagreement)
        return false;
    g_autoptr(note) note = note_of(replay);
    struct walk recorded = recorded_walk(replay, note);
    if (explanation->disagreement->prevailing >= 0)
        add_voted_chains(explanation);
    else if (recorded.depth)
        explanation->chains[0] = chain_of(explanation, "as recorded", &recorded);

    const GArray *frames = explanation->chains[0].frames;
    size_t level = explanation->culprit == NO_LEVEL ? 0 : explanation->culprit;
    const struct chain_frame *frame = frames ? callchain_at(frames, level) : NULL;
    if (frame && frame->pc) {
        explanation->evidence =
            evidence_of_row(&replay->snapshot, frame_place(frame->kind, frame->pc));
        add_code(explanation, frame);
    }
    import_was_whole(request->position->reader, &explanation->incomplete);
    return true;
}

struct explanation *explanation_new(const struct explain_request *request, GError **error)
{
    g_autoptr(explanation) explanation = g_new(struct explanation, 1);
    *explanation = (struct explanation){*request, .culprit = NO_LEVEL};
    if (!(request->voters ? explain_without_truth : explain_with_truth)(explanation, error))
        return NULL;
    explanation->parting =
        find_parting(explanation->chains[0].frames, explanation->chains[1].frames);
    return g_steal_pointer(&explanation);
}

void explanation_free(struct explanation *explanation)
{
    g_clear_pointer(&explanation->attempts, g_ptr_array_unref);
    g_clear_pointer(&explanation->disagreement, disagreement_free);
    g_clear_pointer(&explanation->chains[0].frames, g_array_unref);
    g_clear_pointer(&explanation->chains[1].frames, g_array_unref);
    g_clear_pointer(&explanation->evidence, evidence_free);
    g_clear_pointer(&explanation->code, disassembly_free);
    g_clear_pointer(&explanation->history, g_array_unref);
    g_clear_error(&explanation->objdump_error);
    g_clear_error(&explanation->incomplete);
    g_free(explanation);
}
