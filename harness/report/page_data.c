/*
 * A full matrix has tens of thousands of cells, so they are stored as columns of numbers, which
 * compress well. What repeats is stored once, and referred to by index.
 */
#include "harness/report/formats.h"

#include "harness/results/baseline.h"
#include "harness/results/naming.h"
#include "harness/suite/cell_facts.h"
#include "harness/support/json.h"
#include "harness/worker/columns.h"

#include <zlib.h>

/* Smaller data is left as it is, where it can be searched. */
#define COMPRESS_FROM (256 << 10)

enum cell_flag {
    FLAG_REPLAYED = 1,
    FLAG_SIGNALS = 2,
    FLAG_OF_SUITE = 4,
    FLAG_UNPINNED = 8,
    FLAG_THREADED = 16, /* and live, so that its snapshots' numbers vary */
    FLAG_ALLOWED = 32,
    FLAG_LEFT_OUT = 64, /* of the headline */
    FLAG_BLAMABLE = 128,
};

/* A list with no repeats, and the index of each member by its text. */
struct pool {
    json_t *members, *indexes;
};

struct packer {
    struct pool strings, causes, sites;
    json_t *cells, *culprits; /* columns by name */
    json_t *rare, *purposes, *excerpts;
};

/* It takes the value, and returns its index. */
static uint64_t pool_index(struct pool *pool, json_t *taken)
{
    json_auto_t *value = taken;
    g_autofree char *key = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!json_object_get(pool->indexes, key)) {
        json_object_set_new(pool->indexes, key,
                            json_integer((json_int_t)json_array_size(pool->members)));
        json_array_append(pool->members, value);
    }
    return json_integer_value(json_object_get(pool->indexes, key));
}

static void push(json_t *columns, const char *name, uint64_t count)
{
    json_append_at(columns, name, json_integer((json_int_t)count));
}

static void push_text(struct packer *packer, const char *name, const char *text)
{
    push(packer->cells, name, pool_index(&packer->strings, json_string(text ? text : "")));
}

/* The number, from 1, of the cell's change that has the fault among more than before; or 0. */
static unsigned rise_of(const struct cell *cell, const struct mismatch *fault)
{
    g_autofree char *entry = cell->changes ? baseline_entry_key(fault) : NULL;
    unsigned number = 0;
    FOR_EACH (const struct change, change, cell->changes) {
        number++;
        if (change->found > change->expected && g_strcmp0(change->entry, entry) == 0)
            return number;
    }
    return 0;
}

static uint64_t pool_cause(struct packer *packer, const struct mismatch_key *key)
{
    return pool_index(&packer->causes,
                      json_pack("[ss]", cause_names[key->cause], blame_names[key->blame]));
}

static void pack_culprit(struct packer *packer, const struct cell *cell,
                         const struct mismatch *mismatch)
{
    const struct mismatch_key *key = &mismatch->key;
    uint64_t site =
        pool_index(&packer->sites,
                   json_pack("[sIsssb]", kind_names[key->kind], (json_int_t)pool_cause(packer, key),
                             key->module, key->name,
                             key->function == key->name ? "" : key->function, is_flaw(key->kind)));
    push(packer->culprits, "site", site);
    push(packer->culprits, "snapshots", mismatch->snapshots);
    push(packer->culprits, "instructions", mismatch->instructions);
    push(packer->culprits, "first", mismatch->first);
    push(packer->culprits, "rise", rise_of(cell, mismatch));
    if (mismatch->excerpt)
        json_array_append_new(packer->excerpts,
                              json_pack("[sssIs]", cell_title(cell), cell->arch, cell->unwinder,
                                        (json_int_t)site, mismatch->excerpt));
}

