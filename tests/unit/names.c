/* Demangling, the names that a user may give, and Go's table when it is whole and when damaged. */
#include "harness/names/demangle.h"
#include "harness/names/go_table.h"
#include "harness/support/list.h"
#include "tests/unit/suite.h"

#define GET "_ZNK4shop3BoxIiE3getEl"
#define LEGACY "_ZN4grep6Finder4next17h0123456789abcdefE"
#define V0 "_RINvCs1234_4grep4findmE"

static const struct {
    const char *symbol, *whole, *brief;
} names[] = {
    {GET, "shop::Box<int>::get(long) const", "shop::Box::get"},
    {"_Z3maxIiET_S0_S0_", "max<int>(int, int)", "max"},
    {"_Z4nameB5cxx11v", "name[abi:cxx11]()", "name"},
    {"_ZN12_GLOBAL__N_14hideEv", "(anonymous namespace)::hide()", "hide"},
    {"_ZlsR3Outi", "operator<<(Out&, int)", "operator<<"},
    {"_Z4worki.cold", "work(int) [clone .cold]", "work.cold"},
    {"_Znwm@plt", "operator new(unsigned long)@plt", "operator new@plt"},
    {LEGACY, "grep::Finder::next", "grep::Finder::next"},
    {LEGACY ".llvm.42", "grep::Finder::next", "grep::Finder::next"},
    {"_ZN30_$LT$a..B$u20$as$u20$c..De$GT$3fmt17h0123456789abcdefE", "<a::B as c::De>::fmt",
     "<a::B as c::De>::fmt"},
    {V0, "grep::find::<u32>", "grep::find"},
    {"sort<int*>", "sort<int*>", "sort"},
    {"i", "i", "i"},
    {"main.(*T).Run", "main.(*T).Run", "main.(*T).Run"},
    {"_Z9short", "_Z9short", "_Z9short"},
    {"", "", ""},
};

START_TEST(symbols_are_demangled)
{
    ck_assert_str_eq(demangled(names[_i].symbol), names[_i].whole);
    ck_assert_str_eq(demangled_briefly(names[_i].symbol), names[_i].brief);
}

static const struct {
    const char *symbol, *wanted;
    bool matches;
} choices[] = {
    {GET, "shop::Box<int>::get(long) const", true},
    {GET, "shop::Box< int >::get(long)const", true},
    {GET, "shop::Box<int>::get", true},
    {GET, "shop::Box::get", true},
    {GET, "shop::Box<char>::get", false},
    {GET, "shop::Box<int>::get(int) const", false},
    {GET, "get", false},
    {GET, "shop::Box<int>::get(long)", true},
    {GET, "shop::Box<int>::get(int)", false},
    {"_Z4nameB5cxx11v", "name()", true},
    {"_RNvMCs1234_4grepNtB2_6Finder4next", "grep::Finder::next", true},
    {"_ZN30_$LT$a..B$u20$as$u20$c..De$GT$3fmt17h0123456789abcdefE", "a::B::fmt", true},
    {"_ZN30_$LT$a..B$u20$as$u20$c..De$GT$3fmt17h0123456789abcdefE", "c::De::fmt", false},
    {"_Z4worki.constprop.0.isra.0", "work(int)", true},
    {"_Z4worki.cold", "work", false},
    {"_Z4worki.cold", "work(int)", false},
    {"_Z4worki.cold", "work(int) [clone .cold]", true},
    {"_Z4worki@plt", "work", false},
    {"_Z4worki@plt", "work(int)@plt", true},
    {LEGACY, "grep::Finder::next", true},
    {V0, "grep::find", true},
};

START_TEST(a_user_may_leave_out_details)
{
    ck_assert(demangles_to(choices[_i].symbol, choices[_i].wanted) == choices[_i].matches);
}

/* Each parameter is a pair of the one before. */
START_TEST(a_name_that_keeps_doubling_stays_mangled)
{
    g_autoptr(GString) symbol = g_string_new("_Z1f1PIiiE");
    for (const char *last = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++) {
        g_string_append_printf(symbol, "S_IS%c_S%c_E", *last, *last);
        if (*last == '0')
            ck_assert_str_eq(demangled(symbol->str),
                             "f(P<int, int>, P<P<int, int>, P<int, int> >)");
    }
    ck_assert_str_eq(demangled(symbol->str), symbol->str);
    ck_assert(!demangles_to(symbol->str, "f(int)"));
}

#define TEXT 0x10000
#define SECTION_NAMES "\0.go.buildinfo"
#define GO_NAMES "main.f\0main.g\0main.inner"
#define AT(member) offsetof(struct go_program, member)
#define PART(member) (AT(member) - AT(header))

