#include "harness/command/reuse.h"

#include "harness/command/baseline_flags.h"
#include "harness/command/judging.h"

static gboolean whole_walks;

const GOptionEntry reuse_entries[] = {
    {"whole-walks", 0, 0, G_OPTION_ARG_NONE, &whole_walks,
     "Reuse no part of a walk, as `run` does: slow, but tests the caches", NULL},
    {0},
};

/*
 * Reuse rests on what is known of the pinned builds. A cell must come out as it does in `run`, and
 * a reproducer may be of a stale cache. perf's chains are inferred only where they set no status.
 */
enum reuse reuse_for(const struct input *input)
{
    const struct judging_flags *flags = &judging_flags;
    if (whole_walks || input->is_cell || input->is_excerpt || input->lacks_truth || flags->libdw ||
        flags->libunwind || flags->linux_tree || flags->perf_program)
        return REUSE_NOTHING;
    return flags->columns || baseline_flags.directory ? REUSE_FRAMES : REUSE_CHAINS;
}
