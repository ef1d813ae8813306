#include "harness/toolchain/build_inputs.h"

#include "harness/support/files.h"
#include "harness/support/process.h"

#include <stdint.h>

#define SUITE_MARK "\1"
#define MAX_NESTING 16

static const char *const suffixes[] = {".cpp.d", ".as.d", ".ld.d"};

void ask_for_inputs(GPtrArray *command, const char *stem, gboolean gnu_assembler)
{
    arguments_add(command, "-MD", "-MF", NULL);
    g_ptr_array_add(command, g_strconcat(stem, suffixes[0], NULL));
    if (gnu_assembler) {
        arguments_add(command, "-Xassembler", NULL);
        g_ptr_array_add(command, g_strconcat("--MD=", stem, suffixes[1], NULL));
    }
    arguments_add(command, "-Xlinker", NULL);
    g_ptr_array_add(command, g_strconcat("--dependency-file=", stem, suffixes[2], NULL));
}

static char *replaced(const char *text, const char *old, const char *new)
{
    GString *copy = g_string_new(text);
    g_string_replace(copy, old, new, 0);
    return g_string_free(copy, false);
}

char *without_suite_directory(const char *text)
{
    g_autofree char *suite = data_path("targets");
    return replaced(text, suite, SUITE_MARK);
}

/* Whatever isn't a file is passed over, so a caller may offer any word that could be one. */
static void offer(GString *list, const char *path)
{
    g_autofree char *cache = cache_path(NULL), *inside = g_strconcat(cache, "/", NULL);
    if (g_str_has_prefix(path, inside) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autofree char *marked = without_suite_directory(path);
    g_string_append_printf(list, "%s\n", marked);
}

/* No tool lists response files or specs, so they are found in the words, as in -Wl,@flags. */
static void offer_words(GString *list, char *const *words, int nesting)
{
    for (; *words && nesting < MAX_NESTING; words++) {
        g_auto(GStrv) parts = g_strsplit_set(*words, **words == '-' ? ",=" : "", -1);
        for (char **part = parts; *part; part++) {
            g_autofree char *text = **part == '@' ? read_text(*part + 1, NULL) : NULL;
            g_auto(GStrv) more = NULL;
            offer(list, *part + (**part == '@'));
            if (text && g_shell_parse_argv(text, NULL, &more, NULL))
                offer_words(list, more, nesting + 1);
        }
    }
}

/* Most tools escape names as make wants. GNU ld doesn't, but gives each name a line of its own. */
static void offer_rules(GString *list, const char *rules)
{
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\\\\?\\n\\s*", rules, G_REGEX_RAW, 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_regex_split_simple("(?<!\\\\)\\s+", *line, G_REGEX_RAW, 0);
        if (words[0] && words[1])
            offer(list, *line);
        for (char **word = words; *word; word++) {
            g_autoptr(GString) name = g_string_new(*word);
            g_string_replace(name, "\\ ", " ", 0);
            g_string_replace(name, "\\#", "#", 0);
            g_string_replace(name, "$$", "$", 0);
            offer(list, name->str);
        }
    }
}

void collect_inputs(GString *list, const GPtrArray *command, const char *stem)
{
    offer_words(list, (char **)command->pdata, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *path = g_strconcat(stem, suffixes[i], NULL);
        g_autofree char *rules = read_text(path, NULL);
        if (rules)
            offer_rules(list, rules);
        unlink(path);
    }
}

char *digest_with_inputs(const char *text, const char *list)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    g_autofree char *suite = data_path("targets"), *whole = replaced(list, SUITE_MARK, suite);
    g_auto(GStrv) paths = g_strsplit(whole, "\n", -1);
    g_checksum_update(digest, (const uint8_t *)text, -1);
    g_checksum_update(digest, (const uint8_t *)list, -1);
    for (char **path = paths; *path; path++) {
        g_autofree char *content = NULL;
        size_t size = 0;
        g_file_get_contents(*path, &content, &size, NULL);
        g_checksum_update(digest, (uint8_t *)&size, sizeof(size));
        g_checksum_update(digest, (uint8_t *)content, (gssize)size);
    }
    return g_strndup(g_checksum_get_string(digest), 20);
}
