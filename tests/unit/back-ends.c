/* Our own back ends on the recordings in fixtures/replay/: whole, with no CFI, and damaged. */
#include "harness/recording/reader.h"
#include "harness/recording/replay.h"
#include "tests/unit/walking.h"
#include "unwind/walk.h"

#include <gelf.h>
#include <inttypes.h>

enum {
    ARCHITECTURES = 6,
    SEED = 20240607,
};

static const char *const names[] = {"frame-records", "frames", "leaf", "recursion", "signal"};

typedef void visitor(struct replay *replay, GRand *random);

static void for_each_snapshot(const struct arch *arch, visitor *visit)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    size_t visited = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_strdup_printf("fixtures/replay/%s/%s.swr", arch->name, names[i]);
        g_autoptr(reader) reader = reader_open(path, NULL);
        ck_assert_msg(reader, "%s can't be read", path);
        for (struct batch *batch; (batch = reader_next(reader, NULL)); batch_free(batch)) {
            g_auto(replay) replay;
            for (replay_init(&replay, arch, batch); replay_next(&replay, NULL); visited++)
                visit(&replay, random);
        }
    }
    ck_assert_uint_gt(visited, 100);
}

static void expect_truth(const struct replay *replay, const struct kept_walk *kept)
{
    const struct arch *arch = replay->snapshot.arch;
    for (size_t level = 0; level < MIN(replay_judged_depth(replay), KEPT_FRAMES); level++) {
        const uint64_t *registers = replay_frame(replay, level)->registers;
        if (level >= kept->depth || kept->pcs[level] != registers[arch->pc] ||
            kept->sps[level] != registers[arch->sp])
            ck_abort_msg("%s, snapshot %" PRIu64 " at %" PRIx64 ": frame %zu is wrong", arch->name,
                         replay->number, snapshot_pc(&replay->snapshot), level);
    }
}

static void walk_cold_and_warm(const struct replay *replay, const struct snapshot *snapshot)
{
    struct walker *walker = walker_new(&cached_unwinder, snapshot->arch, snapshot->modules);
    for (int pass = 0; pass < 3; pass++) {
        struct kept_walk kept = walk_with(walker, snapshot, pass != 1);
        expect_truth(replay, &kept);
    }
    walker_free(walker);
}

static void check_whole(struct replay *replay, GRand *random)
{
    (void)random;
    walk_cold_and_warm(replay, &replay->snapshot);
}

START_TEST(cached_is_exact_cold_and_warm_however_it_reads_the_stack)
{
    for_each_snapshot(architectures[_i], check_whole);
}

/* Copies the modules, after `change` has had each section of CFI. */
static GArray *change_cfi(const GArray *modules, void (*change)(uint8_t *, size_t, GRand *),
                          GRand *random)
{
    GArray *changed = g_array_copy((GArray *)modules);
    for (unsigned i = 0; i < changed->len; i++) {
        struct elf_file **file = &g_array_index(changed, struct module, i).file;
        size_t size, strings;
        uint8_t *bytes = g_bytes_unref_to_data(g_bytes_ref((*file)->image), &size);
        Elf *elf = elf_memory((char *)bytes, size);
        GElf_Shdr header;
        ck_assert_int_eq(elf_getshdrstrndx(elf, &strings), 0);
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
            if (gelf_getshdr(section, &header) && header.sh_size &&
                strstr(elf_strptr(elf, strings, header.sh_name), "_frame"))
                change(bytes + header.sh_offset, header.sh_size, random);
        elf_end(elf);
        g_autoptr(GBytes) image = g_bytes_new_take(bytes, size);
        *file = elf_file_new((*file)->name, image, NULL);
    }
    return changed;
}

static void free_modules(GArray *modules)
{
    for (unsigned i = 0; i < modules->len; i++)
        elf_file_unref(g_array_index(modules, struct module, i).file);
    g_array_unref(modules);
}

static void erase(uint8_t *bytes, size_t size, GRand *random)
{
    (void)random;
    memset(bytes, 0, size);
}

static void check_without_cfi(struct replay *replay, GRand *random)
{
    struct snapshot snapshot = replay->snapshot;
    snapshot.modules = change_cfi(snapshot.modules, erase, random);
    walk_cold_and_warm(replay, &snapshot);
    free_modules(snapshot.modules);
}

START_TEST(the_code_alone_gives_the_true_chain)
{
    for_each_snapshot(architectures[_i], check_without_cfi);
}

/*
 * Where the kernel has no check against a circle, only its caller's limit ends the walk. Where the
 * record lies below the pointer, its check lets one that points at itself through.
 */
static bool kernel_can_circle(const struct frame_record *record)
{
    return record->progress == PROGRESS_UNCHECKED || record->previous < 0;
}

