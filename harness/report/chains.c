#include "harness/report/chains.h"

#include "harness/support/terminal.h"

#include <inttypes.h>
#include <stdio.h>

char *link_text(const struct chain_frame *link)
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
        const struct chain_frame *link = &g_array_index(links, struct chain_frame, i);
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
        for (const char *at =
                 place_function_name(g_array_index(links, struct chain_frame, i).place);
             *at; at++)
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
