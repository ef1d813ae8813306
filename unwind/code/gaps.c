/*
 * A function is undecided while it has code that wasn't reached. But most gaps hold none: padding,
 * ppc64's traceback tables, literals whose loads the linker has relaxed away, and the `ret` that an
 * assembler macro puts after another. These get no verdict, and leave their function decided.
 */
#include "unwind/code/gaps.h"

#define MAX_UNUSED_LITERALS 128 /* bytes in a row */

struct gap {
    uint64_t start, end;
    unsigned busy;   /* how many of its instructions are neither idle nor traps */
    bool has_ending; /* its last busy one never goes on to the next */
};

static struct gap measure_gap(struct flow *flow, const struct part *part, uint64_t start)
{
    struct gap gap = {start, .end = start};
    struct instruction next;
    while (gap.end < part->end && !flow_reached(flow, gap.end) && !flow_is_data(flow, gap.end) &&
           !flow_starts_trailer(flow, part, gap.end) &&
           program_decode(flow->program, gap.end, &next)) {
        if (next.class != INSTRUCTION_TRAP && !flow_is_idle(flow, &next)) {
            gap.busy++;
            gap.has_ending = !next.conditional &&
                             (next.class == INSTRUCTION_RETURN || next.class == INSTRUCTION_BRANCH);
        }
        gap.end += flow_is_data(flow, gap.end + flow->program->arch->instruction_alignment)
                       ? flow->program->arch->instruction_alignment
                       : next.size;
    }
    return gap;
}

/* Every path of the function is known, so what lies in a gap doesn't run as a part of it. */
static bool is_closed(const struct flow *flow)
{
    FOR_EACH (const struct node, held, flow->held)
        if (!held->next->head)
            return false;
    return !flow_has_jump(flow) && !g_hash_table_size(flow->subroutines);
}

static bool holds_no_code(struct flow *flow, const struct gap *gap, bool closed)
{
    bool follows_data = flow_is_data(flow, gap->start - flow->program->arch->instruction_alignment);
    bool meets_data = flow_is_data(flow, gap->end);
    if (gap->end - gap->start <= MAX_UNUSED_LITERALS &&
        (closed ? follows_data || meets_data : meets_data && !gap->has_ending))
        return true;
    return !gap->busy || (closed && gap->busy == 1 && gap->has_ending);
}

static void add(GArray *findings, uint64_t address, unsigned size, enum conclusion conclusion,
                enum doubt doubt)
{
    struct finding finding = {address, .size = size, conclusion, .doubt = doubt};
    g_array_append_val(findings, finding);
}

static void add_gap(struct flow *flow, const struct gap *gap, bool is_code, enum doubt doubt,
                    GArray *findings)
{
    struct instruction next;
    for (uint64_t at = gap->start; at < gap->end && program_decode(flow->program, at, &next);
         at += next.size)
        add(findings, at, next.size, is_code ? FOUND_UNREACHED : FOUND_NO_CODE, doubt);
}

void find_gaps(struct flow *flow, enum doubt doubt, GArray *findings)
{
    const struct part *part = flow->parts->pdata[0];
    unsigned step = flow->program->arch->instruction_alignment;
    bool closed = is_closed(flow), in_trailer = false;
    struct instruction unused;
    GHashTableIter data;
    void *address;
    if (doubt == DOUBT_TOO_LARGE)
        return add(findings, part->start, step, FOUND_UNREACHED, doubt);
    if (doubt == DOUBT_COUNT)
        doubt = flow_has_jump(flow) ? DOUBT_COMPUTED_JUMP : DOUBT_UNREACHED;
    for (g_hash_table_iter_init(&data, flow->data); g_hash_table_iter_next(&data, &address, NULL);)
        add(findings, GPOINTER_TO_SIZE(address), step, FOUND_NO_CODE, doubt);
    for (uint64_t at = part->start; at < part->end && part->end != UINT64_MAX;) {
        const struct node *node = flow_reached(flow, at);
        in_trailer = (in_trailer && !node) || flow_starts_trailer(flow, part, at);
        if (node || flow_is_data(flow, at)) {
            at += node ? node->instruction.size : step;
        } else if (in_trailer) {
            add(findings, at, step, FOUND_NO_CODE, doubt);
            at += step;
        } else if (program_decode(flow->program, at, &unused)) {
            struct gap gap = measure_gap(flow, part, at);
            add_gap(flow, &gap, !holds_no_code(flow, &gap, closed), doubt, findings);
            at = gap.end;
        } else {
            return;
        }
    }
}
