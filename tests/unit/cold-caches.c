/* The cause `stale-cache`, with an unwinder that stops after its first frame in place of a worker.
 */
#include "harness/judge/judge.h"
#include "tests/unit/suite.h"

static bool right_when_cold;

static bool is_chosen(const GArray *chosen, uint32_t index)
{
    for (unsigned i = 0; chosen && i < chosen->len; i++)
        if (g_array_index(chosen, uint32_t, i) == index)
            return true;
    return !chosen;
}

bool walk_batch(const struct column *column, const struct arch *arch, const struct batch *batch,
                const struct walk_options *options, walk_visitor *visit, void *data, GError **error)
{
    g_auto(replay) replay;
    (void)column;
    replay_init(&replay, arch, batch);
    while (replay_next(&replay, error)) {
        struct walk walk = {WALK_ERROR,
                            options->chosen && right_when_cold ? replay_depth(&replay) : 1,
                            .frame_words = FRAME_REGISTERS + 1};
        g_autofree uint64_t *words = g_new0(uint64_t, walk.depth * walk.frame_words);
        for (size_t level = 0; level < walk.depth; level++)
            words[level * walk.frame_words + FRAME_REGISTERS] =
                replay_frame(&replay, level)->registers[arch->pc];
        walk.words = words;
        walk.positions[arch->pc] = FRAME_REGISTERS;
        if (is_chosen(options->chosen, replay.done - 1) && !visit(data, &replay, &walk))
            break;
    }
    return true;
}

START_TEST(a_miss_is_a_stale_cache_only_if_a_cold_walk_cures_it)
{
    g_autoptr(reader) reader = reader_open("fixtures/replay/arm64/recursion.swr", NULL);
    g_autoptr(GPtrArray) columns = columns_choose((char *[]){"libdw", NULL}, NULL);
    g_autoptr(tally) tally = tally_new();
    right_when_cold = _i;
    ck_assert(judge_recording(reader, &(struct judge_options){.columns = columns}, &tally, NULL));

    g_autoptr(GList) mismatches = g_hash_table_get_keys(tally->mismatches);
    ck_assert_ptr_nonnull(mismatches);
    for (const GList *link = mismatches; link; link = link->next) {
        const struct mismatch_key *key = link->data;
        ck_assert_int_eq(key->blame, BLAME_UNWINDER);
        ck_assert_int_eq(key->cause == CAUSE_STALE_CACHE, right_when_cold);
    }
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("cold caches");
    TCase *tests = tcase_create("judge");
    tcase_add_loop_test(tests, a_miss_is_a_stale_cache_only_if_a_cold_walk_cures_it, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
