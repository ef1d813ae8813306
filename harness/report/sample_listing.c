#include "harness/report/sample_listing.h"

#include "harness/recording/note.h"
#include "harness/results/results.h"
#include "harness/support/terminal.h"

#include <inttypes.h>

#define NANOSECONDS 1000000000

struct walk recorded_walk(GArray *chain, const struct replay *replay, const json_t *note)
{
    const struct snapshot *snapshot = &replay->snapshot;
    note_addresses(note, "chain", chain);
    if (!chain->len && frame_has(&snapshot->frame, snapshot->arch->pc))
        g_array_append_val(chain, snapshot->frame.registers[snapshot->arch->pc]);
    return (struct walk){
        .depth = chain->len, .words = (const uint64_t *)chain->data, .frame_words = 1};
}

void sample_links(GArray *links, const struct replay *replay, const json_t *note,
                  const struct walk *walk)
{
    /* libdw doesn't even start where there is no module. The pc is known all the same. */
    if (can_be_unwound(&replay->snapshot))
        return chain_links(links, replay, walk->depth ? walk : NULL);
    g_autoptr(GArray) chain = g_array_new(false, false, sizeof(uint64_t));
    struct walk recorded = recorded_walk(chain, replay, note);
    chain_links(links, replay, &recorded);
}

static void print_heading(const struct replay *replay, const json_t *note, const char *program)
{
    g_autofree char *comm = printable(text_of(note, "comm"));
    g_autofree char *event = printable(text_of(note, "event"));
    uint64_t time = number_of(note, "time");
    printf("%s %7d ", comm[0] ? comm : program, (int)number_of(note, "tid"));
    if (json_object_get(note, "cpu"))
        printf("[%03d] ", (int)number_of(note, "cpu"));
    if (json_object_get(note, "time"))
        printf("%5" PRIu64 ".%06" PRIu64 ": ", time / NANOSECONDS, time % NANOSECONDS / 1000);
    if (json_object_get(note, "event"))
        printf("%10" PRIu64 " %s: \n", number_of(note, "period"), event);
    else if (json_object_get(note, "signal"))
        printf("snapshot %" PRIu64 ": signal %" PRIu64 "\n", replay->number,
               number_of(note, "signal"));
    else
        printf("snapshot %" PRIu64 ":\n", replay->number);
}

void print_sample(const struct replay *replay, const json_t *note, const char *program,
                  const GArray *links)
{
    g_autoptr(GArray) kernel = g_array_new(false, false, sizeof(uint64_t));
    print_heading(replay, note, program);
    note_addresses(note, "kernel", kernel);
    for (unsigned i = 0; i < kernel->len; i++) {
        /* ppc64's kernel lists a zero for an entry that it doesn't trust. */
        uint64_t pc = g_array_index(kernel, uint64_t, i);
        printf("\t%16" PRIx64 " [unknown] (%s)\n", pc, pc ? "[kernel.kallsyms]" : "[unknown]");
    }
    for (unsigned i = 0; i < links->len; i++) {
        const struct link *link = &g_array_index(links, struct link, i);
        const char *missing = note_missing_at(note, link->pc);
        g_autofree char *text = missing ? printable(missing) : link_text(link);
        printf(missing ? "\t%16" PRIx64 " [unknown] (%s)\n" : "\t%16" PRIx64 " %s\n", link->pc,
               text);
    }
    printf("\n");
}
