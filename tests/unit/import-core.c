/* Forged core files. tests/e2e/cores.bats has those of kernels, gdb and qemu-user. */
#include "tests/unit/forgery.h"

#include <elf.h>

#define FIRST_TID 40
#define OTHER_STACK 0x7e000000

struct memory {
    uint64_t start;
    GString *bytes;
};

static GString *notes;
static struct memory stacks[2];
static size_t notes_offset, thread_ends[3]; /* the latter within the notes */

static void put_word(GString *out, uint64_t value)
{
    put(out, value, arch->word_size);
}

static void add_note(uint32_t type, GString *content)
{
    put(notes, sizeof("CORE"), 4);
    put(notes, content->len, 4);
    put(notes, type, 4);
    put_text(notes, "CORE", 4);
    put_bytes(notes, content->str, content->len);
    put_filler(notes, 0, -content->len % 4);
    g_string_free(content, true);
}

static void add_thread(uint32_t tid)
{
    GString *status = g_string_new(NULL);
    put_filler(status, 0, 12);
    put(status, SIGSEGV, 2);
    put_filler(status, 0, 2 + 2 * arch->word_size);
    put(status, tid, 4);
    put_filler(status, 0, 12 + 8 * arch->word_size);
    for (int slot = 0; slot < arch->core.words; slot++) {
        uint64_t value = 0xbad;
        for (int i = 0; i < arch->register_count; i++)
            value = arch_core_slot(arch, i) == slot ? register_value(i, tid) : value;
        put_word(status, value);
    }
    put_word(status, 0);
    add_note(NT_PRSTATUS, status);
}

static void add_files(void)
{
    GString *files = g_string_new(NULL);
    const uint64_t words[] = {1, PAGE, GUEST_BIAS + guest->start, GUEST_BIAS + guest->end, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        put_word(files, words[i]);
    put_text(files, GUEST_PATH " (deleted)", 1);
    add_note(NT_FILE, files);
}

static void start(int index)
{
    use_architecture(index);
    notes = g_string_new(NULL);
    stacks[0] = (struct memory){STACK_START, g_string_new(NULL)};
    stacks[1] = (struct memory){OTHER_STACK, g_string_new(NULL)};
    put_filler(stacks[0].bytes, 0, PAGE);
    put_filler(stacks[1].bytes, 0x11, 64);
    add_files();
    for (size_t i = 0; i < G_N_ELEMENTS(thread_ends); i++) {
        add_thread(FIRST_TID + i);
        thread_ends[i] = notes->len;
    }
}

static void put_program_header(GString *out, uint32_t type, size_t offset, struct memory memory)
{
    bool wide = arch->word_size == 8;
    put(out, type, 4);
    put(out, PF_R | PF_W, wide ? 4 : 0);
    const uint64_t words[] = {offset, memory.start, 0, memory.bytes->len, memory.bytes->len};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        put_word(out, words[i]);
    put(out, PF_R | PF_W, wide ? 0 : 4);
    put_word(out, 1);
}

static GString *as_core(void)
{
    bool wide = arch->word_size == 8;
    size_t header = wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    size_t entry = wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    const struct memory parts[] = {{0, notes}, stacks[0], stacks[1]};
    GString *out = g_string_new_len(g_bytes_get_data(guest->image, NULL), EI_NIDENT);
    put(out, ET_CORE, 2);
    put(out, arch->elf_machine, 2);
    put(out, EV_CURRENT, 4);
    put_word(out, 0);
    put_word(out, header);
    put_filler(out, 0, arch->word_size + 4);
    put(out, header, 2);
    put(out, entry, 2);
    put(out, G_N_ELEMENTS(parts), 2);
    put_filler(out, 0, 6);
    size_t offset = notes_offset = header + G_N_ELEMENTS(parts) * entry;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); offset += parts[i++].bytes->len)
        put_program_header(out, i ? PT_LOAD : PT_NOTE, offset, parts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        put_bytes(out, parts[i].bytes->str, parts[i].bytes->len);
    return out;
}

static size_t bytes_at(const struct position *position, uint64_t address)
{
    size_t size = 0;
    return snapshot_area_bytes(&position->replay.snapshot, address, &size) ? size : 0;
}

START_TEST(every_thread_has_its_registers_and_stack)
{
    start(_i);
    g_autoptr(GString) core = as_core();
    import_whole(core, G_N_ELEMENTS(thread_ends));
    for (int i = 0; i < (int)G_N_ELEMENTS(thread_ends); i++) {
        g_autoptr(position) position = imported(i);
        const struct frame *frame = &position->replay.snapshot.frame;
        FOR_EACH_REGISTER (index, arch->callee_saved | REGISTER_BIT(arch->link))
            ck_assert(frame_has(frame, index) &&
                      frame->registers[index] == register_value(index, FIRST_TID + i));
        ck_assert_uint_eq(thread_of(&position->replay), FIRST_TID + i);
        ck_assert(is_in_guest(position));
        ck_assert_uint_eq(bytes_at(position, STACK_START + 512 - arch->red_zone),
                          PAGE - 512 + arch->red_zone);
        ck_assert_uint_eq(bytes_at(position, OTHER_STACK), 0);
    }
}