static void expect_every_walk_to_end(const struct snapshot *snapshot)
{
    struct assist library = assist_back_end(&cached_unwinder, true);
    struct assist records = assist_back_end(&frame_pointer_unwinder, false);
    const struct sw_unwinder *const all[] = {&cached_unwinder, &library.unwinder,
                                             &frame_pointer_unwinder, &records.unwinder};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        bool may_circle = i >= 2 && kernel_can_circle(&snapshot->arch->frame_record);
        struct walker *walker = walker_new(all[i], snapshot->arch, snapshot->modules);
        for (int offer_stack = 0; offer_stack <= 1; offer_stack++) {
            size_t depth = walk_with(walker, snapshot, offer_stack).depth;
            if (depth == 0 || depth > ENDLESS_FRAMES || (depth == ENDLESS_FRAMES && !may_circle))
                ck_abort_msg("%s: back end %zu gave %zu frames", snapshot->arch->name, i, depth);
        }
        walker_free(walker);
    }
}

/* Values that look like stack addresses and return addresses lead a walk furthest astray. */
static uint64_t misleading_value(const struct replay *replay, GRand *random)
{
    const struct arch *arch = replay->snapshot.arch;
    const struct frame *frame = replay_frame(replay, g_rand_int(random) % replay_depth(replay));
    int64_t nudge = g_rand_int_range(random, -4, 5);
    const uint64_t choices[] = {nudge,
                                frame->registers[arch->pc],
                                frame->registers[arch->pc] + nudge,
                                frame->registers[arch->sp] + 8 * nudge,
                                frame->registers[arch->fp],
                                (uint64_t)g_rand_int(random) << 32 | g_rand_int(random)};
    return arch_wrap(arch, choices[g_rand_int(random) % G_N_ELEMENTS(choices)]);
}

static void check_damaged_registers(struct replay *replay, GRand *random)
{
    struct snapshot snapshot = replay->snapshot;
    const struct arch *arch = snapshot.arch;
    const int chosen[] = {arch->pc, arch->sp, arch->fp, arch->link,
                          g_rand_int_range(random, 0, arch->register_count)};
    for (size_t i = 0; i < G_N_ELEMENTS(chosen); i++) {
        if (g_rand_boolean(random))
            snapshot.frame.registers[chosen[i]] = misleading_value(replay, random);
        if (chosen[i] != arch->pc && g_rand_int(random) % 16 == 0)
            snapshot.frame.valid &= ~REGISTER_BIT(chosen[i]);
    }
    expect_every_walk_to_end(&snapshot);
}

static void check_damaged_stack(struct replay *replay, GRand *random)
{
    struct snapshot snapshot = replay->snapshot;
    const struct area *stack = &g_array_index(snapshot.areas, struct area, 0);
    size_t size = stack->end - stack->start, word = snapshot.arch->word_size;
    snapshot.areas = areas_new();
    uint8_t *bytes = areas_add(snapshot.areas, AREA_STACK, stack->start, size);
    memcpy(bytes, stack->bytes, size);
    for (size_t at = 0, odds = g_rand_int_range(random, 1, 12); at + word <= size; at += word) {
        uint64_t value = g_rand_int(random) % odds ? 0 : misleading_value(replay, random);
        for (size_t i = 0; value && i < word; i++)
            bytes[at + (snapshot.arch->big_endian ? word - 1 - i : i)] = value >> 8 * i;
    }
    snapshot.stack_size = g_rand_boolean(random) ? 0 : g_rand_int_range(random, 1, 2048);
    expect_every_walk_to_end(&snapshot);
    g_array_unref(snapshot.areas);
}

static void scramble(uint8_t *bytes, size_t size, GRand *random)
{
    for (int count = g_rand_int_range(random, 0, 6); count > 0; count--)
        bytes[g_rand_int(random) % size] = g_rand_int(random);
}

static void check_damaged_cfi(struct replay *replay, GRand *random)
{
    struct snapshot snapshot = replay->snapshot;
    snapshot.modules = change_cfi(snapshot.modules, scramble, random);
    expect_every_walk_to_end(&snapshot);
    free_modules(snapshot.modules);
}

START_TEST(damaged_registers_end_the_walk)
{
    for_each_snapshot(architectures[_i], check_damaged_registers);
}

START_TEST(a_damaged_stack_ends_the_walk)
{
    for_each_snapshot(architectures[_i], check_damaged_stack);
}

START_TEST(damaged_cfi_ends_the_walk)
{
    for_each_snapshot(architectures[_i], check_damaged_cfi);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("back-ends");
    TCase *tests = tcase_create("fixtures");
    tcase_add_loop_test(tests, cached_is_exact_cold_and_warm_however_it_reads_the_stack, 0,
                        ARCHITECTURES);
    tcase_add_loop_test(tests, the_code_alone_gives_the_true_chain, 0, ARCHITECTURES);
    tcase_add_loop_test(tests, damaged_registers_end_the_walk, 0, ARCHITECTURES);
    tcase_add_loop_test(tests, a_damaged_stack_ends_the_walk, 0, ARCHITECTURES);
    tcase_add_loop_test(tests, damaged_cfi_ends_the_walk, 0, ARCHITECTURES);
    suite_add_tcase(suite, tests);
    return suite;
}
