#include "harness/judge/agreement.h"

#include "harness/import/import.h"
#include "harness/import/note.h"
#include "harness/judge/panel.h"
#include "harness/report/chains.h"
#include "harness/report/results.h"
#include "harness/support/terminal.h"
#include "harness/worker/pool.h"

#include <inttypes.h>

#define CAUSE_DISAGREEMENT "disagreement"

struct comparison *comparison_new(const struct judge_options *options, const GPtrArray *witnesses)
{
    struct comparison *comparison = g_new(struct comparison, 1);
    GPtrArray *panel = g_ptr_array_copy((GPtrArray *)options->unwinders, NULL, NULL);
    *comparison =
        (struct comparison){*options, g_ptr_array_new_with_free_func(tally_free),
                            .missing = json_object(), .as_recorded = g_new0(uint64_t, panel->len)};
    while (comparison->tallies->len < panel->len)
        g_ptr_array_add(comparison->tallies, tally_new());
    g_ptr_array_extend(panel, (GPtrArray *)witnesses, NULL, NULL);
    comparison->panel.unwinders = panel;
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    g_ptr_array_unref((GPtrArray *)comparison->panel.unwinders);
    g_ptr_array_unref(comparison->tallies);
    json_decref(comparison->missing);
    g_free(comparison->as_recorded);
    g_free(comparison);
}

/* All that can be known is the last frame that the chains share, and whether it has tables. */
static struct finding disagreement_of(const struct replay *replay, const struct opinion *opinion,
                                      const struct unwinder *unwinder)
{
    const struct snapshot *snapshot = &replay->snapshot;
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(struct link));
    struct walk walk = opinion_walk(opinion);
    walk.depth = opinion->shared;
    chain_links(links, replay, walk.depth ? &walk : NULL);
    const struct link *last = &g_array_index(links, struct link, links->len - 1);
    uint64_t pc = last->pc, address = frame_place(last->kind, pc);
    struct place place = last->place;
    uint64_t bias = place.module ? place.module->bias : 0;
    bool described = place.module && cfi_row_at(place.module->file, address - bias);
    return (struct finding){
        .key = {opinion->kind,
                unwinder->traits & USES_DWARF && !described ? BLAME_NO_TABLES : BLAME_UNKNOWN,
                g_intern_static_string(CAUSE_DISAGREEMENT),
                g_intern_string(place_module_name(place)),
                g_intern_string(place_function_name(place))},
        .number = replay->number,
        .instruction = instruction_key(replay, snapshot_pc(snapshot)),
        .address = pc - bias,
    };
}

static void count_recorded(struct comparison *comparison, const struct hearing *hearing)
{
    g_autoptr(GArray) chain = g_array_new(false, false, sizeof(uint64_t));
    note_addresses(hearing->note, "chain", chain);
    if (!chain->len)
        return;
    size_t depth = chain->len - (chain->len > 1 && !g_array_index(chain, uint64_t, chain->len - 1));
    comparison->recorded_chains++;
    for (unsigned i = 0; i < comparison->tallies->len; i++)
        comparison->as_recorded[i] +=
            hearing->opinions[i].depth == depth &&
            memcmp(hearing->opinions[i].pcs, chain->data, depth * sizeof(uint64_t)) == 0;
}

static void count_hearing(void *argument, const struct hearing *hearing)
{
    struct comparison *comparison = argument;
    if (hearing->missing)
        json_object_set_new(
            comparison->missing, hearing->missing,
            json_integer((json_int_t)number_of(comparison->missing, hearing->missing) + 1));
    if (!hearing->prevailing) {
        comparison->unjudged++;
        return;
    }
    if (!comparison->compared++)
        comparison->first = hearing->replay->number;
    count_recorded(comparison, hearing);
    for (unsigned i = 0; i < comparison->tallies->len; i++) {
        struct tally *tally = comparison->tallies->pdata[i];
        tally->snapshots++;
        tally->exact += hearing->opinions[i].agrees;
        if (hearing->opinions[i].agrees)
            continue;
        struct finding finding = disagreement_of(hearing->replay, &hearing->opinions[i],
                                                 comparison->panel.unwinders->pdata[i]);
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
        if (comparison->panel.show_progress)
            progress_show("comparing: snapshot %" PRIu64, batch->first);
        if (!panel_hear_batch(&comparison->panel, reader->arch, batch, count_hearing, comparison,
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

static void note_tools(json_t *results, const struct reader *reader, const GPtrArray *panel)
{
    const char *tool;
    json_t *version;
    json_object_foreach (json_object_get(reader->head, "tools"), tool, version)
        results_note_tool(results, reader->arch->name, tool, json_string_value(version));
    for (unsigned i = 0; i < panel->len; i++) {
        const struct unwinder *unwinder = panel->pdata[i];
        if (unwinder->library)
            results_note_tool(results, reader->arch->name, unwinder->library,
                              worker_version(unwinder, reader->arch));
    }
}

bool cells_compare(json_t *results, const struct cell_name *name, struct reader *reader,
                   const struct judge_options *options, const GPtrArray *witnesses, GError **error)
{
    const GPtrArray *unwinders = options->unwinders;
    g_autoptr(comparison) comparison = comparison_new(options, witnesses);
    GError *cause = NULL;
    if (comparison_run(comparison, reader, &cause) && !comparison->compared &&
        json_object_size(comparison->missing))
        g_set_error(&cause, STEPWIND_ERROR, STATUS_BAD_INPUT,
                    "%s: every snapshot is in a missing binary; --sysroot says where they are",
                    reader_fact(reader, "imported_from", reader->name));
    size_t first = json_array_size(results_cells(results));
    if (cause)
        cells_add_unjudged(results, name, unwinders, "error", cause->message);
    else if (!comparison->compared)
        cells_add_unjudged(results, name, unwinders, "skip",
                           "no sample has registers and a stack; perf records those with "
                           "--call-graph dwarf");
    else
        cells_add_unjudged(results, name, unwinders, "pass", NULL);
    for (unsigned i = 0; i < unwinders->len; i++)
        describe(comparison, i, json_array_get(results_cells(results), first + i));
    note_tools(results, reader, comparison->panel.unwinders);
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}
