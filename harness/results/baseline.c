#include "harness/results/baseline.h"

#include "harness/support/terminal.h"

#define ANY "*"
#define UNJUDGED "unjudged"

static int compare_text(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(left, right);
}

static GTree *tree_new(GDestroyNotify free_value)
{
    return g_tree_new_full(compare_text, NULL, g_free, free_value);
}

struct baseline *baseline_new(void)
{
    struct baseline baseline = {BASELINE_VERSION, tree_new(g_free),
                                tree_new((GDestroyNotify)g_tree_unref), tree_new(NULL)};
    return g_memdup2(&baseline, sizeof(baseline));
}

void baseline_free(void *argument)
{
    struct baseline *baseline = argument;
    g_tree_unref(baseline->tools);
    g_tree_unref(baseline->cells);
    g_tree_unref(baseline->causes);
    g_free(baseline);
}

/* Only what would split or end a line is quoted, so that names read well. */
static char *join_words(const char *const *words, size_t count)
{
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *word = printable(words[i]);
        g_autofree char *quoted = !word[0] || strpbrk(word, " '\"\\#") ? g_shell_quote(word) : NULL;
        g_string_append_printf(line, "%s%s", i ? " " : "", quoted ? quoted : word);
    }
    return g_string_free(line, false);
}

char *baseline_cell_key(const struct cell *cell)
{
    return join_words((const char *[]){cell->test_case, cell->unwinder}, 2);
}

/*
 * A miss that is inherent in a method happens in nearly every function, and its kind depends on
 * stale values in registers and on the stack. So its entry names only its cause.
 */
char *baseline_entry_key(const struct mismatch *mismatch)
{
    const struct mismatch_key *key = &mismatch->key;
    const char *words[] = {key->module, key->function, kind_names[key->kind],
                           cause_names[key->cause]};
    if (key->blame == BLAME_METHOD)
        words[0] = words[1] = words[2] = ANY;
    return join_words(words, G_N_ELEMENTS(words));
}

GTree *baseline_entries(const struct cell *cell)
{
    GTree *entries = tree_new(NULL);
    FOR_EACH (const struct mismatch, mismatch, cell->mismatches) {
        uint64_t count = mismatch->key.blame == BLAME_METHOD
                             ? cell_instructions_of(cell, mismatch->key.cause)
                             : mismatch->instructions;
        g_tree_replace(entries, baseline_entry_key(mismatch), GSIZE_TO_POINTER(count));
    }
    if (cell->scores.unjudged)
        g_tree_replace(entries, g_strdup(UNJUDGED), GSIZE_TO_POINTER(cell->scores.unjudged));
    return entries;
}

bool baseline_pins_entry(const struct baseline *baseline, const char *key)
{
    return baseline->format > 1 || !g_str_equal(key, UNJUDGED);
}

static char *cause_key(const char *unwinder, enum cause cause)
{
    return join_words((const char *[]){unwinder, cause_names[cause]}, 2);
}

bool baseline_has_cause(const struct baseline *baseline, const char *unwinder, enum cause cause)
{
    g_autofree char *key = cause_key(unwinder, cause);
    return g_tree_lookup_node(baseline->causes, key);
}

static bool parse_entry(struct baseline *baseline, const char *const *words, int count,
                        GError **error)
{
    guint64 number;
    bool unjudged = count == 4 && g_str_equal(words[2], UNJUDGED);
    if (count == 6)
        return fail(error, STATUS_BAD_INPUT, "the entry has no cause, or lacks another column");
    if ((count != 7 && !unjudged) ||
        !g_ascii_string_to_unsigned(words[count - 1], 10, 1, INT64_MAX, &number, NULL))
        return fail(error, STATUS_BAD_INPUT,
                    "expected CASE UNWINDER MODULE FUNCTION KIND CAUSE COUNT, or CASE UNWINDER "
                    "unjudged COUNT");
    if (!unjudged && cause_by_name(words[5]) >= CAUSE_DISAGREEMENT)
        return fail(error, STATUS_BAD_INPUT, "the cause '%s' is not in results/causes.ini",
                    words[5]);

    if (!unjudged)
        g_tree_replace(baseline->causes, cause_key(words[1], cause_by_name(words[5])), NULL);
    g_autofree char *cell = join_words(words, 2), *key = join_words(words + 2, count - 3);
    GTree *entries = g_tree_lookup(baseline->cells, cell);
    if (!entries)
        g_tree_insert(baseline->cells, g_strdup(cell), entries = tree_new(NULL));
    if (g_tree_lookup(entries, key))
        return fail(error, STATUS_BAD_INPUT, "the entry is there twice");
    g_tree_insert(entries, g_steal_pointer(&key), GSIZE_TO_POINTER(number));
    return true;
}

static bool parse_line(struct baseline *baseline, const char *line, bool *versioned, GError **error)
{
    g_auto(GStrv) words = NULL;
    int count;
    if (!line[0] || line[0] == '#')
        return true;
    if (!g_shell_parse_argv(line, &count, &words, NULL))
        return fail(error, STATUS_BAD_INPUT, "a quotation isn't closed");
    if (count == 3 && g_str_equal(words[0], "@tool")) {
        g_tree_replace(baseline->tools, printable(words[1]), g_strdup(words[2]));
        return true;
    }
    if (count != 2 || !g_str_equal(words[0], "@format"))
        return parse_entry(baseline, (const char *const *)words, count, error);
    *versioned = true;
    return g_ascii_string_to_unsigned(words[1], 10, 1, BASELINE_VERSION, &baseline->format, NULL) ||
           fail(error, STATUS_BAD_INPUT, "format %s, but this stepwind reads only up to %d",
                words[1], BASELINE_VERSION);
}

struct baseline *baseline_parse(const char *text, const char *name, GError **error)
{
    g_autoptr(baseline) baseline = baseline_new();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool versioned = false;
    for (int i = 0; lines[i]; i++) {
        if (!parse_line(baseline, g_strstrip(lines[i]), &versioned, error)) {
            g_prefix_error(error, "%s:%d: ", name, i + 1);
            return NULL;
        }
    }
    if (versioned || g_tree_nnodes(baseline->cells) == 0)
        return g_steal_pointer(&baseline);
    return fail_null(error, STATUS_BAD_INPUT, "%s: it has no @format line", name);
}

char *baseline_format(const struct baseline *baseline)
{
    GString *text = g_string_new("# case unwinder module function kind cause instructions\n");
    g_string_append_printf(text, "@format %d\n", (int)baseline->format);
    for (GTreeNode *tool = g_tree_node_first(baseline->tools); tool;
         tool = g_tree_node_next(tool)) {
        g_autofree char *words =
            join_words((const char *[]){g_tree_node_key(tool), g_tree_node_value(tool)}, 2);
        g_string_append_printf(text, "@tool %s\n", words);
    }
    for (GTreeNode *cell = g_tree_node_first(baseline->cells); cell; cell = g_tree_node_next(cell))
        for (GTreeNode *entry = g_tree_node_first(g_tree_node_value(cell)); entry;
             entry = g_tree_node_next(entry))
            g_string_append_printf(text, "%s %s %zu\n", (char *)g_tree_node_key(cell),
                                   (char *)g_tree_node_key(entry),
                                   GPOINTER_TO_SIZE(g_tree_node_value(entry)));
    return g_string_free(text, false);
}
