#include "harness/judge/agreement.h"

#include "harness/judge/vote.h"
#include "harness/recording/note.h"
#include "harness/results/results.h"
#include "harness/support/terminal.h"
#include "harness/worker/callchain.h"
#include "harness/worker/pool.h"

#include <inttypes.h>

#define CAUSE_DISAGREEMENT "disagreement"

struct comparison *comparison_new(const struct judge_options *options, const GPtrArray *voters)
{
    struct comparison *comparison = g_new(struct comparison, 1);
    GPtrArray *voting = g_ptr_array_copy((GPtrArray *)options->columns, NULL, NULL);
    *comparison =
        (struct comparison){*options, g_ptr_array_new_with_free_func(tally_free),
                            .missing = json_object(), .as_recorded = g_new0(uint64_t, voting->len)};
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
    json_decref(comparison->missing);
    g_free(comparison->as_recorded);
    g_free(comparison);
}

/* All that can be known is the last frame that the chains share, and whether it has tables. */
static struct finding disagreement_of(const struct replay *replay, const struct answer *answer,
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
    return (struct finding){
        .key = {answer->kind,
                column->traits & USES_DWARF && !described ? BLAME_NO_TABLES : BLAME_UNKNOWN,
                g_intern_static_string(CAUSE_DISAGREEMENT),
                g_intern_string(place_module_name(place)),
                g_intern_string(place_function_name(place))},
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

static void count_hearing(void *argument, const struct vote *vote)
{
    struct comparison *comparison = argument;
    if (vote->missing)
        json_object_set_new(
            comparison->missing, vote->missing,
            json_integer((json_int_t)number_of(comparison->missing, vote->missing) + 1));
    if (!vote->prevailing) {
        comparison->unjudged++;
        return;
    }
    if (!comparison->compared++)
        comparison->first = vote->replay->number;
    count_recorded(comparison, vote);
    for (unsigned i = 0; i < comparison->tallies->len; i++) {
        struct tally *tally = comparison->tallies->pdata[i];
        tally->snapshots++;
        tally->exact += vote->answers[i].agrees;
        if (vote->answers[i].agrees)
            continue;
        struct finding finding =
            disagreement_of(vote->replay, &vote->answers[i], comparison->voting.columns->pdata[i]);
        tally_finding(tally, &finding);
    }
}

bool comparison_run(struct comparison *comparison, struct reader *reader, GError **error)
{
    for (GError *cause = NULL;;) {
        g_autoptr(batch) batch = reader_next(reader, &cause);
        if (cause)
            g_propagate_error(error, cause);
        if (!batch)
            return !cause && import_was_whole(reader, error);
        if (comparison->voting.show_progress)
            progress_show("comparing: snapshot %" PRIu64, batch->first);
        if (!vote_on_batch(&comparison->voting, reader->arch, batch, count_hearing, comparison,
                           error))
            return fail_in(error, "%s: ", reader->name);
    }
}

static void describe(const struct comparison *comparison, unsigned index, json_t *cell)
{
    const struct tally *tally = comparison->tallies->pdata[index];
    json_auto_t *counted = json_object();
    tally_describe(tally, false, counted);
    json_object_update_new(
        cell, json_pack("{sb sI sI sI sI sO sO}", "truth", false, "snapshots",
                        (json_int_t)comparison->compared, "agreeing", (json_int_t)tally->exact,
                        "exact", (json_int_t)tally->exact, "unjudged",
                        (json_int_t)comparison->unjudged, "mismatches",
                        json_object_get(counted, "mismatches"), "missing", comparison->missing));
    if (comparison->recorded_chains)
        json_object_update_new(
            cell, json_pack("{sI sI}", "recorded_chains", (json_int_t)comparison->recorded_chains,
                            "as_recorded", (json_int_t)comparison->as_recorded[index]));
    if (cell_is_judged(cell) && tally->exact < comparison->compared)
        json_object_set_new(cell, "status", json_string("fail"));
}

static void note_tools(json_t *results, const struct reader *reader, const GPtrArray *voting)
{
    FOR_EACH_VERSION (tool, &reader->head.tools)
        results_note_tool(results, reader->arch->name, tool->name, tool->version);
    for (unsigned i = 0; i < voting->len; i++) {
        const struct column *column = voting->pdata[i];
        if (column->library)
            results_note_tool(results, reader->arch->name, column->library,
                              worker_version(column, reader->arch));
    }
}

bool cells_compare(json_t *results, const struct cell_name *name, struct reader *reader,
                   const struct judge_options *options, const GPtrArray *voters, GError **error)
{
    const GPtrArray *columns = options->columns;
    g_autoptr(comparison) comparison = comparison_new(options, voters);
    GError *cause = NULL;
    if (comparison_run(comparison, reader, &cause) && !comparison->compared &&
        json_object_size(comparison->missing))
        g_set_error(&cause, STEPWIND_ERROR, STATUS_BAD_INPUT,
                    "%s: every snapshot is in a missing binary; --sysroot says where they are",
                    reader->head.imported_from ? reader->head.imported_from : reader->name);
    size_t first = json_array_size(results_cells(results));
    if (cause)
        cells_add_unjudged(results, name, columns, "error", cause->message);
    else if (!comparison->compared)
        cells_add_unjudged(results, name, columns, "skip",
                           "no sample has registers and a stack; perf records those with "
                           "--call-graph dwarf");
    else
        cells_add_unjudged(results, name, columns, "pass", NULL);
    for (unsigned i = 0; i < columns->len; i++)
        describe(comparison, i, json_array_get(results_cells(results), first + i));
    note_tools(results, reader, comparison->voting.columns);
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}
