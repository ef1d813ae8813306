#include "harness/suite/catalogue.h"

#include "harness/support/files.h"
#include "harness/support/names.h"

#include <fnmatch.h>

struct catalogue *catalogue_load(const char *more_profiles, GError **error)
{
    g_autofree char *targets = data_path("targets"), *profiles = data_path("targets/profiles.ini");
    g_autoptr(catalogue) catalogue = g_new0(struct catalogue, 1);
    catalogue->profiles = profiles_new();
    catalogue->cases = cases_load(targets, error);
    if (!catalogue->cases || !profiles_load(catalogue->profiles, profiles, error) ||
        (more_profiles && !profiles_load(catalogue->profiles, more_profiles, error)))
        return NULL;
    return g_steal_pointer(&catalogue);
}

void catalogue_free(struct catalogue *catalogue)
{
    g_clear_pointer(&catalogue->cases, g_ptr_array_unref);
    g_ptr_array_unref(catalogue->profiles);
    g_free(catalogue);
}

/* Each kind of item starts with its name. */
static const char *name_of(const void *item)
{
    return *(const char *const *)item;
}

static void *find_item(const GPtrArray *items, const char *what, const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, items->len + 1);
    for (unsigned i = 0; i < items->len; i++)
        if (g_str_equal(names[i] = name_of(items->pdata[i]), name))
            return items->pdata[i];
    fail_unknown_name(what, name, names, error);
    return NULL;
}

const struct test_case *catalogue_case(const struct catalogue *catalogue, const char *name,
                                       GError **error)
{
    return find_item(catalogue->cases, "case", name, error);
}

const struct profile *catalogue_profile(const struct catalogue *catalogue, const char *name,
                                        GError **error)
{
    return find_item(catalogue->profiles, "profile", name, error);
}

typedef bool matcher(const void *item, const char *word);

static GPtrArray *choose(const GPtrArray *items, const char *what, char *const *lists,
                         const char *fallback, matcher *matches, GError **error)
{
    g_auto(GStrv) words = split_lists(lists && *lists ? lists : (char *[]){(char *)fallback, NULL});
    g_autofree bool *wanted = g_new0(bool, items->len);
    for (char **word = words; *word; word++) {
        bool found = false;
        for (unsigned i = 0; i < items->len; i++)
            if (matches(items->pdata[i], *word))
                found = wanted[i] = true;
        if (!found && !find_item(items, what, *word, error))
            return NULL;
    }
    GPtrArray *chosen = g_ptr_array_new();
    for (unsigned i = 0; i < items->len; i++)
        if (wanted[i])
            g_ptr_array_add(chosen, items->pdata[i]);
    return chosen;
}

static bool arch_matches(const void *arch, const char *word)
{
    return g_str_equal(word, "all") || arch_by_name(word) == arch;
}

static bool case_matches(const void *test_case, const char *word)
{
    return g_str_equal(word, name_of(test_case)) || fnmatch(word, name_of(test_case), 0) == 0;
}

static bool profile_matches(const void *argument, const char *word)
{
    const struct profile *profile = argument;
    return g_str_equal(word, profile->name) || g_str_equal(word, "all") ||
           (g_str_equal(word, "quick") && profile->quick);
}

GPtrArray *choose_architectures(char *const *lists, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (const struct arch *const *arch = architectures; *arch; arch++)
        g_ptr_array_add(all, (void *)*arch);
    return choose(all, "architecture", lists, "all", arch_matches, error);
}

GPtrArray *choose_cases(const struct catalogue *catalogue, char *const *lists, GError **error)
{
    return choose(catalogue->cases, "case", lists, "*", case_matches, error);
}

GPtrArray *choose_profiles(const struct catalogue *catalogue, char *const *lists, GError **error)
{
    return choose(catalogue->profiles, "profile", lists, "quick", profile_matches, error);
}

bool is_in_quick_set(const struct test_case *test_case, const struct profile *profile)
{
    g_auto(GStrv) tags = case_words(test_case, "tags", NULL);
    g_auto(GStrv) wanted = profile_list(profile, "quick-tags");
    bool tagged = !wanted[0];
    for (char **tag = wanted; *tag; tag++)
        tagged |= g_strv_contains((const char *const *)tags, *tag);
    return tagged && !g_strv_contains((const char *const *)tags, "costly");
}

char *skip_reason(const struct arch *arch, const struct test_case *test_case,
                  const struct profile *profile)
{
    g_autofree char *only_here = case_value(test_case, "only", arch);
    g_auto(GStrv) profiles = case_words(test_case, "profiles", arch);
    g_auto(GStrv) needs = case_words(test_case, "needs", arch);
    char *reason = profile_value(profile, "skip", arch);
    if (reason || (reason = case_value(test_case, "skip", arch)) ||
        (!only_here && (reason = case_value(test_case, "only", NULL))))
        return reason;
    if (!profile_concerns(profile, arch))
        return g_strdup("the profile is for another architecture");
    if (profiles[0] && !g_strv_contains((const char *const *)profiles, profile->name))
        return g_strdup("the case declares the profiles that matter to it");
    if (!profile_takes(profile, test_case->name))
        return g_strdup("the profile declares the cases that it can run");
    if (profile->is_static && g_strv_contains((const char *const *)needs, "dynamic"))
        return g_strdup("the case needs the dynamic loader");
    return NULL;
}
