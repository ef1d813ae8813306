/* perf.data, forged in every form that the format allows. fixtures/kernel has the real thing. */
#include "tests/unit/forgery.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <zstd.h>

#define ATTRIBUTES_SIZE PERF_ATTR_SIZE_VER3
#define HEADER_SIZE 104
#define FIRST_ID 700
#define STACK_ROOM 64
#define STACK_COPIED 40
#define KERNEL_PC 0xc0001000
#define ALWAYS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
#define AT_WILL                                                                        \
    (PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |     \
     PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | \
     PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT)
/* Where the id's place depends on them, perf makes these the same for all events. */
#define AROUND_ID (PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)

static struct event {
    uint64_t fields, read_format, branch_format, mask;
} events[2];
static GString *records, *body;
static uint64_t now;

static void start(int index)
{
    use_architecture(index);
    records = g_string_new(NULL);
    body = g_string_new(NULL);
    uint64_t mask = REGISTER_BIT(arch->registers[arch->fp].perf);
    mask |= REGISTER_BIT(arch->registers[arch->pc].perf);
    mask |= REGISTER_BIT(arch->registers[arch->sp].perf);
    events[0] = events[1] = (struct event){ALWAYS | PERF_SAMPLE_IDENTIFIER, .mask = mask};
}

static void end_record(GString *out, uint32_t type, uint16_t misc)
{
    put(out, type, 4);
    put(out, misc, 2);
    put(out, 8 + body->len, 2);
    put_bytes(out, body->str, body->len);
    g_string_truncate(body, 0);
}

static void put_if(uint64_t present, uint64_t value)
{
    if (present)
        put(body, value, 8);
}

static void put_pair_if(uint64_t present, uint32_t first, uint32_t second)
{
    put(body, first, present ? 4 : 0);
    put(body, second, present ? 4 : 0);
}

static void end_with_trailer(uint32_t type, uint16_t misc, uint32_t pid)
{
    uint64_t fields = events[1].fields;
    put_pair_if(true, pid, pid);
    put(body, ++now, 8);
    put_if(fields & PERF_SAMPLE_ID, FIRST_ID + 1);
    put_if(fields & PERF_SAMPLE_STREAM_ID, 0);
    put_if(fields & PERF_SAMPLE_CPU, 0);
    put_if(fields & PERF_SAMPLE_IDENTIFIER, FIRST_ID + 1);
    end_record(records, type, misc | PERF_RECORD_MISC_USER);
}

static void add_comm(uint32_t pid, const char *name, uint16_t misc)
{
    put_pair_if(true, pid, pid);
    put_text(body, name, 8);
    end_with_trailer(PERF_RECORD_COMM, misc, pid);
}

static void add_fork(uint32_t parent, uint32_t pid, uint32_t tid)
{
    put_pair_if(true, pid, parent);
    put_pair_if(true, tid, parent);
    put(body, now, 8);
    end_with_trailer(PERF_RECORD_FORK, 0, parent);
}

static void add_mapping(uint32_t type, uint32_t pid, const char *path, uint64_t start,
                        uint64_t size)
{
    put_pair_if(true, pid, pid);
    put(body, start, 8);
    put(body, size, 8);
    put(body, 0, 8);
    put_filler(body, 0x33, type == PERF_RECORD_MMAP2 ? 24 : 0);
    put_pair_if(type == PERF_RECORD_MMAP2, PROT_READ | PROT_EXEC, MAP_PRIVATE);
    put_text(body, path, 8);
    end_with_trailer(type, 0, pid);
}

static void map_over_guest(uint32_t type, uint32_t pid, const char *path)
{
    add_mapping(type, pid, path, GUEST_BIAS + guest->start, guest->end - guest->start);
}

static void put_counts(uint64_t format)
{
    put_if(format & PERF_FORMAT_GROUP, 2);
    put_if(format & PERF_FORMAT_TOTAL_TIME_ENABLED, 11);
    put_if(format & PERF_FORMAT_TOTAL_TIME_RUNNING, 12);
    for (int i = format & PERF_FORMAT_GROUP ? 2 : 1; i; i--) {
        put(body, 13, 8);
        put_if(format & PERF_FORMAT_ID, 14);
        put_if(format & 1 << 4, 15); /* lost */
    }
}

static void put_registers(uint64_t mask, uint32_t tid)
{
    put(body, arch->word_size == 8 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32, 8);
    FOR_EACH_REGISTER (number, mask) {
        uint64_t value = 0xbad;
        for (int i = 0; i < arch->register_count; i++)
            value = arch->registers[i].perf == (int)number ? register_value(i, tid) : value;
        put(body, value, 8);
    }
}

