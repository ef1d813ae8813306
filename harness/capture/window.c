#include "harness/capture/window.h"

#include "harness/names/functions.h"

void window_entries(struct elf_file *file, bool is_program, const char *from, GArray *entries)
{
    unsigned before = entries->len;
    const GArray *named = from[0] ? function_entries(file, from) : NULL;
    if (named)
        g_array_append_vals(entries, named->data, named->len);
    else if (is_program)
        symbol_entries(file, "main", entries);
    if (!from[0] && is_program && entries->len == before)
        g_array_append_val(entries, file->code_entry);
}

static bool is_whole_program(const struct window *window)
{
    return !window->from[0] || g_str_equal(window->from, "main");
}

/* A function with no caller can't return, so its call is never taken off the count. */
void window_enter(struct window *window, const struct arch *arch, struct chain *chain)
{
    if (chain->window_depth || (is_whole_program(window) && window->calls))
        return;
    chain->window_depth = chain->depth;
    if (is_whole_program(window) && chain->depth)
        window->return_pc = chain_top(chain)->caller.registers[arch->pc];
    window->calls++;
}

void window_leave(struct window *window, struct chain *chain, uint64_t pc)
{
    chain->window_depth = 0;
    if (!is_whole_program(window))
        window->calls--;
    else if (pc == window->return_pc)
        window->closed = true;
}

void window_end_thread(struct window *window, struct chain *chain)
{
    if (chain->window_depth && !is_whole_program(window))
        window->calls--;
}
