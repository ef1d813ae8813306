/* Random histories are written as recordings and must come back the same; damage must be seen. */
#include "harness/recording/reader.h"
#include "harness/recording/replay.h"
#include "harness/recording/writer.h"
#include "tests/unit/suite.h"

#include <sys/mman.h>
#include <unistd.h>

#define SEEDS 24
#define STACK_TOP UINT64_C(0x7ff00000)
#define STACK_ROOM 512
#define MOST_FRAMES 6
#define FILES 3

/* All that one snapshot should show, kept in the plainest way. */
struct position {
    uint32_t thread;
    struct frame frame, callers[MOST_FRAMES];
    size_t depth, outside, stack_size, module_count;
    uint8_t stack[STACK_ROOM]; /* it ends at STACK_TOP */
    struct mapped_file modules[FILES];
    bool whole, unjudged, at_syscall, has_result, has_note;
    uint64_t result;
};

struct history {
    const struct arch *arch;
    GRand *random;
    struct encoder encoder;
    struct position now;
    GArray *moments;
};

static unsigned below(struct history *history, size_t bound)
{
    return g_rand_int_range(history->random, 0, (int)bound);
}

/* Of any width and either sign, since that is what the encoding is sensitive to. */
static uint64_t any_value(struct history *history)
{
    uint64_t value = (uint64_t)g_rand_int(history->random) << 32 | g_rand_int(history->random);
    value >>= below(history, 64);
    return below(history, 2) ? value : ~value;
}

static uint64_t change_frame(struct history *history, struct frame *frame)
{
    const struct arch *arch = history->arch;
    uint64_t changed = 0;
    if (!frame->valid || below(history, 8) == 0)
        frame->valid = (any_value(history) & (REGISTER_BIT(arch->register_count) - 1)) |
                       REGISTER_BIT(arch->pc);
    for (unsigned count = below(history, 5); count--;) {
        unsigned index = below(history, arch->register_count);
        frame->registers[index] = any_value(history);
        changed |= REGISTER_BIT(index);
    }
    frame->registers[arch->pc] += any_value(history);
    return changed;
}

static void change_memory(struct history *history)
{
    struct position *now = &history->now;
    uint8_t *end = now->stack + STACK_ROOM;
    if (history->encoder.count == 0 || below(history, 16) == 0) {
        g_autoptr(GArray) areas = areas_new();
        now->stack_size = 1 + below(history, STACK_ROOM / 2);
        memcpy(areas_add(areas, AREA_STACK, STACK_TOP - now->stack_size, now->stack_size),
               end - now->stack_size, now->stack_size);
        encode_areas(&history->encoder, areas);
    }
    if (below(history, 4) == 0) {
        size_t growth = below(history, STACK_ROOM - now->stack_size + 1) / 4;
        now->stack_size += growth;
        encode_growth(&history->encoder, end - now->stack_size, growth);
    }
    /* A write may lie partly or wholly below what is recorded. */
    size_t from_top = 8 + below(history, STACK_ROOM - 7), size = below(history, 9);
    uint64_t value = any_value(history);
    memcpy(end - from_top, &value, size);
    encode_write(&history->encoder, STACK_TOP - from_top, end - from_top, size);
}

static void add_events(struct history *history)
{
    struct position *now = &history->now;
    if (history->encoder.count == 0 || below(history, 16) == 0) {
        now->module_count = below(history, FILES + 1);
        for (size_t i = 0; i < now->module_count; i++)
            now->modules[i] = (struct mapped_file){below(history, FILES), any_value(history)};
        encode_modules(&history->encoder, now->modules, now->module_count);
    }
    if ((now->at_syscall = below(history, 8) == 0))
        encode_syscall(&history->encoder);
    if ((now->has_note = below(history, 8) == 0))
        encode_note(&history->encoder, "{}");
}

static void change_chain(struct history *history)
{
    struct position *now = &history->now;
    size_t kept = history->encoder.count == 1 ? 0 : below(history, now->depth + 1);
    now->depth = kept + below(history, MOST_FRAMES - kept + 1);
    now->outside = below(history, now->depth + 1);
    now->whole = below(history, 2);
    encode_chain(&history->encoder, kept, now->depth - kept, now->outside, now->whole);
    for (size_t i = kept; i < now->depth; i++) {
        now->callers[i] = now->frame;
        now->callers[i].kind = below(history, FRAME_PLANTED + 1);
        change_frame(history, &now->callers[i]);
        encode_frame(&history->encoder, &now->callers[i], NULL);
    }
}

