#include "harness/explain/disagreement.h"

static void keep_last_vote(void *argument, const struct vote *vote)
{
    struct disagreement *disagreement = argument;
    if (vote->replay->done < vote->replay->batch->count)
        return;
    for (unsigned i = 0; i < disagreement->columns->len; i++) {
        struct answer *answer = &disagreement->answers[i];
        *answer = vote->answers[i];
        answer->pcs = g_memdup2(answer->pcs, answer->depth * sizeof(*answer->pcs));
    }
    disagreement->prevailing = vote->prevailing ? (int)(vote->prevailing - vote->answers) : -1;
    disagreement->missing = intern_text(vote->missing);
}

/* The chosen unwinder, or else the first that disagrees, with the DWARF ones before the others. */
static int choose_dissenting(const struct disagreement *disagreement, const GPtrArray *asked,
                             const struct choice *choice)
{
    int dissenting = -1, best = 0;
    for (int i = 0; disagreement->prevailing >= 0 && i < (int)asked->len; i++) {
        const struct column *column = asked->pdata[i];
        int rank = choice && choice->column == column ? 3 : column_reads_cfi(column) ? 2 : !choice;
        if (!disagreement->answers[i].agrees && rank > best) {
            dissenting = i;
            best = rank;
        }
    }
    return dissenting;
}

struct disagreement *disagreement_new(const struct position *position,
                                      const struct judge_options *options, const GPtrArray *voters,
                                      const struct choice *choice, GError **error)
{
    g_autoptr(disagreement) disagreement = g_new0(struct disagreement, 1);
    disagreement->columns = g_ptr_array_copy((GPtrArray *)options->columns, NULL, NULL);
    g_ptr_array_extend(disagreement->columns, (GPtrArray *)voters, NULL, NULL);
    disagreement->answers = g_new0(struct answer, disagreement->columns->len);
    /* The earlier snapshots of the batch fill the caches, as they do for `check`. */
    struct batch shortened = *position->batch;
    shortened.count = position->replay.done;
    struct judge_options voting = {disagreement->columns, options->walk, 1, .show_progress = false};
    if (!vote_on_batch(&voting, position->reader->arch, &shortened, keep_last_vote, disagreement,
                       error))
        return NULL;
    disagreement->dissenting = choose_dissenting(disagreement, options->columns, choice);
    return g_steal_pointer(&disagreement);
}

void disagreement_free(struct disagreement *disagreement)
{
    for (unsigned i = 0; i < disagreement->columns->len; i++)
        g_free((void *)disagreement->answers[i].pcs);
    g_free(disagreement->answers);
    g_ptr_array_unref(disagreement->columns);
    g_free(disagreement);
}
