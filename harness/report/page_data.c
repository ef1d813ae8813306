/*
 * A full matrix has tens of thousands of cells, so they are stored as columns of numbers, which
 * compress well. What repeats is stored once, and referred to by index.
 */
#include "harness/report/page_data.h"

#include "harness/report/formats.h"
#include "harness/report/loading.h"
#include "harness/results/causes.h"

/* A frame-pointer walk misses in every function, so an expected cell lists only its worst. */
#define MAX_CULPRITS_OF_CAUSE 3

enum cell_flag {
    FLAG_REPLAYED = 1,
    FLAG_SIGNALS = 2,
    FLAG_OF_SUITE = 4,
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

static json_t *intern_as(struct pool *pool, const char *key, json_t *taken)
{
    if (!json_object_get(pool->indexes, key)) {
        json_object_set_new(pool->indexes, key,
                            json_integer((json_int_t)json_array_size(pool->members)));
        json_array_append(pool->members, taken);
    }
    json_decref(taken);
    return json_incref(json_object_get(pool->indexes, key));
}

static json_t *intern_texts(struct pool *pool, const json_t *object, const char *const *keys)
{
    json_t *texts = json_array();
    for (; *keys; keys++)
        json_array_append_new(texts, json_string(text_of(object, *keys)));
    g_autofree char *key = json_dumps(texts, JSON_COMPACT);
    return intern_as(pool, key, texts);
}

static void push(json_t *columns, const char *name, json_t *taken)
{
    if (!json_object_get(columns, name))
        json_object_set_new(columns, name, json_array());
    json_array_append_new(json_object_get(columns, name), taken);
}

static void push_count(json_t *columns, const char *name, uint64_t count)
{
    push(columns, name, json_integer((json_int_t)count));
}

static void push_counts(json_t *columns, const json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        push_count(columns, *keys, number_of(object, *keys));
}

static void pack_culprit(struct packer *packer, const json_t *cell, const json_t *mismatch)
{
    static const char *const names[] = {"kind", "blame", "cause", "module", "function", NULL};
    json_t *site = intern_texts(&packer->sites, mismatch, names);
    push(packer->culprits, "site", site);
    push_counts(packer->culprits, mismatch,
                (const char *[]){"snapshots", "instructions", "first", NULL});
    if (text_of(mismatch, "excerpt")[0]) {
        g_autofree char *title = cell_title(cell);
        json_array_append_new(packer->excerpts, json_pack("[sssOs]", title, text_of(cell, "arch"),
                                                          text_of(cell, "unwinder"), site,
                                                          text_of(mismatch, "excerpt")));
    }
}

static void pack_mismatches(struct packer *packer, const json_t *cell)
{
    json_auto_t *by_cause = json_object();
    json_t *mismatches = json_object_get(cell, "mismatches"), *item;
    size_t i, listed = 0;
    const char *key;
    json_array_foreach (mismatches, i, item) {
        json_auto_t *cause =
            intern_texts(&packer->causes, item, (const char *[]){"cause", "blame", NULL});
        g_autofree char *name = g_strdup_printf("%lld", json_integer_value(cause));
        json_t *sums = member_of(by_cause, name);
        json_object_set(sums, "cause", cause);
        add_count(sums, "snapshots", number_of(item, "snapshots"));
        add_count(sums, "culprits", 1);
        if (number_of(sums, "culprits") <= MAX_CULPRITS_OF_CAUSE || cell_is_unexpected(cell) ||
            json_object_get(item, "excerpt")) {
            pack_culprit(packer, cell, item);
            listed++;
        }
    }
    push_count(packer->culprits, "listed", listed);
    push_count(packer->culprits, "unlisted", json_array_size(mismatches) - listed);
    push_count(packer->cells, "causes", json_object_size(by_cause));
    json_object_foreach (by_cause, key, item) {
        push_count(packer->cells, "cause", number_of(item, "cause"));
        push_count(packer->cells, "walks", number_of(item, "snapshots"));
    }
}

static void pack_rare(struct packer *packer, const json_t *cell, size_t index)
{
    static const char *const keys[] = {"changes", "reproduce", "inspect", "reproducer"};
    json_auto_t *rare = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(rare, keys[i], json_object_get(cell, keys[i]));
    if (json_object_size(rare))
        json_array_append_new(packer->rare, json_pack("[IO]", (json_int_t)index, rare));
}

static void pack_cell(struct packer *packer, const json_t *cell)
{
    static const char *const names[] = {"arch", "profile", "case", "unwinder", "status", "reason"};
    static const char *const counts[] = {"snapshots", "instructions", "unjudged",
                                         "stride",    "stack_size",   NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *text = text_of(cell, names[i]);
        push(packer->cells, names[i], intern_as(&packer->strings, text, json_string(text)));
    }
    push_counts(packer->cells, cell, counts);
    push_count(packer->cells, "wrong", number_of(cell, "snapshots") - number_of(cell, "exact"));
    push_count(packer->cells, "wrong_instructions",
               number_of(cell, "instructions") - number_of(cell, "exact_instructions"));
    push_count(packer->cells, "flags",
               (cell_is_replayed(cell) ? FLAG_REPLAYED : 0) |
                   (cell_concerns_signals(cell) ? FLAG_SIGNALS : 0) |
                   (cell_is_of_suite(cell) ? FLAG_OF_SUITE : 0));
    pack_mismatches(packer, cell);
    if (!json_object_get(packer->purposes, text_of(cell, "case"))) {
        g_autofree char *purpose = cell_purpose(cell);
        json_object_set_new(packer->purposes, text_of(cell, "case"), json_string(purpose));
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
                cause_text(json_string_value(json_array_get(cause, 0)), keys[j]);
            json_array_append_new(cause, json_string(text ? text : ""));
        }
    }
    return causes;
}

