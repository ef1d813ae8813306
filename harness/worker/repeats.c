#include "harness/worker/repeats.h"

#include "harness/worker/frame_stack.h"

#define MAX_KEPT_WORDS (16 << 20)

/* Its own frames follow those of the walk before, in `words`. */
struct kept_walk {
    enum walk_end end;
    size_t depth, shared;
};

/* A frame with all that is outside it. There is one of each, so their addresses can be compared. */
struct node {
    const struct node *outer;
    uint64_t facts[3];
    uint32_t number; /* from 1, if it stands for a whole walk or a tail */
};

struct search {
    struct repeats *repeats;
    uint64_t stack_size;
    GHashTable *nodes;
    GPtrArray *path; /* the nodes of the last walk, outermost first */
    uint64_t module_changes;
    uint32_t tails;
};

static guint hash_node(const void *argument)
{
    const struct node *node = argument;
    return (GPOINTER_TO_SIZE(node->outer) * 31 + node->facts[0]) * 0x9e3779b97f4a7c15 >> 32;
}

static gboolean equal_nodes(const void *one, const void *other)
{
    return memcmp(one, other, offsetof(struct node, number)) == 0;
}

static struct node *node_like(struct search *search, struct node wanted)
{
    struct node *node = g_hash_table_lookup(search->nodes, &wanted);
    if (!node)
        g_hash_table_add(search->nodes, node = g_memdup2(&wanted, sizeof(wanted)));
    return node;
}

static const struct node *node_at(const struct search *search, size_t level)
{
    const GPtrArray *path = search->path;
    return level < path->len ? path->pdata[path->len - 1 - level] : NULL;
}

static void follow_path(struct search *search, const struct walk *walk)
{
    const struct arch *arch = search->repeats->arch;
    g_ptr_array_set_size(search->path, (int)walk->shared);
    for (size_t level = walk->depth - walk->shared; level--;) {
        uint64_t pc = walk_register(walk, level, arch->pc);
        uint64_t sp =
            walk_valid(walk, level) >> arch->sp & 1 ? walk_register(walk, level, arch->sp) : 0;
        struct node frame = {node_at(search, 0), .facts = {pc, sp, walk_mark(walk, level)}};
        g_ptr_array_add(search->path, node_like(search, frame));
    }
}

/* Where the copy of the stack ends, if that may be what ends the walk. */
static uint64_t cut_of(const struct search *search, const struct snapshot *snapshot)
{
    uint64_t cut = snapshot_sp(snapshot) + search->stack_size;
    FOR_EACH (const struct area, area, search->stack_size ? snapshot->areas : NULL)
        if (area->start < cut && cut < area->end)
            return cut;
    return 0;
}

static void sort_walk(struct search *search, const struct replay *replay, const struct walk *walk)
{
    struct repeats *repeats = search->repeats;
    search->module_changes += replay->modules_changed;
    /* No frame has a mark as large as this, so these nodes are none of theirs. */
    uint64_t setting = (search->module_changes + 1) << 32 | walk->end;
    struct node *whole =
        node_like(search, (struct node){node_at(search, 0),
                                        .facts = {0, replay->snapshot.frame.valid, setting}});
    if (!whole->number) {
        const struct node *start = node_at(search, HEAD_FRAMES - 1);
        struct node *tail = node_like(
            search, (struct node){start ? start : whole,
                                  .facts = {1, cut_of(search, &replay->snapshot), setting}});
        uint32_t index = replay->done - 1;
        tail->number = tail->number ? tail->number : ++search->tails;
        g_array_append_val(repeats->tails, tail->number);
        whole->number = g_array_append_val(repeats->firsts, index)->len;
    }
    uint32_t model = whole->number - 1;
    g_array_append_val(repeats->models, model);
}

static bool keep_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct search *search = argument;
    struct repeats *repeats = search->repeats;
    size_t own = walk->depth - walk->shared;
    if (repeats->words->len + own * walk->frame_words > MAX_KEPT_WORDS)
        return false;
    struct kept_walk kept = {walk->end, walk->depth, walk->shared};
    g_array_append_val(repeats->walks, kept);
    g_array_append_vals(repeats->words, walk->words, own * walk->frame_words);
    follow_path(search, walk);
    sort_walk(search, replay, walk);
    return true;
}

struct repeats *repeats_find(const struct column *column, const struct arch *arch,
                             const struct batch *batch, const struct walk_options *options)
{
    g_autoptr(repeats) repeats = NEW(struct repeats, g_array_new(false, false, sizeof(uint32_t)),
                                     g_array_new(false, false, sizeof(uint32_t)),
                                     g_array_new(false, false, sizeof(uint32_t)), arch, batch,
                                     g_array_new(false, false, sizeof(struct kept_walk)),
                                     g_array_sized_new(false, false, sizeof(uint64_t), 1));
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(hash_node, equal_nodes, g_free, NULL);
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    struct search search = {repeats, column_stack_size(column, options->stack_size), nodes,
                            .path = path};
    return walk_batch(column, arch, batch, options, keep_walk, &search, NULL) &&
                   repeats->walks->len == batch->count
               ? g_steal_pointer(&repeats)
               : NULL;
}

void repeats_free(struct repeats *repeats)
{
    g_array_unref(repeats->firsts);
    g_array_unref(repeats->models);
    g_array_unref(repeats->tails);
    g_array_unref(repeats->walks);
    g_array_unref(repeats->words);
    g_free(repeats);
}

bool repeats_visit(const struct repeats *repeats, walk_visitor *visit, void *data)
{
    struct walk walk = {.frame_words = frame_words(repeats->arch)};
    struct frame_stack frames = {.frame_words = walk.frame_words};
    const uint64_t *words = (const uint64_t *)repeats->words->data;
    bool more = true;
    g_auto(replay) replay;
    replay_init(&replay, repeats->arch, repeats->batch);
    frame_positions(repeats->arch, walk.positions);
    while (more && replay_next(&replay, NULL)) {
        struct kept_walk kept = g_array_index(repeats->walks, struct kept_walk, replay.done - 1);
        walk.end = kept.end;
        walk.depth = kept.depth;
        walk.shared = kept.shared;
        walk.words = frame_stack_replace(&frames, kept.shared, words, kept.depth - kept.shared);
        words += (kept.depth - kept.shared) * walk.frame_words;
        more = visit(data, &replay, &walk);
    }
    g_free(frames.words);
    return more;
}
