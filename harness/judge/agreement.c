#include "harness/judge/agreement.h"

#include "harness/judge/vote.h"
#include "harness/recording/note.h"
#include "harness/support/terminal.h"
#include "harness/worker/callchain.h"

struct comparison *comparison_new(const struct judge_options *options, const GPtrArray *voters)
{
    struct comparison *comparison = g_new(struct comparison, 1);
    GPtrArray *voting = g_ptr_array_copy((GPtrArray *)options->columns, NULL, NULL);
    *comparison = (struct comparison){*options, g_ptr_array_new_with_free_func(tally_free),
                                      .missing = g_ptr_array_new_with_free_func(g_free),
                                      .as_recorded = g_new0(uint64_t, voting->len)};
    while (comparison->tallies->len < voting->len)
        g_ptr_array_add(comparison->tallies, tally_new());
    g_ptr_array_extend(voting, (GPtrArray *)voters, NULL, NULL);
    comparison->voting.columns = voting;
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    g_ptr_array_unref((GPtrArray *)comparison->voting.columns);
    g_ptr_array_unref(comparison->tallies);
    g_ptr_array_unref(comparison->missing);
    g_free(comparison->as_recorded);
    g_free(comparison);
}

/* All that can be known is the last frame that the chains share, and whether it has tables. */
static struct miss disagreement_of(const struct replay *replay, const struct answer *answer,
                                   const struct column *column)
{
    const struct snapshot *snapshot = &replay->snapshot;
    struct walk walk = answer_walk(answer);
    walk.depth = answer->shared;
    g_autoptr(GArray) callchain = callchain_of(replay, walk.depth ? &walk : NULL);
    const struct chain_frame *last = callchain_at(callchain, callchain->len - 1);
    uint64_t pc = last->pc, address = frame_place(last->kind, pc);
    struct place place = last->place;
    uint64_t bias = place.module ? place.module->bias : 0;
    bool described = place.module && cfi_row_at(place.module->file, address - bias);
    enum cause cause = answer_cause(answer);
    bool undescribed = cause == CAUSE_DISAGREEMENT && column_reads_cfi(column) && !described;
    return (struct miss){
        .key = key_at(snapshot, address, answer->kind,
                      undescribed ? BLAME_NO_TABLES : cause_blame(cause), cause),
        .number = replay->number,
        .instruction = instruction_key(replay, snapshot_pc(snapshot)),
        .address = pc - bias,
    };
}

static void count_recorded(struct comparison *comparison, const struct vote *vote)
{
    const GArray *chain = vote->note->chain;
    if (!chain->len)
        return;
    size_t depth = chain->len - (chain->len > 1 && !g_array_index(chain, uint64_t, chain->len - 1));
    comparison->recorded_chains++;
    for (unsigned i = 0; i < comparison->tallies->len; i++)
        comparison->as_recorded[i] +=
            vote->answers[i].depth == depth &&
            memcmp(vote->answers[i].pcs, chain->data, depth * sizeof(uint64_t)) == 0;
}

static void count_vote(void *argument, const struct vote *vote)
{
    struct comparison *comparison = argument;
    struct named_count *binary = list_find(comparison->missing, vote->missing);
    if (vote->missing && !binary)
        binary =
            LIST_ADD(&comparison->missing, struct named_count, .name = intern_text(vote->missing));
    if (binary)
        binary->count++;
    if (!vote->prevailing) {
        comparison->unjudged++;
        return;
    }
    if (!comparison->compared++)
        comparison->first = vote->replay->number;
    count_recorded(comparison, vote);
    for (unsigned i = 0; i < comparison->tallies->len; i++) {
        struct tally *tally = comparison->tallies->pdata[i];
        tally->scores.snapshots++;
        tally->scores.exact += vote->answers[i].agrees;
        if (vote->answers[i].agrees)
            continue;
        struct miss miss =
            disagreement_of(vote->replay, &vote->answers[i], comparison->voting.columns->pdata[i]);
        tally_miss(tally, &miss);
    }
}

bool comparison_run(struct comparison *comparison, struct reader *reader, GError **error)
{
    struct progress progress = progress_start("comparing", reader->snapshots, "snapshots");
    for (GError *cause = NULL;;) {
        g_autoptr(batch) batch = reader_next(reader, &cause);
        if (!batch)
            return pass_on(error, cause) && import_was_whole(reader, error);
        if (comparison->voting.show_progress)
            progress_show_done(&progress, batch->first);
        if (!vote_on_batch(&comparison->voting, reader->arch, batch, count_vote, comparison, error))
            return fail_in(error, "%s: ", reader->name);
    }
}
