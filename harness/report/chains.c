#include "harness/report/chains.h"

#include "arch/trampoline.h"
#include "harness/support/terminal.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_trampoline(const struct snapshot *snapshot, uint64_t pc)
{
    size_t available;
    const uint8_t *code = snapshot_bytes(snapshot, pc, &available);
    return code && trampoline_size(snapshot->arch, code, available);
}

/* A walk doesn't say what each pc is, but the code there does. */
static enum frame_kind kind_in_walk(const struct snapshot *snapshot, const struct walk *walk,
                                    size_t level)
{
    int pc = snapshot->arch->pc;
    if (level == 0 || is_trampoline(snapshot, walk_register(walk, level - 1, pc)))
        return FRAME_INTERRUPTED;
    return is_trampoline(snapshot, walk_register(walk, level, pc)) ? FRAME_TRAMPOLINE
                                                                   : FRAME_CALLER;
}

void chain_links(GArray *links, const struct replay *replay, const struct walk *walk)
{
    const struct snapshot *snapshot = &replay->snapshot;
    int index = snapshot->arch->pc;
    g_array_set_size(links, walk ? walk->depth : replay_depth(replay));
    for (size_t level = 0; level < links->len; level++) {
        const struct frame *frame =
            !walk || level < replay_depth(replay) ? replay_frame(replay, level) : NULL;
        uint64_t pc = walk ? walk_register(walk, level, index) : frame->registers[index];
        enum frame_kind kind = !walk || (frame && frame->registers[index] == pc)
                                   ? frame->kind
                                   : kind_in_walk(snapshot, walk, level);
        g_array_index(links, struct link, level) =
            (struct link){pc, place_of(snapshot->modules, frame_place(kind, pc)),
                          level && kind == FRAME_INTERRUPTED, kind};
    }
}

char *link_text(const struct link *link)
{
    const struct place *place = &link->place;
    g_autofree char *offset =
        place->symbol
            ? g_strdup_printf("+0x%" PRIx64, link->pc - place->module->bias - place->symbol->start)
            : g_strdup("");
    g_autofree char *text = g_strdup_printf("%s%s (%s)", place_function_name(*place), offset,
                                            place_module_name(*place));
    return printable(text);
}

void print_links(const GArray *links)
{
    for (unsigned i = 0; i < links->len; i++) {
        const struct link *link = &g_array_index(links, struct link, i);
        g_autofree char *text = link_text(link);
        printf("\t%16" PRIx64 " %s\n", link->pc, text);
    }
}

static int compare_text(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(left, right);
}

GTree *folded_new(void)
{
    return g_tree_new_full(compare_text, NULL, g_free, NULL);
}

void folded_add(GTree *folded, const GArray *links)
{
    GString *stack = g_string_new(links->len ? "" : "[unknown]");
    for (unsigned i = links->len; i-- > 0;) {
        for (const char *at = place_function_name(g_array_index(links, struct link, i).place); *at;
             at++)
            g_string_append_c(stack, *at == ';' || g_ascii_iscntrl(*at) ? '?' : *at);
        if (i)
            g_string_append_c(stack, ';');
    }
    size_t count = GPOINTER_TO_SIZE(g_tree_lookup(folded, stack->str));
    g_tree_insert(folded, g_string_free(stack, false), GSIZE_TO_POINTER(count + 1));
}

void folded_print(GTree *folded)
{
    for (GTreeNode *node = g_tree_node_first(folded); node; node = g_tree_node_next(node))
        printf("%s %zu\n", (char *)g_tree_node_key(node),
               GPOINTER_TO_SIZE(g_tree_node_value(node)));
}