static void pack_mismatches(struct packer *packer, const struct cell *cell)
{
    g_autoptr(groups) causes = groups_new();
    g_autoptr(GPtrArray) mismatches = by_function(cell->mismatches),
                         flaws = by_function(cell->flaws);
    FOR_EACH (const struct mismatch, mismatch, mismatches) {
        groups_add(causes, intern_printf("%u %u", mismatch->key.cause, mismatch->key.blame),
                   mismatch);
        pack_culprit(packer, cell, mismatch);
    }
    FOR_EACH (const struct mismatch, flaw, flaws)
        pack_culprit(packer, cell, flaw);
    push(packer->culprits, "listed", mismatches->len + flaws->len);
    push(packer->cells, "causes", causes->all->len);
    FOR_EACH (const struct group, cause, causes->all) {
        const struct mismatch_key *key = &((struct mismatch *)cause->items->pdata[0])->key;
        uint64_t walks = 0;
        FOR_EACH (const struct mismatch, mismatch, cause->items)
            walks += mismatch->snapshots;
        push(packer->cells, "cause", pool_cause(packer, key));
        push(packer->cells, "walks", walks);
    }
}

static json_t *pack_changes(const GPtrArray *changes)
{
    json_t *packed = changes ? json_array() : NULL;
    FOR_EACH (const struct change, change, changes)
        json_array_append_new(packed, json_pack("{ss sI sI ss* ss*}", "entry", change->entry,
                                                "expected", (json_int_t)change->expected, "found",
                                                (json_int_t)change->found, "tool", change->tool,
                                                "name", change->name));
    return packed;
}

static void pack_rare(struct packer *packer, const struct cell *cell, size_t index)
{
    json_auto_t *rare =
        json_pack("{so* so* ss* ss* ss* ss*}", "changes", pack_changes(cell->changes), "drift",
                  pack_changes(cell->drift), "reproduce", cell->reproduce, "inspect", cell->inspect,
                  "reproducer", cell->reproducer, "explain", cell->arguments);
    if (json_object_size(rare))
        json_array_append_new(packer->rare, json_pack("[IO]", (json_int_t)index, rare));
}

static void pack_cell(struct packer *packer, const struct cell *cell)
{
    const struct scores *scores = &cell->scores;
    push_text(packer, "arch", cell->arch);
    push_text(packer, "profile", cell->profile);
    push_text(packer, "case", cell->test_case);
    push_text(packer, "unwinder", cell->unwinder);
    push_text(packer, "status", status_names[cell->status]);
    push_text(packer, "reason", cell->reason);
    push(packer->cells, "snapshots", scores->snapshots);
    push(packer->cells, "instructions", scores->instructions);
    push(packer->cells, "unjudged", scores->unjudged);
    push(packer->cells, "stride", cell->stride);
    push(packer->cells, "stack_size", cell->stack_size);
    push(packer->cells, "wrong", scores->snapshots - scores->exact);
    push(packer->cells, "own", cell_own_faults(cell));
    push(packer->cells, "wrong_instructions", scores->instructions - scores->exact_instructions);
    push(packer->cells, "flags",
         (cell->source == SOURCE_REPLAY ? FLAG_REPLAYED : 0) |
             (cell_concerns_signals(cell) ? FLAG_SIGNALS : 0) |
             (cell_is_of_suite(cell) ? FLAG_OF_SUITE : 0) | (cell->unpinned ? FLAG_UNPINNED : 0) |
             (cell->threaded && cell->source == SOURCE_LIVE ? FLAG_THREADED : 0) |
             (cell->allowed ? FLAG_ALLOWED : 0) |
             (scores->snapshots && !cell_counts(cell) ? FLAG_LEFT_OUT : 0) |
             (cell_is_blamable(cell) ? FLAG_BLAMABLE : 0));
    pack_mismatches(packer, cell);
    if (!json_object_get(packer->purposes, cell->test_case)) {
        g_autofree char *purpose = cell_purpose(cell);
        json_object_set_new(packer->purposes, cell->test_case, json_string(purpose));
    }
}

/* Adds what the catalogue says to each [cause, blame]. */
static json_t *explain_causes(json_t *causes)
{
    static const char *const keys[] = {"component", "explanation", "advice"};
    json_t *cause;
    size_t i;
    json_array_foreach (causes, i, cause) {
        for (size_t j = 0; j < G_N_ELEMENTS(keys); j++) {
            g_autofree char *text =
                cause_text(cause_by_name(json_string_value(json_array_get(cause, 0))), keys[j]);
            json_array_append_new(cause, json_string(text ? text : ""));
        }
    }
    return causes;
}

