#include "harness/support/names.h"

#include <fnmatch.h>

#define MAX_MISSPELLINGS 2
#define MAX_LISTED 12

static size_t edit_distance(const char *left, const char *right)
{
    size_t length = strlen(right);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *left; left++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*left) != g_ascii_tolower(right[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static const char *nearest_name(const char *given, const char *const *names)
{
    const char *nearest = NULL;
    for (size_t least = MAX_MISSPELLINGS + 1; *names; names++) {
        size_t distance = edit_distance(given, *names);
        if (distance < least && distance < strlen(given)) {
            least = distance;
            nearest = *names;
        }
    }
    return nearest;
}

bool fail_unknown_name(const char *what, const char *given, const char *const *names,
                       GError **error)
{
    const char *nearest = nearest_name(given, names);
    g_autofree char *guess = nearest ? g_strdup_printf(" Did you mean '%s'?", nearest) : NULL;
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    bool few = g_strv_length((char **)names) <= MAX_LISTED;
    return fail(error, STATUS_BAD_INPUT, "no such %s: '%s'.%s %s%s.", what, given,
                guess ? guess : "", few ? "The choices are " : "`stepwind list` shows them all",
                few ? all : "");
}

GStrv split_lists(char *const *lists)
{
    GPtrArray *all = g_ptr_array_new_null_terminated(1, NULL, true);
    for (; lists && *lists; lists++) {
        g_auto(GStrv) words = g_strsplit(*lists, ",", -1);
        if (!words[0])
            g_ptr_array_add(all, g_strdup(""));
        for (char **word = words; *word; word++)
            if (!g_ptr_array_find_with_equal_func(all, g_strstrip(*word), g_str_equal, NULL))
                g_ptr_array_add(all, g_strdup(*word));
    }
    return (GStrv)g_ptr_array_free(all, false);
}

bool matches_any(char *const *patterns, const char *name)
{
    for (; *patterns; patterns++)
        if (g_str_equal(*patterns, name) || fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}