/* main.f has 16 bytes of code, and main.inner is inlined in the last 8. main.g has 8. */
static const struct go_program {
    Elf64_Ehdr elf;
    Elf64_Phdr segment;
    Elf64_Shdr sections[2];
    char section_names[16];
    uint64_t header[9], module[41];
    uint32_t index[5], f[18], g[11], units[1], calls[4];
    uint8_t values[16];
    char names[32], files[16];
} program = {
    {ELFMAG "\2\1\1", ET_EXEC, EM_AARCH64, EV_CURRENT, 0, AT(segment), AT(sections), 0,
     sizeof(Elf64_Ehdr), sizeof(Elf64_Phdr), 1, sizeof(Elf64_Shdr), 2, 1},
    {PT_LOAD, PF_R, .p_filesz = sizeof(program), sizeof(program)},
    {[1] = {1, SHT_STRTAB, .sh_offset = AT(section_names), sizeof(SECTION_NAMES)}},
    SECTION_NAMES,
    {0x08040000fffffff1, 2, 1, 0, PART(names), PART(units), PART(files), PART(values), PART(index)},
    {AT(header), [17] = 3, 3, [21] = TEXT + 24, TEXT, [40] = AT(calls)},
    {0, AT(f) - AT(index), 16, AT(g) - AT(index), 24},
    {[5] = 1, 4, 3, [10] = 4 << 24, [13] = 9},
    {16, sizeof("main.f")},
    {0},
    {0, sizeof("main.f\0main.g"), 4},
    /* File 0; lines 10 and 20; no call, and then call 0. */
    {0, 2, 4, 0, 22, 2, 20, 2, 0, 0, 2, 2, 2, 0},
    GO_NAMES,
    "/src/a.go",
};

/* All that the table says of the code, or "" if there is no table. */
static char *describe(const struct go_program *image)
{
    g_autoptr(GBytes) bytes = g_bytes_new(image, sizeof(*image));
    g_autoptr(elf_file) file = elf_file_new("go", bytes, NULL);
    g_autofree struct go_table *table = file ? go_table_find(file) : NULL;
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(uint64_t));
    GString *text = g_string_new(NULL);
    for (uint64_t at = TEXT - 8; table && at <= TEXT + 24; at += 8) {
        g_autoptr(GArray) sources = g_array_new(false, false, sizeof(struct source));
        go_add_sources(table, at, sources);
        ck_assert_uint_le(sources->len, MAX_INLINED + 1);
        FOR_EACH (const struct source, source, sources)
            g_string_append_printf(text, "%s:%u ", source->name ? source->name : "", source->line);
        g_string_append_printf(text, "%s; ", function_name(go_function_at(table, at)));
    }
    if (table)
        go_function_entries(table, "main.g", entries);
    FOR_EACH (const uint64_t, entry, entries)
        g_string_append_printf(text, "%" PRIx64, *entry);
    return g_string_free(text, false);
}

START_TEST(go_has_names_lines_and_inlined_calls)
{
    g_autofree char *text = describe(&program);
    ck_assert_str_eq(text, "[unknown]; :10 main.f; main.inner:20 :10 main.f; :0 main.g; "
                           "[unknown]; 10010");
}

START_TEST(a_mapping_symbol_is_no_name)
{
    struct go_program image = program;
    memcpy(image.names, "$xrv64", sizeof("main.f"));
    g_autofree char *text = describe(&image);
    ck_assert_str_eq(text, "[unknown]; :10 [unknown]; main.inner:20 :10 [unknown]; :0 main.g; "
                           "[unknown]; 10010");
}

START_TEST(a_table_that_the_runtime_contradicts_gives_no_names)
{
    struct go_program image = program;
    image.module[_i ? 21 : 0] += 8;
    g_autofree char *text = describe(&image);
    ck_assert_str_eq(text, "");
}

START_TEST(a_call_that_is_inlined_in_itself_ends)
{
    struct go_program image = program;
    image.calls[2] = 8;
    g_autofree char *text = describe(&image);
    ck_assert_ptr_nonnull(strstr(text, "main.inner:20 main.inner:20 :20 main.f"));
}

/* The sanitizers are the judges. */
START_TEST(any_byte_of_the_table_may_be_damaged)
{
    static const uint8_t values[] = {0, 0x7f, 0x80, 0xff};
    g_autoptr(GHashTable) outcomes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t at = AT(header); at < sizeof(program); at++) {
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            struct go_program image = program;
            ((uint8_t *)&image)[at] = values[i];
            g_hash_table_add(outcomes, describe(&image));
        }
    }
    ck_assert_uint_gt(g_hash_table_size(outcomes), 20);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("names");
    TCase *tests = tcase_create("names");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, symbols_are_demangled, 0, G_N_ELEMENTS(names));
    tcase_add_loop_test(tests, a_user_may_leave_out_details, 0, G_N_ELEMENTS(choices));
    tcase_add_test(tests, a_name_that_keeps_doubling_stays_mangled);
    tcase_add_test(tests, go_has_names_lines_and_inlined_calls);
    tcase_add_test(tests, a_mapping_symbol_is_no_name);
    tcase_add_loop_test(tests, a_table_that_the_runtime_contradicts_gives_no_names, 0, 2);
    tcase_add_test(tests, a_call_that_is_inlined_in_itself_ends);
    tcase_add_test(tests, any_byte_of_the_table_may_be_damaged);
    suite_add_tcase(suite, tests);
    return suite;
}
