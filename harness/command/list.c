#include "harness/command/command.h"
#include "harness/results/results.h"
#include "harness/suite/catalogue.h"
#include "harness/support/terminal.h"
#include "harness/worker/columns.h"

#include <stdio.h>

#define NAME_WIDTH 24

static json_t *describe_case(const struct test_case *test_case)
{
    g_autofree char *purpose = case_value(test_case, "purpose", NULL);
    g_auto(GStrv) words = case_words(test_case, "tags", NULL);
    json_t *tags = json_array();
    for (char **word = words; *word; word++)
        json_array_append_new(tags, json_string(*word));
    return json_pack("{ss ss so}", "name", test_case->name, "purpose", purpose ? purpose : "",
                     "tags", tags);
}

static json_t *describe_profile(const struct profile *profile)
{
    g_autofree char *raw = profile_value(profile, "purpose", NULL);
    g_autofree char *purpose = g_utf8_make_valid(raw ? raw : "", -1);
    return json_pack("{ss ss sb}", "name", profile->name, "purpose", purpose, "quick",
                     profile->quick);
}

static json_t *describe(const struct catalogue *catalogue)
{
    json_t *cases = json_array(), *profiles = json_array(), *arches = json_array();
    json_t *columns = json_array();
    for (unsigned i = 0; i < catalogue->cases->len; i++)
        json_array_append_new(cases, describe_case(catalogue->cases->pdata[i]));
    for (unsigned i = 0; i < catalogue->profiles->len; i++)
        json_array_append_new(profiles, describe_profile(catalogue->profiles->pdata[i]));
    for (const struct arch *const *arch = architectures; *arch; arch++)
        json_array_append_new(arches, json_pack("{ss}", "name", (*arch)->name));
    for (const struct column *column = builtin_columns; column->name; column++)
        json_array_append_new(
            columns, json_pack("{ss ss}", "name", column->name, "purpose", column->purpose));
    return json_pack("{si so so so so}", "format", 1, "cases", cases, "profiles", profiles,
                     "unwinders", columns, "architectures", arches);
}

static void print_group(const char *title, const json_t *items)
{
    const json_t *item;
    size_t i;
    print_coloured(COLOUR_BOLD, "%s\n", title);
    json_array_foreach (items, i, item) {
        g_autofree char *line = g_strdup_printf(
            "  %-*s %s%s", NAME_WIDTH, text_of(item, "name"), text_of(item, "purpose"),
            json_is_true(json_object_get(item, "quick")) ? " (quick)" : "");
        g_autofree char *safe = printable(g_strchomp(line));
        printf("%s\n", safe);
    }
}

static enum status run(struct invocation *invocation, GError **error)
{
    g_autofree char *json_path = NULL, *more_profiles = NULL;
    const GOptionEntry entries[] = {
        {"profiles", 0, 0, G_OPTION_ARG_FILENAME, &more_profiles, "Add the profiles in this file",
         "FILE"},
        {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write the lists as JSON", "FILE"},
        {0},
    };
    if (!parse_options(invocation, (const GOptionEntry *[]){entries, NULL}, NULL, error))
        return STATUS_BAD_INPUT;
    g_autoptr(catalogue) catalogue = catalogue_load(more_profiles, error);
    json_auto_t *lists = catalogue ? describe(catalogue) : NULL;
    if (!lists || (json_path && !write_json(lists, json_path, error)))
        return STATUS_BAD_INPUT;
    if (g_strcmp0(json_path, "-") != 0) {
        print_group("Cases", json_object_get(lists, "cases"));
        print_group("\nProfiles", json_object_get(lists, "profiles"));
        print_group("\nUnwinders", json_object_get(lists, "unwinders"));
        print_group("\nArchitectures", json_object_get(lists, "architectures"));
    }
    return STATUS_EXPECTED;
}

const struct command list_command = {
    "list",
    NULL,
    "List the cases, profiles, unwinders and architectures.",
    "  stepwind list\n"
    "  stepwind list --json - | jq -r '.cases[].name'\n",
    run,
};
