#include "harness/suite/cases.h"

#include "harness/support/files.h"
#include "harness/support/names.h"
#include "unwind/arrays.h"

struct declaration {
    char *key;
    GPtrArray *architectures; /* empty for all */
    GString *value;
};

static const char *const keys[] = {"purpose",  "tags",  "cflags", "skip",    "only",
                                   "profiles", "from",  "stride", "library", "needs",
                                   "qemu",     "since", "script", NULL};

static void declaration_clear(void *argument)
{
    struct declaration *declaration = argument;
    g_free(declaration->key);
    g_ptr_array_unref(declaration->architectures);
    g_string_free(declaration->value, true);
}

void case_free(void *argument)
{
    struct test_case *test_case = argument;
    g_array_unref(test_case->declarations);
    g_free(test_case->name);
    g_free(test_case->path);
    g_free(test_case);
}

static bool declare(struct test_case *test_case, const char *line, GError **error)
{
    size_t length = strspn(line, G_CSET_a_2_z G_CSET_A_2_Z);
    const char *rest = line + length;
    g_autofree char *list = *rest == '[' ? g_strndup(rest + 1, strcspn(rest + 1, "]")) : NULL;
    rest += list ? MIN(strlen(list) + 2, strlen(rest)) : 0;
    struct declaration declaration = {g_strndup(line, length), g_ptr_array_new(),
                                      g_string_new(rest + strspn(rest, " \t"))};
    g_array_append_val(test_case->declarations, declaration);
    if (!g_strv_contains(keys, declaration.key))
        return fail_unknown_name("key", declaration.key, keys, error);

    g_auto(GStrv) names = split_lists((char *[]){list, NULL});
    for (char **name = names; *name; name++) {
        if (!arch_by_name(*name))
            return fail(error, STATUS_BAD_INPUT, "no such architecture: '%s'", *name);
        g_ptr_array_add(declaration.architectures, (void *)arch_by_name(*name));
    }
    return true;
}

static bool parse_count(const struct test_case *test_case, const char *key, uint64_t *count,
                        GError **error)
{
    g_autofree char *value = case_value(test_case, key, NULL);
    return !value || g_ascii_string_to_unsigned(value, 10, 1, INT_MAX, count, NULL) ||
           fail(error, STATUS_BAD_INPUT, "@%s needs a number above 0, not '%s'", key, value);
}

/* A value runs on to a blank line. */
static bool parse_comment(struct test_case *test_case, const char *text, GError **error)
{
    const char *start = strstr(text, "/*"), *end = start ? strstr(start + 2, "*/") : NULL;
    g_autofree char *comment = end ? g_strndup(start + 2, end - start - 2) : g_strdup("");
    g_auto(GStrv) lines = g_strsplit(comment, "\n", -1);
    GArray *all = test_case->declarations;
    GString *open = NULL;
    for (char **raw = lines; *raw; raw++) {
        const char *line = g_strchomp(*raw) + strspn(*raw, " \t*");
        if (line[0] == '@') {
            if (!declare(test_case, line + 1, error))
                return false;
            open = g_array_index(all, struct declaration, all->len - 1).value;
        } else if (line[0] && open) {
            g_string_append_printf(open, "%s%s", open->len ? " " : "", line);
        } else {
            open = NULL;
        }
    }
    return parse_count(test_case, "stride", &test_case->stride, error) &&
           parse_count(test_case, "since", &test_case->since, error);
}

struct test_case *case_load(const char *path, GError **error)
{
    g_autofree char *raw = read_text(path, error), *name = g_path_get_basename(path);
    if (!raw)
        return NULL;
    g_autofree char *text = g_utf8_make_valid(raw, -1);
    struct test_case *test_case =
        NEW(struct test_case, g_utf8_make_valid(name, strrchr(name, '.') - name), g_strdup(path), 1,
            g_array_new(false, false, sizeof(struct declaration)), 0);
    g_array_set_clear_func(test_case->declarations, declaration_clear);
    if (parse_comment(test_case, text, error))
        return test_case;
    g_prefix_error(error, "%s: ", path);
    case_free(test_case);
    return NULL;
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(struct test_case *const *)left)->name,
                  (*(struct test_case *const *)right)->name);
}

GPtrArray *cases_load(const char *directory, GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(case_free);
    g_autoptr(GDir) entries = g_dir_open(directory, 0, error);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (name[0] == '.' || !g_regex_match_simple("\\.(c|cc|cpp|S)$", name, G_REGEX_RAW, 0))
            continue;
        g_autofree char *path = g_build_filename(directory, name, NULL);
        struct test_case *test_case = case_load(path, error);
        if (!test_case)
            return NULL;
        g_ptr_array_add(cases, test_case);
    }
    g_ptr_array_sort(cases, by_name);
    return entries ? g_steal_pointer(&cases) : NULL;
}

char *case_value(const struct test_case *test_case, const char *key, const struct arch *arch)
{
    char *joined = NULL;
    FOR_EACH (const struct declaration, one, test_case->declarations) {
        if (!g_str_equal(one->key, key) ||
            (arch && one->architectures->len && !g_ptr_array_find(one->architectures, arch, NULL)))
            continue;
        g_autofree char *before = joined;
        joined = before ? g_strjoin(" ", before, one->value->str, NULL) : g_strdup(one->value->str);
    }
    return joined;
}

GStrv case_words(const struct test_case *test_case, const char *key, const struct arch *arch)
{
    g_autofree char *value = case_value(test_case, key, arch);
    return g_regex_split_simple("[\\s,]+", value ? value : "", 0, 0);
}
