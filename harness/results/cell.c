#include "harness/results/cell.h"

const char *const status_names[] = {"pass",  "xfail", "skip",  "fail",
                                    "xpass", "error", "drift", NULL};
const char *const source_names[] = {"live", "replay", NULL};
const char *const kind_names[] = {
    "truncated",    "missing-frame", "extra-frame", "wrong-frame",    "wrong-row",   "no-row",
    "crash",        "hang",          "wrong-sp",    "wrong-register", "wrong-float", "wrong-mark",
    "outer-frames", "error-at-end",  "overrun",     "loop",           NULL};

bool fails_alone(const struct mismatch_key *key)
{
    if (!is_flaw(key->kind) || key->kind == KIND_LOOP)
        return true;
    return key->kind != KIND_OUTER_FRAMES && key->kind != KIND_ERROR_AT_END &&
           key->blame != BLAME_METHOD;
}

GPtrArray *cell_faults(const struct cell *cell)
{
    GPtrArray *faults = g_ptr_array_new();
    FOR_EACH (struct mismatch, mismatch, cell->mismatches)
        g_ptr_array_add(faults, mismatch);
    FOR_EACH (struct mismatch, flaw, cell->flaws)
        g_ptr_array_add(faults, flaw);
    return faults;
}

const char *cell_title(const struct cell *cell)
{
    return intern_printf("%s/%s/%s/%s", cell->arch, cell->test_case, cell->profile, cell->unwinder);
}

char *cell_headline(const struct cell *cell)
{
    const char *reason = cell->reason ? cell->reason : "";
    if (!cell_is_judged(cell))
        return g_strndup(reason, strcspn(reason, "\n"));
    g_autofree char *share = percentage(cell->scores.exact, cell->scores.snapshots);
    const char *flawed = cell->scores.flawed
                             ? intern_printf(", %" PRIu64 " of them flawed", cell->scores.flawed)
                             : "";
    const char *repaired =
        cell->scores.repaired
            ? intern_printf(", %" PRIu64 " by repairing wrong CFI", cell->scores.repaired)
            : "";
    return g_strdup_printf("%s exact (%" PRIu64 " of %" PRIu64 " snapshots)%s%s%s", share,
                           cell->scores.exact, cell->scores.snapshots, repaired, flawed,
                           cell->source == SOURCE_REPLAY ? ", replayed" : "");
}

static uint64_t count_named(const GPtrArray *counts, const char *name)
{
    const struct named_count *counted = list_find(counts, name);
    return counted ? counted->count : 0;
}

const char *describe_unjudged(const GPtrArray *cells)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (enum unjudged reason = JUDGED + 1; reason < UNJUDGED_COUNT; reason++) {
        uint64_t count = 0;
        FOR_EACH (const struct cell, cell, cells)
            count += count_named(cell->unjudged_by_reason, unjudged_reasons[reason].name);
        if (count)
            g_string_append_printf(text, "%s%" PRIu64 " %s", text->len ? ", " : "", count,
                                   unjudged_reasons[reason].phrase);
    }
    return intern_text(text->str);
}

const char *describe_loss(const struct loss *loss)
{
    const char *deed = loss->reason;
    for (enum unjudged reason = JUDGED + 1; reason < UNJUDGED_COUNT; reason++)
        if (is_lost(reason) && g_str_equal(unjudged_reasons[reason].name, loss->reason))
            deed = unjudged_reasons[reason].loss;
    return intern_printf("the truth is lost at %" PRIu64 " snapshot%s, from %" PRIu64
                         ": the instruction at 0x%" PRIx64 " in %s (%s) %s",
                         loss->snapshots, loss->snapshots == 1 ? "" : "s", loss->first,
                         loss->address, loss->name, loss->module, deed);
}

uint64_t cell_instructions_of(const struct cell *cell, enum cause cause)
{
    return count_named(cell->instructions_by_cause, cause_names[cause]);
}

void scores_add(struct scores *sum, const struct scores *more)
{
    sum->snapshots += more->snapshots;
    sum->exact += more->exact;
    sum->flawed += more->flawed;
    sum->repaired += more->repaired;
    sum->repaired_steps += more->repaired_steps;
    sum->only_caller_lost += more->only_caller_lost;
    sum->unjudged += more->unjudged;
    sum->instructions += more->instructions;
    sum->exact_instructions += more->exact_instructions;
    sum->frames += more->frames;
    sum->right_sp += more->right_sp;
    sum->right_registers += more->right_registers;
    for (int i = 0; i < ENDING_COUNT; i++)
        sum->endings[i] += more->endings[i];
}

struct totals cells_total(const GPtrArray *cells)
{
    struct totals totals = {.cells = list_length(cells)};
    FOR_EACH (const struct cell, cell, cells) {
        totals.statuses[cell->status]++;
        totals.unexpected += cell_is_unexpected(cell);
        totals.replayed += cell->source == SOURCE_REPLAY && cell->status != CELL_SKIP;
        totals.strided += cell->stride > 1;
        totals.cut += cell->stack_size > 0;
        totals.old_baseline += cell->old_baseline > 0;
        totals.allowed += cell->allowed;
        totals.unpinned += cell->unpinned;
        scores_add(&totals.scores, &cell->scores);
    }
    return totals;
}

char *percentage(uint64_t part, uint64_t whole)
{
    if (whole == 0 || part == whole)
        return g_strdup(whole ? "100%" : "-");
    unsigned hundredths = MIN((unsigned)((long double)part * 10000 / whole), 9999);
    return g_strdup_printf("%u.%02u%%", hundredths / 100, hundredths % 100);
}

enum cell_status cell_status_alone(const struct cell *cell)
{
    g_autoptr(GPtrArray) faults = cell_faults(cell);
    FOR_EACH (const struct mismatch, fault, faults)
        if (fails_alone(&fault->key))
            return CELL_FAIL;
    return cell->scores.exact == cell->scores.snapshots ? CELL_PASS : CELL_XFAIL;
}