static void add_moment(struct history *history)
{
    struct encoder *encoder = &history->encoder;
    change_memory(history);
    add_events(history);
    encode_snapshot(encoder, &history->now.frame, change_frame(history, &history->now.frame));
    if ((history->now.has_result = history->now.at_syscall && below(history, 4)))
        encode_result(encoder, history->now.result = any_value(history));
    if (encoder->count == 1 || below(history, 3) == 0)
        change_chain(history);
    g_array_append_val(history->moments, history->now);
    if (below(history, 10) == 0) {
        unsigned length = below(history, MIN(encoder->count, 12) + 1);
        encode_unjudged(encoder, encoder->count - length);
        for (; length; length--)
            g_array_index(history->moments, struct position, history->moments->len - length)
                .unjudged = true;
    }
}

/* The least that passes for a program, borrowed from the fuzzer's corpus. */
static struct elf_file *any_file(const struct arch *arch)
{
    g_autofree char *path = g_strdup_printf("tests/fuzz/corpus/recording/%s.swr", arch->name);
    g_autoptr(reader) reader = reader_open(path, NULL);
    ck_assert_msg(reader, "can't read %s", path);
    batch_free(reader_next(reader, NULL));
    return elf_file_ref(reader->files->pdata[0]);
}

static void add_files(struct writer *writer, const struct arch *arch)
{
    g_autoptr(elf_file) source = any_file(arch);
    for (unsigned i = 0, number; i < FILES; i++) {
        g_autofree char *name = g_strdup_printf("file é %u", i);
        g_autoptr(elf_file) file = elf_file_new(name, source->image, NULL);
        file->vdso = i == 1;
        file->debug_image = i == 2 ? g_bytes_new_static("debug", 5) : NULL;
        ck_assert(writer_add_file(writer, file, &number, NULL) && number == i);
    }
}

static GBytes *record(const struct arch *arch, unsigned seed, unsigned longest, GArray *moments)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct history history = {.arch = arch, .random = random, .moments = moments};
    int fd = memfd_create("recording", 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(writer) writer = writer_new(path);
    ck_assert(recording_create(path, arch, &(struct head){0}, NULL));
    add_files(writer, arch);
    encoder_init(&history.encoder, arch);
    history.now.frame.kind = FRAME_INTERRUPTED;
    for (int batch = 0; batch < 4; batch++) {
        history.now.thread = below(&history, 3);
        for (unsigned count = 1 + below(&history, longest); count--;)
            add_moment(&history);
        ck_assert(writer_add_batch(writer, &history.encoder, history.now.thread, NULL));
    }
    encoder_clear(&history.encoder);
    char *bytes;
    size_t size;
    ck_assert(writer_finish(writer, "exit", NULL, NULL) &&
              g_file_get_contents(path, &bytes, &size, 0));
    close(fd);
    return g_bytes_new_take(bytes, size);
}

static void compare_frames(const struct frame *found, const struct frame *expected)
{
    g_assert_cmpint(found->kind, ==, expected->kind);
    g_assert_cmphex(found->valid, ==, expected->valid);
    FOR_EACH_REGISTER (index, expected->valid)
        g_assert_cmphex(found->registers[index], ==, expected->registers[index]);
}

static void compare_modules(const GArray *modules, const struct position *position)
{
    g_assert_cmpuint(modules->len, ==, position->module_count);
    for (unsigned i = 0; i < modules->len; i++) {
        const struct module *module = &g_array_index(modules, struct module, i);
        unsigned number = position->modules[i].file;
        g_autofree char *name = g_strdup_printf("file é %u", number);
        g_assert_cmpstr(module->file->name, ==, name);
        g_assert_cmphex(module->bias, ==, position->modules[i].bias);
        g_assert_true(module->file->vdso == (number == 1));
        g_assert_true(!module->file->debug_image == (number != 2));
    }
}

