#include "harness/report/sample_listing.h"

#include "harness/recording/note.h"
#include "harness/support/terminal.h"

#include <inttypes.h>

#define NANOSECONDS 1000000000

GArray *sample_links(const struct replay *replay, const struct note *note, const struct walk *walk)
{
    /* libdw doesn't even start where there is no module. The pc is known all the same. */
    if (can_be_unwound(&replay->snapshot))
        return callchain_of(replay, walk->depth ? walk : NULL);
    struct walk recorded = recorded_walk(replay, note);
    return callchain_of(replay, &recorded);
}

static void print_heading(const struct replay *replay, const struct note *note, const char *program)
{
    g_autofree char *comm = printable(note->comm && note->comm[0] ? note->comm : program);
    g_autofree char *event = note->event ? printable(note->event) : NULL;
    printf("%s %7d ", comm, note->tid);
    if (note->has_cpu)
        printf("[%03d] ", (int)note->cpu);
    if (note->has_time)
        printf("%5" PRIu64 ".%06" PRIu64 ": ", note->time / NANOSECONDS,
               note->time % NANOSECONDS / 1000);
    if (event)
        printf("%10" PRIu64 " %s: \n", note->period, event);
    else if (note->signal)
        printf("snapshot %" PRIu64 ": signal %d\n", replay->number, note->signal);
    else
        printf("snapshot %" PRIu64 ":\n", replay->number);
}

void print_sample(const struct replay *replay, const struct note *note, const char *program,
                  const GArray *links)
{
    const GArray *kernel = note->kernel;
    print_heading(replay, note, program);
    for (unsigned i = 0; i < kernel->len; i++) {
        /* ppc64's kernel lists a zero for an entry that it doesn't trust. */
        uint64_t pc = g_array_index(kernel, uint64_t, i);
        printf("\t%16" PRIx64 " [unknown] (%s)\n", pc, pc ? "[kernel.kallsyms]" : "[unknown]");
    }
    for (unsigned i = 0; i < links->len; i++) {
        const struct chain_frame *link = &g_array_index(links, struct chain_frame, i);
        const char *missing = note_missing_at(note, link->pc);
        g_autofree char *text = missing ? printable(missing) : link_text(link);
        printf(missing ? "\t%16" PRIx64 " [unknown] (%s)\n" : "\t%16" PRIx64 " %s\n", link->pc,
               text);
    }
    printf("\n");
}