static json_t *list_ports(const json_t *results)
{
    json_t *ports = json_array(), *tools, *unused;
    const char *arch, *tool;
    json_object_foreach (json_object_get(results, "tools_by_arch"), arch, tools)
        json_object_foreach (tools, tool, unused)
            if (uses_port(results, arch, tool))
                json_array_append_new(ports, json_pack("[ss]", arch, tool));
    return ports;
}

static json_t *pack_frame_pointers(const json_t *results)
{
    json_auto_t *summary = summarise_frame_pointers(results);
    return json_pack("{sO so so ss ss}", "walks", json_object_get(summary, "walks"), "walksTable",
                     walks_table(results, summary), "costsTable", costs_table(results, summary),
                     "walksCaption", WALKS_CAPTION, "costsCaption", COSTS_CAPTION);
}

json_t *page_data(const json_t *results)
{
    json_auto_t *indexes = json_object();
    struct packer packer = {
        .strings = {json_array(), member_of(indexes, "strings")},
        .causes = {json_array(), member_of(indexes, "causes")},
        .sites = {json_array(), member_of(indexes, "sites")},
        .cells = json_object(),
        .culprits = json_object(),
        .rare = json_array(),
        .purposes = json_object(),
        .excerpts = json_array(),
    };
    const json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell) {
        pack_cell(&packer, cell);
        pack_rare(&packer, cell, i);
    }
    json_object_set_new(packer.culprits, "sites", packer.sites.members);
    json_object_set_new(packer.culprits, "rare", packer.rare);
    json_t *data = json_pack(
        "{so so so so so so ss so sO?}", "strings", packer.strings.members, "cells", packer.cells,
        "causes", explain_causes(packer.causes.members), "purposes", packer.purposes, "unwinders",
        summarise_columns(results), "ports", list_ports(results), "signalNote", SIGNAL_NOTE,
        "framePointers", pack_frame_pointers(results), "bench", results_bench(results));
    return json_pack("{so so so}", "data", data, "culprits", packer.culprits, "excerpts",
                     packer.excerpts);
}
