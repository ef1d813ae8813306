#include "harness/command/command.h"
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

static struct format {
    void (*write)(GString *out, const struct results *results);
    char *path;
} html = {.write = format_html}, junit = {.write = format_junit}, tap = {.write = format_tap},
  markdown = {.write = format_markdown}, svg = {.write = format_svg}, json = {.write = format_json};

static const struct format *const formats[] = {&json, &junit, &tap, &markdown, &svg, &html, NULL};

static const GOptionEntry entries[] = {
    {"html", 0, 0, G_OPTION_ARG_FILENAME, &html.path, "Write one self-contained page", "FILE"},
    {"junit", 0, 0, G_OPTION_ARG_FILENAME, &junit.path, "Write JUnit XML", "FILE"},
    {"tap", 0, 0, G_OPTION_ARG_FILENAME, &tap.path, "Write TAP", "FILE"},
    {"markdown", 0, 0, G_OPTION_ARG_FILENAME, &markdown.path, "Write a job summary", "FILE"},
    {"svg", 0, 0, G_OPTION_ARG_FILENAME, &svg.path, "Draw the heat map", "FILE"},
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json.path, "Write the merged results", "FILE"},
    {0},
};

static bool same_path(const char *left, const char *right)
{
    g_autofree char *first = left ? g_canonicalize_filename(left, NULL) : NULL;
    g_autofree char *second = right ? g_canonicalize_filename(right, NULL) : NULL;
    return first && second && g_str_equal(first, second) && !g_str_equal(first, "/dev/null");
}

static bool check_outputs(char *const *inputs, GError **error)
{
    for (const struct format *const *format = formats; *format; format++) {
        const char *path = (*format)->path;
        for (const struct format *const *other = format + 1; *other; other++)
            if (same_path(path, (*other)->path))
                return fail(error, STATUS_BAD_INPUT, "%s is named for two formats", path);
        for (char *const *input = inputs; *input && *format != &json; input++)
            if (same_path(path, *input))
                return fail(error, STATUS_BAD_INPUT, "%s is an input, and would be lost", path);
        if (!check_output(path, error))
            return false;
    }
    return true;
}

static enum status report(struct invocation *invocation, GError **error)
{
    char **inputs;
    if (!parse_options(invocation, (const GOptionEntry *[]){entries, NULL}, &inputs, error))
        return STATUS_BAD_INPUT;
    if (!*inputs)
        return fail(error, STATUS_BAD_INPUT, "report needs results, as --json writes them");
    g_autoptr(results) results = check_outputs(inputs, error) ? results_merge(inputs, error) : NULL;
    if (!results)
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
