#include "harness/explain/explanation.h"

#include "harness/export/excerpt.h"
#include "harness/judge/tally.h"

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
    const struct explain_request *request = &explanation->request;
    explanation->pc = frame->pc;
    explanation->code =
        disassembly_new(&request->position->replay.snapshot, frame->pc, frame->kind);
    if (!explanation->code)
        return;
    explanation->code->with_sources = request->lines;
    g_autoptr(GHashTable) texts =
        request->objdump
            ? disassemble(request->objdump, explanation->code, &explanation->objdump_error)
            : NULL;
    disassembly_decode(explanation->code, texts);
    const struct attempt *attempt = explanation->attempt;
    if (!attempt)
        return;
    struct judge_options options = request->options;
    bool stale = attempt->wrong && attempt->verdict.cause == CAUSE_STALE_CACHE;
    options.walk.reuse = stale ? REUSE_NOTHING : request->reuse;
    mark_lines(explanation->code, request->position, attempt, &options, &explanation->incomplete);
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

/* The chosen unwinder, or else the first that isn't exact, the first that is wrong, or the first.
 */
static struct attempt *choose_attempt(const GPtrArray *attempts, const struct choice *choice)
{
    struct attempt *best = attempts->pdata[0];
    FOR_EACH (struct attempt, attempt, attempts) {
        if (choice && choice->column ? attempt->column == choice->column
                                     : attempt->judged && !attempt->exact)
            return attempt;
        if (attempt->wrong && !best->wrong)
            best = attempt;
    }
    return best;
}

static bool explain_with_truth(struct explanation *explanation, GError **error)
{
    const struct explain_request *request = &explanation->request;
    const struct replay *replay = &request->position->replay;
    const struct judge_options *options = &request->options;
    explanation->attempts = attempts_new(options->columns, replay, &options->walk, error);
    if (!explanation->attempts || !causes_load(error))
        return false;
    struct attempt *attempt = choose_attempt(explanation->attempts, request->choice);
    attempt_choose_fault(attempt, replay, request->key);
    size_t level = attempt_is_wrong(attempt) ? attempt->verdict.culprit : 0;
    explanation->attempt = attempt;
    bool lost = is_lost(replay->truth.unjudged);
    explanation->chains[0] = chain_of(explanation,
                                      attempt->judged ? "the true chain"
                                      : lost          ? "the chain in doubt"
                                                      : "the chain being left",
                                      NULL);
    if (attempt->column->origin != ORIGIN_JUDGE)
        explanation->chains[1] = chain_of(explanation, attempt->column->name, &attempt->walk);
    explanation->evidence = evidence_new(replay, level, attempt);
    explanation->concerns_emulator = concerns_emulator(replay, level);
    if (lost)
        explanation->loss = loss_of(replay);
    add_code(explanation,
             lost ? &(struct chain_frame){replay->truth.lost_at, .kind = FRAME_INTERRUPTED}
                  : callchain_at(explanation->chains[0].frames, level));
    if (!attempt_is_wrong(attempt))
        return true;
    explanation->culprit = level;
    if (attempt->verdict.cause == CAUSE_STALE_CACHE)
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
    g_autoptr(explanation) explanation = NEW(struct explanation, *request, .culprit = NO_LEVEL);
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
