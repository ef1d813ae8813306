/* The cause `stale-cache`, with an unwinder that stops after two frames in place of a worker.
 */
#include "harness/judge/judge.h"
#include "tests/unit/suite.h"

/* How the unwinder does after its first, warm walks of a batch. */
static enum {
    NO_BETTER,
    RIGHT_WHEN_COLD,
    WORSE_WHEN_COLD,
    RIGHT_EVER_AFTER,
    BEHAVIOUR_COUNT,
} behaviour;
static unsigned passes;

static size_t depth_of_walk(const struct replay *replay, bool cold)
{
    if ((behaviour == RIGHT_WHEN_COLD && cold) || (behaviour == RIGHT_EVER_AFTER && passes > 1))
        return replay_depth(replay);
    return behaviour == WORSE_WHEN_COLD && cold ? 1 : 2;
}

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
    passes++;
    replay_init(&replay, arch, batch);
    while (replay_next(&replay, error)) {
        struct walk walk = {WALK_ERROR, depth_of_walk(&replay, options->chosen),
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
    behaviour = _i;
    passes = 0;
    ck_assert(judge_recording(reader, &(struct judge_options){.columns = columns}, &tally, NULL));

    g_autoptr(GList) mismatches = g_hash_table_get_keys(tally->mismatches);
    ck_assert_ptr_nonnull(mismatches);
    uint64_t stale = 0;
    for (const GList *link = mismatches; link; link = link->next) {
        const struct mismatch *mismatch = link->data;
        ck_assert_int_eq(mismatch->key.blame, BLAME_UNWINDER);
        /* Nothing is in a cache before the first walk. */
        ck_assert(mismatch->key.cause != CAUSE_STALE_CACHE || mismatch->first > 0);
        stale += mismatch->key.cause == CAUSE_STALE_CACHE ? mismatch->snapshots : 0;
    }
    ck_assert_int_eq(stale > 0, behaviour == RIGHT_WHEN_COLD);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("cold caches");
    TCase *tests = tcase_create("judge");
    tcase_add_loop_test(tests, a_miss_is_a_stale_cache_only_if_a_cold_walk_cures_it, 0,
                        BEHAVIOUR_COUNT);
    suite_add_tcase(suite, tests);
    return suite;
}
