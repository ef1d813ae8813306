#include "harness/report/listing.h"

#include "harness/support/terminal.h"

#define NANOSECONDS 1000000000

struct printing {
    const char *program;
    const struct listing *listing;
};

struct folding {
    GTree *counts;
    const struct listing *listing;
};

struct named_function frame_function(const struct chain_frame *frame)
{
    return function_in(frame->place.module, frame_place(frame->kind, frame->pc));
}

const GArray *frame_sources(const struct chain_frame *frame, bool wanted)
{
    return sources_at(wanted ? frame->place.module : NULL, frame_place(frame->kind, frame->pc));
}

char *frame_text(const struct chain_frame *frame)
{
    const struct place *place = &frame->place;
    struct named_function function = frame_function(frame);
    g_autofree char *offset =
        function.name
            ? g_strdup_printf("+0x%" PRIx64, frame->pc - place->module->bias - function.start)
            : g_strdup("");
    g_autofree char *text =
        g_strdup_printf("%s%s (%s)", function_name(function), offset, place_module_name(*place));
    return printable(text);
}

/* As `perf script --inline -F +srcline` has it: the inlined calls first, each over its line. */
static void print_frame(const struct chain_frame *frame, bool lines)
{
    FOR_EACH (const struct source, source, frame_sources(frame, lines)) {
        g_autofree char *text = source->name ? printable(source->name) : frame_text(frame);
        printf("\t%16" PRIx64 " %s%s\n", frame->pc, text, source->name ? " (inlined)" : "");
        if (source->path)
            printf("  %s\n", source_text(source));
    }
}

/* `write(fd: 1, buf: "hi\n", count: 3) = 3` */
static void print_call(const struct system_call *call)
{
    printf(" %s(", call->name);
    for (int i = 0; i < call->count; i++)
        printf("%s%s: %s", i ? ", " : "", call->arguments[i].name, call->arguments[i].text);
    if (call->error)
        printf(") = -1 %s", call->error);
    else
        printf(") = %s", call->result ? call->result : "?");
}

static void print_heading(const struct printing *printing, const struct listed_snapshot *listed)
{
    const struct replay *replay = listed->replay;
    printf("%s %5u snapshot %" PRIu64 ":", printing->program, replay->batch->thread,
           replay->number);
    if (printing->listing->syscalls)
        print_call(listed->call);
    if (replay->truth.unjudged)
        printf(" unjudged, %s", unjudged_reasons[replay->truth.unjudged].phrase);
    if (is_lost(replay->truth.unjudged))
        printf(" (0x%" PRIx64 ")", replay->truth.lost_at);
    if (listed->mismatch)
        print_coloured(COLOUR_RED, " %s at frame %zu", kind_names[listed->mismatch->kind],
                       listed->mismatch->agreed);
    printf("\n");
}

/* `program` names a thread that has no name. */
static void print_sample_heading(const struct replay *replay, const struct note *note,
                                 const char *program)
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

static bool print_snapshot(void *argument, const struct listed_snapshot *listed)
{
    const struct printing *printing = argument;
    const struct note *note = listed->note;
    if (note)
        print_sample_heading(listed->replay, note, printing->program);
    else
        print_heading(printing, listed);
    /* ppc64's kernel lists a zero for an entry that it doesn't trust. */
    FOR_EACH (const uint64_t, pc, note ? note->kernel : NULL)
        printf("\t%16" PRIx64 " [unknown] (%s)\n", *pc, *pc ? "[kernel.kallsyms]" : "[unknown]");
    FOR_EACH (const struct chain_frame, frame, listed->callchain) {
        const char *missing = note ? note_missing_at(note, frame->pc) : NULL;
        g_autofree char *text = missing ? printable(missing) : NULL;
        if (missing)
            printf("\t%16" PRIx64 " [unknown] (%s)\n", frame->pc, text);
        else
            print_frame(frame, printing->listing->lines);
    }
    printf("\n");
    return !ferror(stdout);
}

bool print_listing(struct listing *listing, struct reader *reader, GError **error)
{
    g_autofree char *program = printable(head_program(&reader->head, "guest"));
    struct printing printing = {program, listing};
    return list_snapshots(listing, reader, print_snapshot, &printing, error);
}

static int compare_text(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(left, right);
}

static void append_name(GString *stack, const char *name)
{
    for (; *name; name++)
        g_string_append_c(stack, *name == ';' || g_ascii_iscntrl(*name) ? '?' : *name);
}

/* Flame graph tools know an inlined call by its suffix, and code with no name by `[its file]`. */
static void append_frame(GString *stack, const struct chain_frame *frame, bool lines)
{
    const GArray *sources = frame_sources(frame, lines);
    struct named_function function = frame_function(frame);
    const struct module *module = frame->place.module;
    append_name(stack, function.name || !module ? function_name(function)
                       : module->file->vdso     ? module->file->name
                                                : intern_printf("[%s]", module->file->name));
    for (unsigned i = sources->len - 1; i-- > 0;) {
        append_name(g_string_append_c(stack, ';'), source_at(sources, i)->name);
        g_string_append(stack, "_[i]");
    }
}

static bool count_stack(void *argument, const struct listed_snapshot *listed)
{
    const struct folding *folding = argument;
    GTree *counts = folding->counts;
    const GArray *callchain = listed->callchain;
    bool lost = listed->is_true && is_lost(listed->replay->truth.unjudged);
    GString *stack = g_string_new(lost ? "[truth lost];" : callchain->len ? "" : "[unknown]");
    for (unsigned i = lost ? 1 : callchain->len; i-- > 0;) {
        append_frame(stack, callchain_at(callchain, i), folding->listing->lines);
        if (i)
            g_string_append_c(stack, ';');
    }
    size_t count = GPOINTER_TO_SIZE(g_tree_lookup(counts, stack->str));
    g_tree_insert(counts, g_string_free(stack, false), GSIZE_TO_POINTER(count + 1));
    return true;
}

bool print_folded(struct listing *listing, struct reader *reader, GError **error)
{
    g_autoptr(GTree) counts = g_tree_new_full(compare_text, NULL, g_free, NULL);
    bool whole =
        list_snapshots(listing, reader, count_stack, &(struct folding){counts, listing}, error);
    for (GTreeNode *node = g_tree_node_first(counts); node; node = g_tree_node_next(node))
        printf("%s %zu\n", (char *)g_tree_node_key(node),
               GPOINTER_TO_SIZE(g_tree_node_value(node)));
    return whole;
}
