/* The state before each instruction that a function's entry leads to, over all paths at once. */
#pragma once

#include "unwind/code/machine.h"
#include "unwind/code/part.h"

#include <obstack.h>

#define NODE_SPACING 2 /* no instruction is shorter */

enum departure {
    STAYS,
    RETURNS,
    TAIL_CALLS,
    JUMPS, /* to a computed target, which may be in the function or not */
};

/* An instruction. */
struct node {
    struct instruction instruction;
    struct part *part;
    struct node *from;      /* the one that first led here */
    struct node *next;      /* the one after it in memory, once that is known */
    struct node *head;      /* the start of its block; NULL until it is reached */
    struct machine *before; /* only at the start of a block */
    struct machine *after;  /* only if it departs, or is held */
    GArray *targets;        /* uint64_t: where else it leads, if anywhere */
    uint64_t tail_target;
    enum departure departure;
    bool queued;
    bool held, let_go; /* it follows a call that may never return; and it has been found to */
};

/* NULL if no row covers it. Most nodes are never asked, so rows are read only now. */
static inline const struct claim *node_claim(const struct node *node)
{
    return part_claim(node->part, node->instruction.address);
}

struct flow {
    struct program *program;
    struct setting setting;
    struct node *entry;    /* NULL if there is no code there */
    GPtrArray *parts;      /* the entry's comes first */
    struct obstack memory; /* of the nodes and their machines */
    /* The nodes by address: an array for the bytes of the entry's part, and a table for others. */
    struct node **near_nodes;
    uint64_t near_start, near_size;
    GHashTable *far_nodes;
    unsigned node_count;
    GHashTable *data;        /* the addresses among the code that hold none */
    GHashTable *subroutines; /* the addresses inside the function that it calls */
    GPtrArray *blocks, *departures, *held, *queue, *target_lists;
    int64_t allowed; /* all that `budget` has been given */
    int64_t budget;  /* the flow is unfinished if this is below 0 */
    bool has_data;   /* `data` isn't empty */
    bool ran_data;   /* what was taken for an instruction has turned out to be data */
};

struct flow *flow_new(struct program *program, uint64_t entry);
void flow_free(struct flow *flow);
AUTO_FREED(flow, flow_free)

/* Visits a block's instructions in order, each with the state before it. Returns the last. */
typedef void flow_visitor(void *data, const struct node *node, const struct machine *machine);
const struct node *flow_visit(struct flow *flow, struct node *block, flow_visitor *visit,
                              void *data);

/* Says whether a path ends in a computed jump. */
bool flow_has_jump(const struct flow *flow);
/* It has no bearing on the frame, as padding has none. */
bool flow_is_idle(const struct flow *flow, const struct instruction *instruction);

/* Says whether all of a part from this address on is a traceback table. */
bool flow_starts_trailer(struct flow *flow, const struct part *part, uint64_t address);

static inline bool flow_is_data(const struct flow *flow, uint64_t address)
{
    return flow->has_data && g_hash_table_contains(flow->data, GSIZE_TO_POINTER(address));
}

static inline struct node *flow_known_node(const struct flow *flow, uint64_t address)
{
    return address - flow->near_start < flow->near_size && address % NODE_SPACING == 0
               ? flow->near_nodes[(address - flow->near_start) / NODE_SPACING]
               : g_hash_table_lookup(flow->far_nodes, GSIZE_TO_POINTER(address));
}

/* The instruction that starts at an address, if a path reaches it; or NULL. */
static inline struct node *flow_reached(const struct flow *flow, uint64_t address)
{
    struct node *node = flow_known_node(flow, address);
    return node && node->head ? node : NULL;
}

/* For hidden_paths.c, which adds the paths that no instruction names. */
struct node *flow_node(struct flow *flow, struct part *part, uint64_t address);
void flow_add_target(struct flow *flow, struct node *node, uint64_t target);
void flow_let_go(struct flow *flow, struct node *held);
void flow_settle(struct flow *flow);
void follow_hidden_paths(struct flow *flow);
