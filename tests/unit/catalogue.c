/* The declarations of cases and profiles, and choices among them. */
#include "harness/suite/catalogue.h"

#include "tests/unit/suite.h"

#include <glib/gstdio.h>

#define assert_text(given, expected)        \
    do {                                    \
        g_autofree char *found = (given);   \
        ck_assert_pstr_eq(found, expected); \
    } while (0)

static const struct arch *arm64, *csky;
static char *directory;
static GError *error;
static GPtrArray *profiles;
static struct test_case *test_case;

static void set_up(void)
{
    arm64 = arch_by_name("arm64");
    csky = arch_by_name("csky");
    directory = g_dir_make_tmp(NULL, NULL);
    profiles = profiles_new();
}

static void tear_down(void)
{
    g_rmdir(directory);
}

static bool load(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    ck_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_clear_pointer(&test_case, case_free);
    bool loaded = g_str_has_suffix(name, ".ini") ? profiles_load(profiles, path, &error)
                                                 : (test_case = case_load(path, &error)) != NULL;
    g_unlink(path);
    return loaded;
}

START_TEST(a_case_declares_itself_in_its_first_comment)
{
    ck_assert(load("my.case.c", "\xef\xbb\xbf/*\r\n"
                                " * @purpose It runs\r\n *   on.\r\n *\r\n * This is prose.\r\n"
                                " * @cflags -a\r\n * @cflags[aarch64, ppc64] -b\r\n"
                                " * @tags one, two  three\r\n * @stride\t16 */\r\n"
                                "/* @from later */"));
    ck_assert_str_eq(test_case->name, "my.case");
    ck_assert_uint_eq(test_case->stride, 16);
    assert_text(case_value(test_case, "purpose", NULL), "It runs on.");
    assert_text(case_value(test_case, "cflags", arm64), "-a -b");
    assert_text(case_value(test_case, "cflags", csky), "-a");
    assert_text(case_value(test_case, "from", NULL), NULL);
    g_auto(GStrv) tags = case_words(test_case, "tags", NULL);
    assert_text(g_strjoinv("|", tags), "one|two|three");
}

START_TEST(a_profile_adds_what_an_architecture_needs_and_replaces_its_namesake)
{
    ck_assert(load("first.ini", "[a]\ncflags=-old\nquick=true\n[b]\nonly=arm64;ppc64el;\n"));
    ck_assert(load("second.ini", "[a]\ncflags = -x 'y;z' \ncflags.arm64=-w\nstatic=true \n"));
    ck_assert_uint_eq(profiles->len, 2);
    const struct profile *b = profiles->pdata[0], *a = profiles->pdata[1];
    assert_text(profile_value(a, "cflags", arm64), "-x 'y;z' -w");
    assert_text(profile_value(a, "cflags", csky), "-x 'y;z'");
    ck_assert(a->is_static && !a->quick && profile_concerns(a, csky));
    ck_assert(profile_concerns(b, arch_by_name("ppc64le")) && !profile_concerns(b, csky));
}

static const char *const mistakes[][3] = {
    {"a.c", "/* @purpos x */", "a.c: no such key: 'purpos'. Did you mean 'purpose'?"},
    {"a.c", "/* @skip[vax] x */", "a.c: no such architecture: 'vax'"},
    {"a.c", "/* @skip[ */", "a.c: no such architecture: ''"},
    {"a.c", "/* @stride 0 */", "a.c: @stride needs a number above 0, not '0'"},
    {"p.ini", "[a]\ncflag=-O2\n", "p.ini: [a]: no such key: 'cflag'. Did you mean 'cflags'?"},
    {"p.ini", "[a]\nquick=yes\n", "p.ini: [a]: no such value: 'yes'. The choices are true, false"},
    {"p.ini", "[a]\ncflags.aarch64=-x\n", "'aarch64' is not an architecture's own name"},
    {"p.ini", "[a]\nonly=vax\n", "p.ini: [a]: no such architecture: 'vax'"},
    {"p.ini", "[../a]\n", "a profile can't have this name"},
    {"p.ini", "[all]\n", "a profile can't have this name"},
    {"p.ini", "cflags=-O2\n", "p.ini: "},
};

START_TEST(a_mistake_is_named)
{
    ck_assert(!load(mistakes[_i][0], mistakes[_i][1]));
    ck_assert_int_eq(error_status(error), STATUS_BAD_INPUT);
    ck_assert_msg(strstr(error->message, mistakes[_i][2]), "%s", error->message);
}

/* A case, and why it is skipped on arm64 and on csky in a static profile named `a`. */
static const char *const skips[][3] = {
    {"int main;", NULL, NULL},
    {"/* @skip[csky] no C++ */", NULL, "no C++"},
    {"/* @only[csky] its own */", "its own", NULL},
    {"/* @needs[arm64] dynamic */", "the case needs the dynamic loader", NULL},
    {"/* @profiles[arm64] b a\n@profiles[csky] b */", NULL,
     "the case declares the profiles that matter to it"},
};

START_TEST(a_skip_has_a_reason)
{
    ck_assert(load("p.ini", "[a]\nstatic=true\n") && load("a.c", skips[_i][0]));
    assert_text(skip_reason(arm64, test_case, profiles->pdata[0]), skips[_i][1]);
    assert_text(skip_reason(csky, test_case, profiles->pdata[0]), skips[_i][2]);
}

static char *chosen_profiles(char *list)
{
    struct catalogue catalogue = {NULL, profiles};
    g_autoptr(GPtrArray) chosen = choose_profiles(&catalogue, (char *[]){list, NULL}, NULL);
    GString *names = chosen ? g_string_new(NULL) : NULL;
    for (unsigned i = 0; chosen && i < chosen->len; i++)
        g_string_append(names, ((struct profile *)chosen->pdata[i])->name);
    return names ? g_string_free(names, false) : NULL;
}

START_TEST(choices_keep_the_catalogues_order_and_name_each_once)
{
    ck_assert(load("p.ini", "[a]\n[b]\nquick=true\n[c]\n"));
    assert_text(chosen_profiles(NULL), "b");
    assert_text(chosen_profiles("all"), "abc");
    assert_text(chosen_profiles("c, a,c"), "ac");
    assert_text(chosen_profiles("a,d"), NULL);
    g_autoptr(GPtrArray) arches = choose_architectures((char *[]){"AArch64", "arm64", NULL}, NULL);
    ck_assert(arches->len == 1 && arches->pdata[0] == arm64);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("catalogue");
    TCase *tests = tcase_create("declarations");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_case_declares_itself_in_its_first_comment);
    tcase_add_test(tests, a_profile_adds_what_an_architecture_needs_and_replaces_its_namesake);
    tcase_add_loop_test(tests, a_mistake_is_named, 0, G_N_ELEMENTS(mistakes));
    tcase_add_loop_test(tests, a_skip_has_a_reason, 0, G_N_ELEMENTS(skips));
    tcase_add_test(tests, choices_keep_the_catalogues_order_and_name_each_once);
    suite_add_tcase(suite, tests);
    return suite;
}