static void set_stack_word(size_t offset, uint64_t value)
{
    g_autoptr(GString) word = g_string_new(NULL);
    put_word(word, value);
    g_string_overwrite_len(stacks[0].bytes, offset, word->str, (gssize)word->len);
}

START_TEST(a_signal_frame_leads_to_the_other_stack)
{
    start(_i);
    set_stack_word(1024 + arch_signal_slot(arch, arch->pc), register_value(arch->pc, 0));
    set_stack_word(1024 + arch_signal_slot(arch, arch->sp), OTHER_STACK + 16);
    g_autoptr(GString) core = as_core();
    import_whole(core, G_N_ELEMENTS(thread_ends));
    g_autoptr(position) position = imported(0);
    ck_assert_uint_eq(bytes_at(position, OTHER_STACK + 16), 48);
}

START_TEST(a_cut_anywhere_keeps_the_threads_before_it)
{
    start(_i);
    g_autoptr(GString) core = as_core();
    for (size_t size = EI_NIDENT + 2; size < core->len; size += size < PAGE / 2 ? 1 : 97) {
        g_autofree char *expected = g_strdup_printf("offset %zu: the file is cut short", size);
        uint64_t whole = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(thread_ends); i++)
            whole += size >= notes_offset + thread_ends[i];
        import(core, size);
        ck_assert_says(outcome.error, expected);
        ck_assert_uint_eq(outcome.snapshots, whole);
    }
}

START_TEST(a_corrupt_note_is_named_by_its_offset)
{
    start(0);
    notes->str[thread_ends[0] + 6] = 0x7f;
    g_autoptr(GString) core = as_core();
    g_autofree char *expected =
        g_strdup_printf("offset %zu: a note is malformed", notes_offset + thread_ends[0]);
    ck_assert(import(core, SIZE_MAX) && outcome.snapshots == 1);
    ck_assert_says(outcome.error, expected);
}

/* gdb on an x86-64 host gives a LoongArch thread the host's 27 registers. */
START_TEST(a_thread_with_no_pc_is_refused)
{
    start(4);
    GString *status = g_string_new(NULL);
    put_filler(status, 0, 112 + 27 * 8 + 8);
    g_string_truncate(notes, 0);
    add_note(NT_PRSTATUS, status);
    g_autoptr(GString) core = as_core();
    ck_assert(!import(core, SIZE_MAX));
    ck_assert_says(outcome.error, "a thread's note is too short to hold its pc");
}

START_TEST(another_architecture_is_refused)
{
    start(0);
    g_autoptr(GString) core = as_core();
    core->str[offsetof(Elf64_Ehdr, e_machine)] = EM_X86_64;
    ck_assert(!import(core, SIZE_MAX));
    ck_assert_says(outcome.error, "doesn't unwind (ELF machine 62, 64-bit, little-endian)");
}

START_TEST(threads_are_limited)
{
    start(0);
    g_autofree char *thread =
        g_memdup2(notes->str + thread_ends[0], thread_ends[1] - thread_ends[0]);
    for (size_t i = G_N_ELEMENTS(thread_ends); i <= MAX_DUMPED_THREADS; i++)
        put_bytes(notes, thread, thread_ends[1] - thread_ends[0]);
    g_autoptr(GString) core = as_core();
    ck_assert(!import(core, SIZE_MAX));
    ck_assert_says(outcome.error, "beyond the limit of 32768 threads");
}

START_TEST(a_stack_that_is_cut_says_so)
{
    start(0);
    g_string_truncate(notes, thread_ends[0]);
    put_filler(stacks[0].bytes, 0, 64 << 20);
    g_autoptr(GString) core = as_core();
    import_whole(core, 1);
    g_autoptr(position) position = imported(0);
    ck_assert_uint_eq(bytes_at(position, STACK_START + 512), 64 << 20);
    ck_assert_says(outcome.warnings, "may have cut 1 of its stacks short");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("import-core");
    TCase *tests = tcase_create("forged");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, every_thread_has_its_registers_and_stack, 0, ARCH_COUNT);
    tcase_add_loop_test(tests, a_signal_frame_leads_to_the_other_stack, 0, ARCH_COUNT);
    tcase_add_loop_test(tests, a_cut_anywhere_keeps_the_threads_before_it, 2, 3);
    tcase_add_loop_test(tests, a_cut_anywhere_keeps_the_threads_before_it, 5, 6);
    tcase_add_test(tests, a_corrupt_note_is_named_by_its_offset);
    tcase_add_test(tests, a_thread_with_no_pc_is_refused);
    tcase_add_test(tests, another_architecture_is_refused);
    tcase_add_test(tests, threads_are_limited);
    tcase_add_test(tests, a_stack_that_is_cut_says_so);
    suite_add_tcase(suite, tests);
    return suite;
}