static void add_sample(int index, uint32_t pid, uint32_t tid)
{
    const struct event *event = &events[index];
    uint64_t fields = event->fields, pc = register_value(arch->pc, tid);
    const uint64_t chain[] = {4, PERF_CONTEXT_KERNEL, KERNEL_PC, PERF_CONTEXT_USER, pc};
    put_if(fields & PERF_SAMPLE_IDENTIFIER, FIRST_ID + index);
    put_if(fields & PERF_SAMPLE_IP, pc);
    put_pair_if(true, pid, tid);
    put(body, ++now, 8);
    put_if(fields & PERF_SAMPLE_ADDR, 21);
    put_if(fields & PERF_SAMPLE_ID, FIRST_ID + index);
    put_if(fields & PERF_SAMPLE_STREAM_ID, 22);
    put_pair_if(fields & PERF_SAMPLE_CPU, 3, 0);
    put_if(fields & PERF_SAMPLE_PERIOD, 999);
    if (fields & PERF_SAMPLE_READ)
        put_counts(event->read_format);
    for (size_t i = 0; i < G_N_ELEMENTS(chain); i++)
        put_if(fields & PERF_SAMPLE_CALLCHAIN, chain[i]);
    put_pair_if(fields & PERF_SAMPLE_RAW, 4, 23);
    if (fields & PERF_SAMPLE_BRANCH_STACK) {
        put(body, 2, 8);
        put_if(event->branch_format & PERF_SAMPLE_BRANCH_HW_INDEX, 24);
        put_filler(body, 0x55, 2 * sizeof(struct perf_branch_entry));
    }
    put_registers(event->mask, tid);
    put(body, STACK_ROOM, 8);
    put_filler(body, (int)tid, STACK_ROOM);
    put(body, STACK_COPIED, 8);
    put_if(fields & PERF_SAMPLE_WEIGHT, 25);
    end_record(records, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
}

static void put_attributes(GString *out, int index)
{
    const struct event *event = &events[index];
    put(out, PERF_TYPE_SOFTWARE, 4);
    put(out, ATTRIBUTES_SIZE, 4);
    put(out, index ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_CPU_CLOCK, 8);
    put(out, 5000, 8);
    put(out, event->fields, 8);
    put(out, event->read_format, 8);
    put(out, REGISTER_BIT(arch->big_endian ? 63 - 18 : 18), 8); /* sample_id_all */
    put_filler(out, 0, 24);
    put(out, event->branch_format, 8);
    put(out, event->mask, 8);
    put_filler(out, 0, 8);
}

static void put_machine(GString *out)
{
    put(out, 16, 4);
    put_text(out, arch->name, 16);
}

/* One stream, cut every few bytes. */
static void compress(bool padded)
{
    g_autofree char *packed = g_malloc(ZSTD_compressBound(records->len));
    size_t size =
        ZSTD_compress(packed, ZSTD_compressBound(records->len), records->str, records->len, 1);
    g_string_truncate(records, 0);
    for (size_t at = 0, piece; at < size; at += piece) {
        piece = MIN(size - at, 37 + size / 256);
        put_if(padded, piece);
        put_bytes(body, packed + at, piece);
        put_filler(body, 0, padded ? -piece % 8 : 0);
        end_record(records, padded ? 83 : 81, 0);
    }
}

static GString *as_pipe(void)
{
    GString *out = g_string_new(arch->big_endian ? "2ELIFREP" : "PERFILE2");
    put(out, 16, 8);
    for (int i = 0; i < 2; i++) {
        put_attributes(body, i);
        put(body, FIRST_ID + i, 8);
        end_record(out, 64, 0);
    }
    put(body, 6, 8);
    put_machine(body);
    end_record(out, 80, 0);
    return g_string_append_len(out, records->str, (gssize)records->len);
}

#define ENTRY_SIZE (ATTRIBUTES_SIZE + UINT64_C(16))
#define DATA_START (HEADER_SIZE + 16 + 2 * ENTRY_SIZE)

static GString *as_file(void)
{
    GString *out = g_string_new(arch->big_endian ? "2ELIFREP" : "PERFILE2");
    const uint64_t header[] = {HEADER_SIZE,
                               ENTRY_SIZE,
                               HEADER_SIZE + 16,
                               2 * ENTRY_SIZE,
                               DATA_START,
                               records->len,
                               0,
                               0,
                               1 << 6,
                               0,
                               0,
                               0,
                               FIRST_ID,
                               FIRST_ID + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        put(out, header[i], 8);
    for (int i = 0; i < 2; i++) {
        put_attributes(out, i);
        put(out, HEADER_SIZE + 8 * i, 8);
        put(out, 8, 8);
    }
    put_bytes(out, records->str, records->len);
    put(out, out->len + 16, 8);
    put(out, 20, 8);
    put_machine(out);
    return out;
}

static void vary_events(GRand *random)
{
    bool identifier = g_rand_boolean(random);
    uint64_t shared = identifier ? 0 : AROUND_ID, common = g_rand_int(random) & shared;
    for (int i = 0; i < 2; i++) {
        events[i].fields = ALWAYS | common | (g_rand_int(random) & AT_WILL & ~shared) |
                           (identifier ? PERF_SAMPLE_IDENTIFIER : PERF_SAMPLE_ID);
        events[i].read_format = g_rand_int(random) & 31;
        events[i].branch_format = g_rand_int(random) & PERF_SAMPLE_BRANCH_HW_INDEX;
        events[i].mask = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random) |
                         REGISTER_BIT(arch->registers[arch->pc].perf) |
                         REGISTER_BIT(arch->registers[arch->sp].perf);
    }
}

static void check_sample(int number, const struct event *event, uint32_t tid)
{
    g_autoptr(position) position = imported(number);
    const struct snapshot *snapshot = &position->replay.snapshot;
    for (int i = 0; i < arch->register_count; i++) {
        int bit = arch->registers[i].perf;
        bool sampled = bit != NO_NUMBER && event->mask >> bit & 1;
        ck_assert(frame_has(&snapshot->frame, i) == (sampled || i == arch->pac_mask));
        ck_assert(!sampled || snapshot->frame.registers[i] == register_value(i, tid));
    }
    size_t size = 0;
    const uint8_t *stack = snapshot_area_bytes(snapshot, snapshot_sp(snapshot), &size);
    ck_assert(size == STACK_COPIED && stack[0] == tid && stack[size - 1] == tid);
    ck_assert(is_in_guest(position));

    g_autoptr(note) note = note_of(&position->replay);
    const GArray *kernel = note->kernel;
    ck_assert_uint_eq(thread_of(&position->replay), tid);
    ck_assert_str_eq(note->comm, "guest");
    ck_assert_str_eq(note->event, event == events ? "cpu-clock" : "task-clock");
    ck_assert_uint_eq(note->period, event->fields & PERF_SAMPLE_PERIOD ? 999 : 5000);
    ck_assert_uint_eq(note->cpu, event->fields & PERF_SAMPLE_CPU ? 3 : 0);
    ck_assert_uint_eq(kernel->len, !!(event->fields & PERF_SAMPLE_CALLCHAIN));
    ck_assert(!kernel->len || g_array_index(kernel, uint64_t, 0) == KERNEL_PC);
}

START_TEST(every_form_gives_the_same_snapshots)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    start(_i);
    for (int round = 0; round < 48; round++) {
        g_string_truncate(records, 0);
        vary_events(random);
        add_comm(10, "guest", PERF_RECORD_MISC_COMM_EXEC);
        map_over_guest(round & 1 ? PERF_RECORD_MMAP : PERF_RECORD_MMAP2, 10, GUEST_PATH);
        add_fork(10, 10, 11);
        add_sample(0, 10, 10);
        add_sample(1, 10, 11);
        if (round % 3)
            compress(round % 3 == 2);
        g_autoptr(GString) file = round & 2 ? as_pipe() : as_file();
        import_whole(file, 2);
        check_sample(0, &events[0], 10);
        check_sample(1, &events[1], 11);
    }
}