/* These use GLib's assertions, since each of check's that holds costs a system call. */
static void compare(const struct replay *replay, const struct position *position)
{
    const struct area *area = &g_array_index(replay->snapshot.areas, struct area, 0);
    compare_frames(&replay->snapshot.frame, &position->frame);
    compare_modules(replay->snapshot.modules, position);
    g_assert_cmphex(area->end, ==, STACK_TOP);
    g_assert_cmpmem(area->bytes, (int)(area->end - area->start),
                    position->stack + STACK_ROOM - position->stack_size, (int)position->stack_size);
    g_assert_cmpuint(replay_depth(replay), ==, position->depth + 1);
    for (size_t i = 0; i < position->depth; i++)
        compare_frames(replay_frame(replay, position->depth - i), &position->callers[i]);
    g_assert_cmpuint(replay->truth.outside, ==, position->outside);
    g_assert_cmpuint(replay->batch->thread, ==, position->thread);
    g_assert_true(replay->truth.whole == position->whole);
    g_assert_true(replay->truth.unjudged == position->unjudged);
    g_assert_true(replay->at_syscall == position->at_syscall);
    g_assert_true(replay->has_result == position->has_result);
    g_assert_true(!position->has_result || replay->result == position->result);
    g_assert_cmpstr(replay->note, ==, position->has_note ? "{}" : NULL);
}

/* Returns how many snapshots were read. Each must be right, even in a file that is damaged. */
static unsigned read_back(const void *bytes, size_t size, uint64_t wanted, const GArray *moments,
                          GError **error)
{
    g_autoptr(reader) reader = reader_new(fmemopen((void *)bytes, size, "r"), "file", error);
    unsigned count = 0;
    if (reader)
        reader->wanted = wanted;
    for (struct batch *batch; reader && (batch = reader_next(reader, error)); batch_free(batch)) {
        g_auto(replay) replay;
        replay_init(&replay, reader->arch, batch);
        for (; replay_next(&replay, error); count++)
            compare(&replay, &g_array_index(moments, struct position, replay.number));
    }
    return count;
}

static GArray *moments_new(void)
{
    return g_array_new(false, false, sizeof(struct position));
}

START_TEST(a_recording_comes_back_as_it_was_written)
{
    for (const struct arch *const *arch = architectures; *arch; arch++) {
        g_autoptr(GArray) moments = moments_new();
        g_autoptr(GBytes) file = record(*arch, _i * 8 + (arch - architectures), 100, moments);
        g_autoptr(GError) error = NULL;
        size_t size;
        const void *bytes = g_bytes_get_data(file, &size);
        ck_assert_uint_eq(read_back(bytes, size, 0, moments, &error), moments->len);
        ck_assert_ptr_null(error);
        /* The last batch needs none before it. */
        unsigned count = read_back(bytes, size, moments->len - 1, moments, &error);
        ck_assert(!error && count >= 1 && count <= 100 && count < moments->len);
    }
}

START_TEST(a_cut_at_any_byte_is_seen)
{
    g_autoptr(GArray) moments = moments_new();
    g_autoptr(GBytes) file = record(architectures[0], 1, 3, moments);
    unsigned count = 0;
    for (size_t size = 1; size < g_bytes_get_size(file); size++) {
        g_autoptr(GError) error = NULL;
        count = read_back(g_bytes_get_data(file, NULL), size, 0, moments, &error);
        g_assert_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT);
        g_assert_true(size < RECORDING_MAGIC_SIZE || strstr(error->message, "at offset"));
    }
    ck_assert_uint_eq(count, moments->len);
}

START_TEST(a_change_to_any_byte_is_seen)
{
    g_autoptr(GArray) moments = moments_new();
    size_t size;
    g_autofree uint8_t *bytes =
        g_bytes_unref_to_data(record(architectures[0], 2, 3, moments), &size);
    for (size_t i = 0; i < size; i++) {
        g_autoptr(GError) error = NULL;
        bytes[i] ^= 1 << i % 8;
        read_back(bytes, size, 0, moments, &error);
        g_assert_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT);
        bytes[i] ^= 1 << i % 8;
    }
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("recording");
    TCase *tests = tcase_create("properties");
    tcase_add_loop_test(tests, a_recording_comes_back_as_it_was_written, 0, SEEDS);
    tcase_add_test(tests, a_cut_at_any_byte_is_seen);
    tcase_add_test(tests, a_change_to_any_byte_is_seen);
    suite_add_tcase(suite, tests);
    return suite;
}
