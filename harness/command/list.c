#include "harness/command/command.h"
#include "harness/command/outputs.h"
#include "harness/suite/catalogue.h"
#include "harness/support/json_fields.h"
#include "harness/support/terminal.h"
#include "harness/worker/columns.h"

#define NAME_WIDTH 24

struct item {
    const char *name, *purpose;
    bool quick, is_profile, is_case;
    GPtrArray *tags;
};

struct lists {
    uint64_t format;
    GPtrArray *cases, *profiles, *columns, *arches;
};

static const struct field item_fields[] = {
    {"name", TEXT_AT(struct item, name)},
    {"purpose", TEXT_AT(struct item, purpose)},
    {"tags", TEXTS_AT(struct item, tags), ONLY_IF(struct item, is_case)},
    {"quick", FLAG_AT(struct item, quick), ONLY_IF(struct item, is_profile)},
    {0},
};

static const struct field fields[] = {
    {"format", COUNT_AT(struct lists, format)},
    {"cases", LIST_AT(struct lists, cases, struct item, item_fields)},
    {"profiles", LIST_AT(struct lists, profiles, struct item, item_fields)},
    {"unwinders", LIST_AT(struct lists, columns, struct item, item_fields)},
    {"architectures", LIST_AT(struct lists, arches, struct item, item_fields)},
    {0},
};

static struct lists describe(const struct catalogue *catalogue)
{
    struct lists lists = {.format = 1};
    FOR_EACH (const struct test_case, test_case, catalogue->cases) {
        g_autofree char *purpose = case_value(test_case, "purpose", NULL);
        g_auto(GStrv) tags = case_words(test_case, "tags", NULL);
        struct item *item = LIST_ADD(&lists.cases, struct item, test_case->name,
                                     intern_text(purpose ? purpose : ""), .is_case = true);
        for (char **tag = tags; *tag; tag++)
            list_add(&item->tags, (char *)intern_text(*tag));
    }
    FOR_EACH (const struct profile, profile, catalogue->profiles) {
        g_autofree char *purpose = profile_value(profile, "purpose", NULL);
        LIST_ADD(&lists.profiles, struct item, profile->name, intern_text(purpose ? purpose : ""),
                 profile->quick, .is_profile = true);
    }
    for (const struct column *column = builtin_columns; column->name; column++)
        LIST_ADD(&lists.columns, struct item, column->name, .purpose = column->purpose);
    for (const struct arch *const *arch = architectures; *arch; arch++)
        LIST_ADD(&lists.arches, struct item, .name = (*arch)->name);
    return lists;
}

static void print_group(const char *title, const GPtrArray *items)
{
    print_coloured(COLOUR_BOLD, "%s\n", title);
    FOR_EACH (const struct item, item, items) {
        g_autofree char *line =
            g_strdup_printf("  %-*s %s%s", NAME_WIDTH, item->name,
                            item->purpose ? item->purpose : "", item->quick ? " (quick)" : "");
        print_line(COLOUR_NONE, "%s", g_strchomp(line));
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
    if (!parse_options(invocation, (const GOptionEntry *[]){entries, NULL}, NULL, error) ||
        !CHECK_OUTPUTS(((char *[]){more_profiles, NULL}), error, json_path))
        return STATUS_BAD_INPUT;
    g_autoptr(catalogue) catalogue = catalogue_load(more_profiles, error);
    if (!catalogue)
        return STATUS_BAD_INPUT;
    struct lists lists = describe(catalogue);
    if ((!json_path || fields_write(&lists, fields, json_path, error)) &&
        g_strcmp0(json_path, "-") != 0) {
        print_group("Cases", lists.cases);
        print_group("\nProfiles", lists.profiles);
        print_group("\nUnwinders", lists.columns);
        print_group("\nArchitectures", lists.arches);
    }
    fields_clear(&lists, fields);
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