/* One character for each snapshot: whether it is in the guest. */
static void expect_in_guest(const char *expected)
{
    g_autoptr(GString) file = as_file();
    import_whole(file, strlen(expected));
    for (int i = 0; expected[i]; i++) {
        g_autoptr(position) position = imported(i);
        ck_assert_msg(is_in_guest(position) == (expected[i] == 'y'), "snapshot %d", i);
    }
}

START_TEST(each_process_has_its_own_mappings)
{
    start(0);
    map_over_guest(PERF_RECORD_MMAP2, 10, GUEST_PATH);
    add_fork(10, 20, 20);
    add_fork(10, 30, 30);
    add_sample(0, 20, 20);
    add_sample(0, 40, 40);
    add_comm(20, "other", PERF_RECORD_MISC_COMM_EXEC);
    add_sample(0, 20, 20);
    add_comm(10, "renamed", 0);
    add_sample(0, 10, 10);
    map_over_guest(PERF_RECORD_MMAP2, 10, "//anon");
    add_sample(0, 10, 10);
    add_sample(0, 30, 30);
    expect_in_guest("ynnyny");
    ck_assert_str_eq(outcome.warnings, "");
}

START_TEST(a_mapping_may_come_a_round_after_its_sample)
{
    start(0);
    now = 100;
    add_sample(0, 10, 10);
    end_record(records, 68, 0);
    now = 50;
    add_sample(0, 10, 10);
    map_over_guest(PERF_RECORD_MMAP2, 10, GUEST_PATH);
    end_record(records, 68, 0);
    expect_in_guest("ny");
}