/* It frees the table. */
static json_t *pack_table(struct table *table)
{
    json_t *rows = json_array();
    for (unsigned i = 0; i < table->cells->len; i++) {
        if (i % table->columns == 0)
            json_array_append_new(rows, json_array());
        json_array_append_new(json_array_get(rows, i / table->columns),
                              json_string(table->cells->pdata[i]));
    }
    table_free(table);
    return rows;
}

static json_t *pack_frame_pointers(const struct results *results)
{
    g_auto(pointer_comparison) comparison = compare_frame_pointers(results->cells);
    json_t *all = json_array();
    FOR_EACH (const struct compared_walks, walks, comparison.walks) {
        json_t *row = json_pack("{ss ss sI}", "arch", walks->arch, "unwinder", walks->unwinder,
                                "snapshots", (json_int_t)walks->snapshots);
        for (int i = 0; i < WALK_OUTCOMES; i++)
            push(row, "counts", walks->outcomes[i]);
        json_array_append_new(all, row);
    }
    return json_pack("{so so so ss ss}", "walks", all, "walksTable",
                     pack_table(walks_table(results, comparison.walks)), "costsTable",
                     pack_table(costs_table(results, comparison.costs)), "walksCaption",
                     WALKS_CAPTION, "costsCaption", COSTS_CAPTION);
}

static json_t *pack_data(const struct packer *packer, const struct results *results)
{
    g_autoptr(groups) columns = cells_by_column(results->cells);
    g_autofree char *bench =
        results->bench ? fields_format(results->bench, benchmark_fields, false) : NULL;
    json_t *unwinders = json_array(), *ports = json_array();
    FOR_EACH (const struct group, column, columns->all)
        json_array_append_new(unwinders, json_string(column->name));
    json_t *libraries = json_object();
    for (const struct column *column = builtin_columns; column->name; column++)
        json_set_text(libraries, column->name, column->library);
    FOR_EACH (const struct port, port, results->tools.ports)
        json_array_append_new(ports, json_pack("[ss]", port->arch, port->tool));
    return json_pack("{so so so so so so so ss so so?}", "strings", packer->strings.members,
                     "cells", packer->cells, "causes", explain_causes(packer->causes.members),
                     "purposes", packer->purposes, "unwinders", unwinders, "libraries", libraries,
                     "ports", ports, "signalNote", SIGNAL_NOTE, "framePointers",
                     pack_frame_pointers(results), "bench", json_loads(bench, 0, NULL));
}

static void append_data(GString *out, const char *id, json_t *taken)
{
    json_auto_t *data = taken;
    g_autofree char *text = json_dumps(data, JSON_COMPACT);
    uLongf size = strlen(text), room = compressBound(size);
    g_autofree uint8_t *packed = g_malloc(room);
    if (size >= COMPRESS_FROM &&
        compress2(packed, &room, (uint8_t *)text, size, Z_BEST_COMPRESSION) == Z_OK) {
        g_autofree char *encoded = g_base64_encode(packed, room);
        g_string_append_printf(out, "<script id=\"%s\" type=\"application/zlib\">%s", id, encoded);
    } else {
        g_autoptr(GString) safe = g_string_new(text);
        g_string_replace(safe, "<", "\\u003c", 0);
        g_string_append_printf(out, "<script id=\"%s\" type=\"application/json\">%s", id,
                               safe->str);
    }
    g_string_append(out, "</script>\n");
}

void append_page_data(GString *out, const struct results *results)
{
    json_auto_t *strings = json_object(), *causes = json_object(), *sites = json_object();
    struct packer packer = {
        .strings = {json_array(), strings},
        .causes = {json_array(), causes},
        .sites = {json_array(), sites},
        .cells = json_object(),
        .culprits = json_object(),
        .rare = json_array(),
        .purposes = json_object(),
        .excerpts = json_array(),
    };
    for (unsigned i = 0; i < list_length(results->cells); i++) {
        pack_cell(&packer, results->cells->pdata[i]);
        pack_rare(&packer, results->cells->pdata[i], i);
    }
    json_object_set_new(packer.culprits, "sites", packer.sites.members);
    json_object_set_new(packer.culprits, "rare", packer.rare);
    append_data(out, "data", pack_data(&packer, results));
    append_data(out, "culprits", packer.culprits);
    append_data(out, "excerpts", packer.excerpts);
}
