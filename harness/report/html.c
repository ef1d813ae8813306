/* One self-contained page, put together from the files in page/. */
#include "harness/report/formats.h"

#include "harness/report/page_data.h"

#include <inttypes.h>
#include <zlib.h>

/* Smaller data is left as it is, where it can be searched. */
#define COMPRESS_FROM (256 << 10)

#define INCLUDE(file) ".incbin \"harness/report/page/" file "\"\n"
#define EMBED(name, includes)                                                      \
    __asm__(".pushsection .rodata\n" #name ":\n" includes ".byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_frame, INCLUDE("page.html"));
EMBED(page_style, INCLUDE("page.css"));
EMBED(page_script, INCLUDE("data.js") INCLUDE("elements.js") INCLUDE("matrix.js") INCLUDE("cell.js")
                       INCLUDE("charts.js") INCLUDE("main.js"));

static void append_data(GString *out, const char *id, const json_t *data)
{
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

static void append_blocks(GString *out, const json_t *results)
{
    json_auto_t *blocks = page_data(results);
    const char *name;
    const json_t *block;
    json_object_foreach (blocks, name, block)
        append_data(out, name, block);
}

/* The first `left` columns are names, and the rest numbers. */
static void append_table(GString *out, json_t *taken, size_t left)
{
    json_auto_t *table = taken;
    const json_t *row, *text;
    size_t i, j;
    g_string_append(out, "<div class=\"wide\"><table class=\"plain\">\n");
    json_array_foreach (table, i, row) {
        g_string_append(out, "<tr>");
        json_array_foreach (row, j, text) {
            const char *tag = i ? "td" : "th";
            g_string_append_printf(out, "<%s%s>", tag, j < left ? "" : " class=\"number\"");
            append_markup(out, json_string_value(text));
            g_string_append_printf(out, "</%s>", tag);
        }
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</table></div>\n");
}

/* A table that has only its heading is left out. */
static void append_section(GString *out, const char *heading, json_t *taken, size_t left)
{
    json_auto_t *table = taken;
    if (json_array_size(table) < 2)
        return;
    append_table(g_string_append(g_string_append(out, "<section>\n"), heading), json_incref(table),
                 left);
    g_string_append(out, "</section>\n");
}

static void append_verdict(GString *out, const json_t *totals)
{
    g_autofree char *counts = describe_totals(totals);
    if (!number_of(totals, "cells"))
        return;
    if (number_of(totals, "unexpected"))
        g_string_append_printf(out, "<strong class=\"bad\">✗ %" PRIu64 " unexpected.</strong> ",
                               number_of(totals, "unexpected"));
    else
        g_string_append(out, "<strong class=\"good\">✓ Nothing unexpected.</strong> ");
    g_string_append_printf(out, "%s.", counts);
}

static void append_notes(GString *out, const json_t *results)
{
    json_auto_t *notes = summarise_notes(results);
    const json_t *note;
    size_t i;
    json_array_foreach (notes, i, note) {
        append_markup(g_string_append(out, "<li>"), json_string_value(note));
        g_string_append(out, "</li>\n");
    }
}

/* The page's policy lets only this script run. */
static void append_script_digest(GString *out)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t digest[32];
    size_t size = sizeof(digest);
    g_checksum_update(checksum, (const uint8_t *)page_script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *encoded = g_base64_encode(digest, size);
    g_string_append(out, encoded);
}

static void append_part(GString *out, const char *name, const json_t *results, const json_t *matrix)
{
    if (g_str_equal(name, "digest")) {
        append_script_digest(out);
    } else if (g_str_equal(name, "verdict")) {
        append_verdict(out, json_object_get(matrix, "totals"));
    } else if (g_str_equal(name, "matrix")) {
        append_table(out, matrix_table(results, matrix, "exact", "snapshots"), 1);
    } else if (g_str_equal(name, "notes")) {
        append_notes(out, results);
    } else if (g_str_equal(name, "tables")) {
        append_section(
            out, "<h2>Registers and endings</h2>\n<p class=\"quiet\">" SCORES_CAPTION "</p>\n",
            scores_table(results, matrix), 2);
        append_section(out, "<h2>Tools</h2>\n", tools_table(results), 3);
    } else if (g_str_equal(name, "data")) {
        append_blocks(out, results);
    } else {
        g_string_append(out, g_str_equal(name, "style") ? page_style : page_script);
    }
}

/* In page.html, a name between two @@ stands for a part. */
void format_html(GString *out, const json_t *results)
{
    json_auto_t *matrix = summarise_matrix(results);
    g_auto(GStrv) pieces = g_strsplit(page_frame, "@@", -1);
    for (size_t i = 0; pieces[i]; i++) {
        if (i % 2)
            append_part(out, pieces[i], results, matrix);
        else
            g_string_append(out, pieces[i]);
    }
}