START_TEST(only_a_binary_that_is_needed_is_missed)
{
    start(0);
    map_over_guest(PERF_RECORD_MMAP2, 10, "/no/needed");
    add_mapping(PERF_RECORD_MMAP2, 10, "/no/idle", 2 * (uint64_t)GUEST_BIAS, PAGE);
    add_sample(0, 10, 10);
    add_sample(0, 10, 10);
    expect_in_guest("nn");
    ck_assert_str_eq(
        outcome.warnings,
        "missing /no/needed: not found; put it beside the input, or name its root with --sysroot");
}

START_TEST(a_cut_anywhere_keeps_the_samples_before_it)
{
    size_t ends[3];
    start(_i);
    map_over_guest(PERF_RECORD_MMAP2, 10, GUEST_PATH);
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        add_sample(0, 10, 10);
        ends[i] = DATA_START + records->len;
    }
    g_autoptr(GString) file = as_file();
    for (size_t size = 8; size < file->len; size++) {
        import(file, size);
        ck_assert_says(outcome.error, "damaged at offset ");
        ck_assert_uint_eq(outcome.snapshots,
                          (size >= ends[0]) + (size >= ends[1]) + (size >= ends[2]));
        g_autofree char *place = g_strdup_printf("offset %zu: the file is cut short", ends[0]);
        ck_assert(!!strstr(outcome.error, place) == (size >= ends[0] && size < ends[1]));
    }
}

START_TEST(a_corrupt_record_is_named_by_its_offset)
{
    static const struct {
        int at; /* from the second sample's start, or back from its end */
        const char *cause;
    } spots[] = {{2, "no record starts here"},
                 {7, "a record is longer than the rest"},
                 {8, "a record belongs to no event"},
                 {32, "a sample is malformed"},
                 {-8, "a sample is malformed"}};
    start(0);
    add_sample(0, 10, 10);
    size_t second = records->len;
    add_sample(0, 10, 10);
    records->str[(spots[_i].at < 0 ? records->len : second) + spots[_i].at] = 0x7f;
    g_autoptr(GString) file = as_file();
    g_autofree char *expected =
        g_strdup_printf("offset %" PRIu64 ": %s", DATA_START + second, spots[_i].cause);
    ck_assert(import(file, SIZE_MAX) && outcome.snapshots == 1);
    ck_assert_says(outcome.error, expected);
}

static void expect_refusal(const char *text)
{
    g_autoptr(GString) file = as_pipe();
    ck_assert(!import(file, SIZE_MAX));
    ck_assert_says(outcome.error, text);
}

static void add_anonymous_pages(uint32_t pid, uint64_t from, uint64_t count)
{
    for (uint64_t i = from; i < from + count; i++)
        add_mapping(PERF_RECORD_MMAP, pid, "//anon", i * PAGE, PAGE);
}

START_TEST(mappings_are_limited_in_a_process)
{
    start(0);
    add_anonymous_pages(10, 0, MAX_MAPPINGS);
    add_sample(0, 10, 10);
    expect_in_guest("n");
    add_anonymous_pages(10, MAX_MAPPINGS, 1);
    add_sample(0, 10, 10);
    expect_refusal("beyond the limit of 65536 mappings of code in one process");
}

START_TEST(forks_cannot_multiply_mappings_without_end)
{
    start(0);
    add_anonymous_pages(10, 0, PAGE);
    for (uint32_t pid = 11; pid < 11 + MAX_TOTAL_MAPPINGS / PAGE; pid++)
        add_fork(10, pid, pid);
    add_sample(0, 10, 10);
    expect_refusal("beyond the limit of 8388608 mappings of code");
}

START_TEST(binaries_are_limited)
{
    start(0);
    for (int i = 0; i <= MAX_NAMED_BINARIES; i++) {
        g_autofree char *path = g_strdup_printf("/%d", i);
        add_mapping(PERF_RECORD_MMAP, 10, path, PAGE, PAGE);
    }
    add_sample(0, 10, 10);
    expect_refusal("beyond the limit of 131072 binaries");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("import-perf");
    TCase *tests = tcase_create("forged");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, every_form_gives_the_same_snapshots, 0, ARCH_COUNT);
    tcase_add_test(tests, each_process_has_its_own_mappings);
    tcase_add_test(tests, a_mapping_may_come_a_round_after_its_sample);
    tcase_add_test(tests, only_a_binary_that_is_needed_is_missed);
    tcase_add_loop_test(tests, a_cut_anywhere_keeps_the_samples_before_it, 1, 3);
    tcase_add_loop_test(tests, a_corrupt_record_is_named_by_its_offset, 0, 5);
    tcase_add_test(tests, mappings_are_limited_in_a_process);
    tcase_add_test(tests, forks_cannot_multiply_mappings_without_end);
    tcase_add_test(tests, binaries_are_limited);
    suite_add_tcase(suite, tests);
    return suite;
}
