#include "harness/results/baseline.h"

#include "harness/names/demangle.h"
#include "harness/support/terminal.h"

#define ANY "*"
#define ANY_FLAW "flaw"
#define UNJUDGED "unjudged"
#define HEADING "# case unwinder module function kind cause instructions"
/* It starts a comment that is written afresh each time: the demangled name of an entry's symbol. */
#define NAME_MARK "#: "
/* Places that sort before and after that of every entry. */
#define TOP ""
#define BOTTOM "\xff"

struct parser {
    struct baseline *baseline;
    bool versioned;
    GString *comments; /* those since the last line that wasn't one */
};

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
                                tree_new((GDestroyNotify)g_tree_unref), tree_new(NULL),
                                tree_new(g_free)};
    return g_memdup2(&baseline, sizeof(baseline));
}

void baseline_free(void *argument)
{
    struct baseline *baseline = argument;
    g_tree_unref(baseline->tools);
    g_tree_unref(baseline->cells);
    g_tree_unref(baseline->causes);
    g_tree_unref(baseline->comments);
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
 * A miss that is inherent in a method, or that is perf's, happens in nearly every function, and its
 * kind depends on stale values in registers and on the stack. So its entry names only its cause,
 * and says whether it is a flaw.
 */
bool is_pervasive(const struct mismatch_key *key)
{
    return key->blame == BLAME_METHOD || key->blame == BLAME_PERF;
}

char *baseline_entry_key(const struct mismatch *mismatch)
{
    const struct mismatch_key *key = &mismatch->key;
    const char *words[] = {key->module, key->function, kind_names[key->kind],
                           cause_names[key->cause]};
    if (is_pervasive(key)) {
        words[0] = words[1] = ANY;
        words[2] = is_flaw(key->kind) ? ANY_FLAW : ANY;
    }
    return join_words(words, G_N_ELEMENTS(words));
}

GTree *baseline_entries(const struct cell *cell)
{
    GTree *entries = tree_new(NULL);
    FOR_EACH (const struct mismatch, mismatch, cell->mismatches) {
        uint64_t count = is_pervasive(&mismatch->key)
                             ? cell_instructions_of(cell, mismatch->key.cause)
                             : mismatch->instructions;
        g_tree_replace(entries, baseline_entry_key(mismatch), GSIZE_TO_POINTER(count));
    }
    FOR_EACH (const struct mismatch, flaw, cell->flaws) {
        char *key = baseline_entry_key(flaw);
        size_t count = is_pervasive(&flaw->key) ? 1 : flaw->instructions;
        g_tree_replace(entries, key, GSIZE_TO_POINTER(count));
    }
    if (cell->scores.unjudged)
        g_tree_replace(entries, g_strdup(UNJUDGED), GSIZE_TO_POINTER(cell->scores.unjudged));
    return entries;
}

struct entry_parts baseline_entry_parts(const char *key)
{
    const char *cause = strrchr(key, ' ');
    const char *kind = cause ? memrchr(key, ' ', cause - key) : NULL;
    if (!kind)
        return (struct entry_parts){intern_text(key), ENTRY_UNJUDGED, .cause = CAUSE_COUNT};
    g_autofree char *name = g_strndup(kind + 1, cause - kind - 1);
    bool flaw = g_str_equal(name, ANY_FLAW) || g_strv_contains(kind_names + KIND_WRONG_SP, name);
    enum cause known = cause_by_name(cause + 1);
    bool inherent = known < CAUSE_COUNT && cause_blame(known) == BLAME_METHOD;
    return (struct entry_parts){intern_printf("%.*s", (int)(kind - key), key),
                                flaw ? ENTRY_FLAW : ENTRY_MISMATCH,
                                inherent,
                                intern_printf("%.*s", (int)strcspn(key, " "), key),
                                intern_text(name),
                                known};
}

const char *baseline_entry_name(const char *key)
{
    g_auto(GStrv) words = NULL;
    const char *name =
        g_shell_parse_argv(key, NULL, &words, NULL) && words[1] ? demangled(words[1]) : NULL;
    return name && !g_str_equal(name, words[1]) ? name : NULL;
}

bool baseline_pins_entry(const struct baseline *baseline, const char *key)
{
    return baseline->format > 1 || baseline_entry_parts(key).sort == ENTRY_MISMATCH;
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

static char *place_of_entry(const char *cell, const char *key)
{
    return g_strjoin("\1", cell, key, NULL);
}

/* It takes the place. */
static void append_at(GTree *texts, char *place, const char *more)
{
    const char *before = g_tree_lookup(texts, place);
    g_tree_replace(texts, place, g_strconcat(before ? before : "", more, NULL));
}

static void place_comments(struct parser *parser, const char *place)
{
    if (parser->comments->len)
        append_at(parser->baseline->comments, g_strdup(place), parser->comments->str);
    g_string_truncate(parser->comments, 0);
}

/* The comment that a line is or ends with, or NULL. A # in a quotation starts none. */
static const char *comment_in(const char *line)
{
    for (const char *mark = line; (mark = strchr(mark, '#')); mark++) {
        g_autofree char *before = g_strndup(line, mark - line);
        if (mark == line || (g_ascii_isspace(mark[-1]) && g_shell_parse_argv(before, 0, 0, NULL)))
            return mark;
    }
    return NULL;
}

static bool parse_entry(struct parser *parser, const char *const *words, int count, GError **error)
{
    struct baseline *baseline = parser->baseline;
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
    g_autofree char *place = place_of_entry(cell, key);
    place_comments(parser, place);
    g_tree_insert(entries, g_steal_pointer(&key), GSIZE_TO_POINTER(number));
    return true;
}

static bool parse_line(struct parser *parser, const char *line, GError **error)
{
    struct baseline *baseline = parser->baseline;
    const char *comment = comment_in(line);
    g_auto(GStrv) words = NULL;
    int count;
    if (comment && !g_str_equal(comment, HEADING) &&
        (comment == line || !g_str_has_prefix(comment, NAME_MARK)))
        g_string_append_printf(parser->comments, "%s\n", comment);
    if (!line[0] || line[0] == '#')
        return true;
    if (!g_shell_parse_argv(line, &count, &words, NULL))
        return fail(error, STATUS_BAD_INPUT, "a quotation isn't closed");
    bool tool = count == 3 && g_str_equal(words[0], "@tool");
    if (!tool && (count != 2 || !g_str_equal(words[0], "@format")))
        return parse_entry(parser, (const char *const *)words, count, error);
    place_comments(parser, TOP);
    if (tool) {
        g_tree_replace(baseline->tools, printable(words[1]), g_strdup(words[2]));
        return true;
    }
    parser->versioned = true;
    return g_ascii_string_to_unsigned(words[1], 10, 1, BASELINE_VERSION, &baseline->format, NULL) ||
           fail(error, STATUS_BAD_INPUT, "format %s, but this stepwind reads only up to %d",
                words[1], BASELINE_VERSION);
}

struct baseline *baseline_parse(const char *text, const char *name, GError **error)
{
    g_autoptr(baseline) baseline = baseline_new();
    g_autoptr(GString) comments = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    struct parser parser = {baseline, false, comments};
    for (int i = 0; lines[i]; i++) {
        if (!parse_line(&parser, g_strstrip(lines[i]), error)) {
            g_prefix_error(error, "%s:%d: ", name, i + 1);
            return NULL;
        }
    }
    place_comments(&parser, BOTTOM);
    if (parser.versioned || g_tree_nnodes(baseline->cells) == 0)
        return g_steal_pointer(&baseline);
    return fail_null(error, STATUS_BAD_INPUT, "%s: it has no @format line", name);
}

static char *entry_line(const char *cell, const char *key, size_t count)
{
    const char *name = baseline_entry_name(key);
    g_autofree char *comment = name ? printable(name) : NULL;
    return g_strdup_printf("%s %s %zu%s%s\n", cell, key, count, name ? " " NAME_MARK : "",
                           name ? comment : "");
}

/* A comment keeps its place in the order even if its entry has gone. */
char *baseline_format(const struct baseline *baseline)
{
    g_autoptr(GTree) lines = tree_new(g_free);
    FOR_EACH_NODE (comment, baseline->comments)
        append_at(lines, g_strdup(g_tree_node_key(comment)), g_tree_node_value(comment));
    append_at(lines, g_strdup(TOP), intern_printf("@format %d\n", (int)baseline->format));
    FOR_EACH_NODE (tool, baseline->tools) {
        g_autofree char *words =
            join_words((const char *[]){g_tree_node_key(tool), g_tree_node_value(tool)}, 2);
        append_at(lines, g_strdup(TOP), intern_printf("@tool %s\n", words));
    }
    FOR_EACH_NODE (cell, baseline->cells) {
        FOR_EACH_NODE (entry, g_tree_node_value(cell)) {
            const char *name = g_tree_node_key(cell), *key = g_tree_node_key(entry);
            g_autofree char *line =
                entry_line(name, key, GPOINTER_TO_SIZE(g_tree_node_value(entry)));
            append_at(lines, place_of_entry(name, key), line);
        }
    }
    GString *text = g_string_new(HEADING "\n");
    FOR_EACH_NODE (line, lines)
        g_string_append(text, g_tree_node_value(line));
    return g_string_free(text, false);
}
