/*
 * A full matrix has tens of thousands of cells, so each is a short array of numbers. Strings and
 * the sites of mismatches are stored once, and referred to by index.
 */
#include "harness/report/page_data.h"

#include "harness/judge/causes.h"
#include "harness/report/formats.h"
#include "harness/report/loading.h"

enum cell_flag {
    FLAG_REPLAYED = 1,
    FLAG_SIGNALS = 2,
    FLAG_OF_SUITE = 4,
};

/* A list with no repeats, and the index of each member by a key. */
struct pool {
    json_t *members, *indexes;
};

struct packer {
    struct pool strings, sites, excerpts;
    json_t *excerpt_by_key, *causes, *purposes;
};

static json_t *intern(struct pool *pool, const char *key, json_t *member)
{
    if (!json_object_get(pool->indexes, key)) {
        json_object_set_new(pool->indexes, key,
                            json_integer((json_int_t)json_array_size(pool->members)));
        json_array_append(pool->members, member);
    }
    json_decref(member);
    return json_object_get(pool->indexes, key);
}

static json_t *pack_texts(struct packer *packer, const json_t *object, const char *const *keys)
{
    json_t *packed = json_array();
    for (; *keys; keys++) {
        const char *text = text_of(object, *keys);
        json_array_append(packed, intern(&packer->strings, text, json_string(text)));
    }
    return packed;
}

static void pack_counts(json_t *packed, const json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        json_array_append_new(packed, json_integer((json_int_t)number_of(object, *keys)));
}

static char *excerpt_key(const json_t *cell, const json_t *mismatch)
{
    return g_strjoin("\1", text_of(cell, "arch"), text_of(cell, "unwinder"),
                     text_of(mismatch, "module"), text_of(mismatch, "function"),
                     text_of(mismatch, "cause"), NULL);
}

/* An excerpt is stored with the name of its cell, since it also stands in for others. */
static json_t *pack_excerpt(struct packer *packer, const json_t *cell, const json_t *mismatch)
{
    g_autofree char *title = cell_title(cell);
    const char *text = text_of(mismatch, "excerpt");
    g_autofree char *key = g_strjoin("\1", title, text, NULL);
    return text[0] ? intern(&packer->excerpts, key, json_pack("[ss]", title, text)) : NULL;
}

static void find_excerpts(struct packer *packer, const json_t *cell)
{
    const json_t *mismatch;
    size_t i;
    json_array_foreach (json_object_get(cell, "mismatches"), i, mismatch) {
        json_t *index = pack_excerpt(packer, cell, mismatch);
        g_autofree char *key = index ? excerpt_key(cell, mismatch) : NULL;
        if (index && !json_object_get(packer->excerpt_by_key, key))
            json_object_set(packer->excerpt_by_key, key, index);
    }
}

static void note_cause(struct packer *packer, const char *cause)
{
    static const char *const keys[] = {"component", "explanation", "advice"};
    if (json_object_get(packer->causes, cause))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *text = cause_text(cause, keys[i]);
        json_object_set_new(member_of(packer->causes, cause), keys[i],
                            json_string(text ? text : ""));
    }
}

/* Five numbers for each: its site, snapshots, instructions, first, and its excerpt or -1. */
static json_t *pack_mismatches(struct packer *packer, const json_t *cell)
{
    static const char *const names[] = {"kind", "blame", "cause", "module", "function", NULL};
    json_t *packed = json_array();
    const json_t *mismatch;
    size_t i;
    json_array_foreach (json_object_get(cell, "mismatches"), i, mismatch) {
        json_t *site = pack_texts(packer, mismatch, names);
        g_autofree char *site_key = json_dumps(site, JSON_COMPACT);
        g_autofree char *key = excerpt_key(cell, mismatch);
        json_t *excerpt = pack_excerpt(packer, cell, mismatch);
        if (!excerpt)
            excerpt = json_object_get(packer->excerpt_by_key, key);
        json_array_append(packed, intern(&packer->sites, site_key, site));
        pack_counts(packed, mismatch, (const char *[]){"snapshots", "instructions", "first", NULL});
        json_array_append_new(packed, excerpt ? json_incref(excerpt) : json_integer(-1));
        note_cause(packer, text_of(mismatch, "cause"));
    }
    return packed;
}

static json_t *pack_cell(struct packer *packer, const json_t *cell)
{
    static const char *const names[] = {"arch",   "profile", "case", "unwinder",
                                        "status", "reason",  NULL};
    static const char *const counts[] = {"snapshots",          "exact",    "instructions",
                                         "exact_instructions", "unjudged", "stride",
                                         "stack_size",         NULL};
    json_t *packed = pack_texts(packer, cell, names);
    pack_counts(packed, cell, counts);
    json_array_append_new(packed, json_integer((cell_is_replayed(cell) ? FLAG_REPLAYED : 0) |
                                               (cell_concerns_signals(cell) ? FLAG_SIGNALS : 0) |
                                               (cell_is_of_suite(cell) ? FLAG_OF_SUITE : 0)));
    json_array_append_new(packed, pack_mismatches(packer, cell));
    json_auto_t *rare =
        json_pack("{sO* sO* sO*}", "changes", json_object_get(cell, "changes"), "reproduce",
                  json_object_get(cell, "reproduce"), "inspect", json_object_get(cell, "inspect"));
    if (json_object_size(rare))
        json_array_append(packed, rare);
    if (!json_object_get(packer->purposes, text_of(cell, "case"))) {
        g_autofree char *purpose = cell_purpose(cell);
        json_object_set_new(packer->purposes, text_of(cell, "case"), json_string(purpose));
    }
    return packed;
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

json_t *page_data(const json_t *results, json_t *excerpts)
{
    json_auto_t *scratch = json_object(), *frame_pointers = summarise_frame_pointers(results);
    struct packer packer = {
        {json_array(), member_of(scratch, "strings")},
        {json_array(), member_of(scratch, "sites")},
        {excerpts, member_of(scratch, "excerpts")},
        member_of(scratch, "keys"),
        json_object(),
        json_object(),
    };
    json_t *cells = json_array(), *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell)
        find_excerpts(&packer, cell);
    json_array_foreach (results_cells(results), i, cell)
        json_array_append_new(cells, pack_cell(&packer, cell));
    return json_pack(
        "{so so so so so so ss s{sO so so ss ss} sO?}", "strings", packer.strings.members, "sites",
        packer.sites.members, "cells", cells, "causes", packer.causes, "purposes", packer.purposes,
        "ports", list_ports(results), "signalNote", SIGNAL_NOTE, "framePointers", "walks",
        json_object_get(frame_pointers, "walks"), "walksTable", walks_table(frame_pointers),
        "costsTable", costs_table(frame_pointers), "walksCaption", WALKS_CAPTION, "costsCaption",
        COSTS_CAPTION, "bench", results_bench(results));
}
