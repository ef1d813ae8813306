/* How an unwinder fares at each instruction of a function, over a whole recording. */
#include "harness/explain/disassembly.h"

#include "harness/judge/flaws.h"
#include "harness/judge/rows.h"
#include "harness/support/terminal.h"

struct marking {
    struct disassembly *code;
    const struct column *column;
    const struct judge_options *options;
    unsigned file; /* the code's, by its number, since each reader has files of its own */
    GArray *faults;
    bool flaws; /* a flaw is in question, so those count as wrong too */
    struct progress progress;
};

static struct line *line_of(const struct marking *marking, const struct replay *replay,
                            size_t level)
{
    const GPtrArray *files = replay->batch->files;
    uint64_t address = replay_place(replay, level);
    const struct module *module = module_at(replay->snapshot.modules, address);
    if (!marking->code->place.module)
        return module ? NULL : disassembly_line(marking->code, address);
    if (!module || marking->file >= files->len || files->pdata[marking->file] != module->file)
        return NULL;
    return disassembly_line(marking->code, address - module->bias);
}

static bool mark_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    const struct marking *marking = argument;
    struct line ignored = {0}, *here = line_of(marking, replay, 0);
    struct verdict verdict;
    here = here ? here : &ignored;
    if (replay->truth.unjudged) {
        here->unjudged++;
        return true;
    }
    bool exact = verdict_compare(&verdict, replay, walk), own = false;
    g_array_set_size(marking->faults, 0);
    if (!exact || marking->flaws)
        faults_find(marking->faults, &verdict, exact, replay, walk, marking->column,
                    marking->options->walk.stack_size);
    FOR_EACH (const struct verdict, fault, marking->faults) {
        struct line *culprit = line_of(marking, replay, fault->culprit);
        if (culprit)
            culprit->wrong++;
        own |= culprit == here;
    }
    here->exact += exact && !own;
    here->wrong_elsewhere += !exact && !own;
    return true;
}

static void mark_rows(const struct marking *marking, const struct arch *arch,
                      const struct batch *batch)
{
    g_auto(replay) replay;
    replay_init(&replay, arch, batch);
    while (batch->truth && replay_next(&replay, NULL)) {
        for (size_t level = 0; level <= meets_callers_row(&replay); level++) {
            struct line *line = line_of(marking, &replay, level);
            if (!line)
                continue;
            struct row_check check = check_row(&replay, level);
            ++*(replay.truth.unjudged     ? &line->unjudged
                : row_check_fails(&check) ? &line->wrong
                                          : &line->exact);
        }
    }
}

/* Reading a batch costs far less than walking it. */
static bool is_concerned(const struct marking *marking, const struct arch *arch,
                         const struct batch *batch)
{
    g_auto(replay) replay;
    replay_init(&replay, arch, batch);
    while (batch->truth && replay_next(&replay, NULL))
        for (size_t level = 0; level < replay_depth(&replay); level++)
            if (line_of(marking, &replay, level))
                return true;
    return false;
}

static bool mark_batch(void *argument, const struct reader *reader, const struct batch *batch,
                       GError **error)
{
    struct marking *marking = argument;
    if (marking->options->show_progress)
        progress_show_done(&marking->progress, batch->first);
    if (marking->column->origin == ORIGIN_JUDGE) {
        mark_rows(marking, reader->arch, batch);
        return true;
    }
    return !is_concerned(marking, reader->arch, batch) ||
           walk_batch(marking->column, reader->arch, batch, &marking->options->walk, mark_walk,
                      marking, error);
}

bool mark_lines(struct disassembly *code, const struct position *position,
                const struct attempt *attempt, const struct judge_options *options, GError **error)
{
    g_autoptr(GArray) faults = g_array_new(false, false, sizeof(struct verdict));
    struct marking marking = {code,
                              attempt->column,
                              options,
                              0,
                              faults,
                              attempt->wrong && attempt->exact,
                              progress_start("marking", position->reader->snapshots, "snapshots")};
    if (code->place.module)
        g_ptr_array_find(position->batch->files, code->place.module->file, &marking.file);
    return for_each_batch(position->reader->name, mark_batch, &marking, error);
}
