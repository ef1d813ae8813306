#include "harness/command/command.h"
#include "harness/command/outputs.h"
#include "harness/report/console.h"
#include "harness/report/formats.h"
#include "harness/results/results.h"
#include "harness/suite/cell_facts.h"
#include "harness/support/files.h"

static void format_json(GString *out, const struct results *results)
{
    g_autofree char *text = results_json(results);
    g_string_append_printf(out, "%s\n", text);
}

static char *manual;

/* A source tree has the manual in it, and an installation has it beside its data. */
static char *own_manual(void)
{
    g_autofree char *source = data_path("docs"), *installed = data_path("../doc/stepwind/docs");
    g_autofree char *path =
        g_canonicalize_filename(g_file_test(source, G_FILE_TEST_IS_DIR) ? source : installed, NULL);
    return g_filename_to_uri(path, NULL, NULL);
}

static void format_page(GString *out, const struct results *results)
{
    g_autofree char *own = own_manual();
    format_html(out, results, manual ? manual : own);
}

static struct format {
    void (*write)(GString *out, const struct results *results);
    char *path;
} html = {.write = format_page}, junit = {.write = format_junit}, tap = {.write = format_tap},
  markdown = {.write = format_markdown}, svg = {.write = format_svg}, json = {.write = format_json};

static const struct format *const formats[] = {&json, &junit, &tap, &markdown, &svg, &html, NULL};

static const GOptionEntry entries[] = {
    {"html", 0, 0, G_OPTION_ARG_FILENAME, &html.path, "Write one self-contained page", "FILE"},
    {"manual", 0, 0, G_OPTION_ARG_FILENAME, &manual,
     "Link the page to the manual there (this machine's copy)", "URL"},
    {"junit", 0, 0, G_OPTION_ARG_FILENAME, &junit.path, "Write JUnit XML", "FILE"},
    {"tap", 0, 0, G_OPTION_ARG_FILENAME, &tap.path, "Write TAP", "FILE"},
    {"markdown", 0, 0, G_OPTION_ARG_FILENAME, &markdown.path, "Write a job summary", "FILE"},
    {"svg", 0, 0, G_OPTION_ARG_FILENAME, &svg.path, "Draw the heat map", "FILE"},
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json.path, "Write the merged results", "FILE"},
    {0},
};

/* A report of nothing would read as a pass. */
static bool check_judged(const struct results *results, char *const *inputs, GError **error)
{
    return results->bench || !results_are_all_skipped(results) ||
           fail(error, STATUS_BAD_INPUT, "%s%s: nothing was judged, since %s", inputs[0],
                inputs[1] ? " and the rest" : "",
                list_length(results->cells) ? "every cell is skipped" : "there are no cells");
}

static enum status report(struct invocation *invocation, GError **error)
{
    char **inputs;
    if (!parse_options(invocation, (const GOptionEntry *[]){entries, NULL}, &inputs, error))
        return STATUS_BAD_INPUT;
    if (!*inputs)
        return fail(error, STATUS_BAD_INPUT, "report needs results, as --json writes them");
    if (manual && !html.path)
        return fail(error, STATUS_BAD_INPUT, "--manual would have no effect without --html");
    if (!CHECK_OUTPUTS(inputs, error, json.path, junit.path, tap.path, markdown.path, svg.path,
                       html.path))
        return STATUS_BAD_INPUT;
    g_autoptr(results) results = results_merge(inputs, error);
    if (!results || !check_judged(results, inputs, error))
        return STATUS_BAD_INPUT;
    cells_sort(results->cells);

    bool written = false, printed = false;
    for (const struct format *const *format = formats; *format; format++) {
        g_autoptr(GString) out = g_string_new(NULL);
        if (!(*format)->path)
            continue;
        (*format)->write(out, results);
        if (!write_text((*format)->path, out->str, error))
            return STATUS_BROKEN_TOOLS;
        written = true;
        printed |= g_str_equal((*format)->path, "-") || g_str_equal((*format)->path, "/dev/stdout");
    }
    if (!printed && results->cells) {
        print_matrix(results);
    } else if (!written) {
        g_autoptr(GString) out = g_string_new(NULL);
        format_markdown(out, results);
        printf("%s", out->str);
    }
    return results_status(results);
}

const struct command report_command = {
    "report",
    "RESULT.json...",
    "Merge results, and write them as HTML, JUnit, TAP or Markdown.\n"
    "A missing or duplicated shard is refused. The status is 1 if a result is unexpected.",
    "  stepwind report shard-*.json --json all.json --junit junit.xml\n"
    "  stepwind report full.json bench.json --html matrix.html\n"
    "  stepwind report arm64.json riscv64.json --markdown -\n",
    report,
};
