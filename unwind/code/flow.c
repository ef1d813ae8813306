/*
 * Each block keeps what holds on every path into it, and is run again whenever that gets less.
 *
 * The hard part is that code doesn't say whether a call returns. After `bl abort` comes some other
 * block, perhaps one that runs with no frame, and carrying the caller's state into it would accuse
 * its right row. A compiler must change the row there, though nothing has happened to the frame.
 * So where the row changes after a call, the path is held, and hidden_paths.c lets it go on only if
 * nothing else explains the code. Rows thus decide what is left undecided, and never what is true.
 */
#include "unwind/code/flow.h"

#include "unwind/code/calls.h"

#define obstack_chunk_alloc g_malloc
#define obstack_chunk_free g_free

enum {
    CHUNK_SIZE = 32 << 10,
    MAX_RESTARTS = 4,
    MAX_PARTS = 64,
    MAX_NODES = 1 << 18,
    RUNS_PER_INSTRUCTION = 64,
    UNBOUNDED_BUDGET = 1 << 15,
    FILELESS_BUDGET = 1 << 10, /* such code is read through the walk, which limits its reads */
    TABLE_ENTRY_SIZE = 4,
    MAX_TRAILER_SIZE = 128,
};

bool flow_has_jump(const struct flow *flow)
{
    FOR_EACH (const struct node, node, flow->departures)
        if (node->departure == JUMPS)
            return true;
    return false;
}

bool flow_is_idle(const struct flow *flow, const struct instruction *instruction)
{
    return instruction->class == INSTRUCTION_PLAIN && !instruction->transfer.store &&
           !(instruction->writes & flow->setting.needed);
}

bool flow_starts_trailer(struct flow *flow, const struct part *part, uint64_t address)
{
    const uint8_t zeros[4] = {0};
    uint8_t bytes[sizeof(zeros)];
    return flow->program->arch->traceback_tables && part->end - address <= MAX_TRAILER_SIZE &&
           program_code(flow->program, address, bytes, sizeof(bytes)) == sizeof(bytes) &&
           memcmp(bytes, zeros, sizeof(zeros)) == 0;
}

struct node *flow_node(struct flow *flow, struct part *part, uint64_t address)
{
    if (flow_is_data(flow, address))
        return NULL;
    struct node *node = flow_known_node(flow, address);
    if (node)
        return node;
    node = obstack_alloc(&flow->memory, sizeof(*node));
    if (!program_decode(flow->program, address, &node->instruction))
        return obstack_free(&flow->memory, node), NULL;
    if (flow->node_count++ == MAX_NODES)
        flow->budget = -1;
    node->part = part;
    memset(&node->from, 0, sizeof(*node) - offsetof(struct node, from));
    if (address - flow->near_start < flow->near_size)
        flow->near_nodes[(address - flow->near_start) / NODE_SPACING] = node;
    else
        g_hash_table_insert(flow->far_nodes, GSIZE_TO_POINTER(address), node);
    return node;
}

static struct machine *keep_machine(struct flow *flow, const struct machine *machine)
{
    struct machine *kept = obstack_alloc(&flow->memory, sizeof(*kept));
    machine_assign(kept, machine);
    return kept;
}

/* The lowest address comes last, and is run first: most paths lead upward. */
static void enqueue(struct flow *flow, struct node *block)
{
    GPtrArray *queue = flow->queue;
    unsigned low = 0, high = queue->len;
    if (block->queued)
        return;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (((struct node *)queue->pdata[middle])->instruction.address > block->instruction.address)
            low = middle + 1;
        else
            high = middle;
    }
    g_ptr_array_insert(queue, (int)low, block);
    block->queued = true;
}

static void reach(struct flow *flow, struct node *from, struct node *node,
                  const struct machine *machine)
{
    if (node->before) {
        if (machine_join(node->before, machine))
            enqueue(flow, node);
        return;
    }
    /* The block that ran through here now ends here, and has its own state to add. */
    if (node->head)
        enqueue(flow, node->head);
    else
        node->from = from;
    node->before = keep_machine(flow, machine);
    node->head = node;
    g_ptr_array_add(flow->blocks, node);
    enqueue(flow, node);
}

static void keep_state(struct flow *flow, struct node *node, const struct machine *machine)
{
    if (node->after)
        machine_assign(node->after, machine);
    else
        node->after = keep_machine(flow, machine);
}

static void depart(struct flow *flow, struct node *node, enum departure departure,
                   const struct machine *machine)
{
    if (!node->departure)
        g_ptr_array_add(flow->departures, node);
    node->departure = departure;
    keep_state(flow, node, machine);
}

static void allow_for(struct flow *flow, const struct part *part, uint64_t address)
{
    uint64_t size = (part->end - part->start) / flow->program->arch->instruction_alignment;
    int64_t more = !program_module(flow->program, address) ? FILELESS_BUDGET
                   : part->end == UINT64_MAX
                       ? UNBOUNDED_BUDGET
                       : RUNS_PER_INSTRUCTION * (int64_t)MIN(size + 1, MAX_NODES);
    if (flow->budget >= 0) {
        flow->allowed += more;
        flow->budget += more;
    }
}

static struct part *find_part(const struct flow *flow, uint64_t address)
{
    FOR_EACH (struct part, part, flow->parts)
        if (part_holds(part, address))
            return part;
    return NULL;
}

/* Code that expects a frame is followed: a cold part, or a helper that restores and returns. */
static bool is_tail_call(const struct flow *flow, const struct machine *machine, uint64_t target)
{
    const struct arch *arch = machine->arch;
    g_autofree struct claim *claim = claim_new(flow->program, target);
    if (claim)
        return claim_is_for_entry(arch, claim) || claim->signal_frame;
    return value_is_initial(machine->registers[arch->sp], arch->sp) &&
           value_is_initial(machine->registers[arch->link], arch->link);
}

static void go_to(struct flow *flow, struct node *from, uint64_t target,
                  const struct machine *machine)
{
    struct part *part = find_part(flow, target);
    if (!part && (flow->parts->len == MAX_PARTS || is_tail_call(flow, machine, target))) {
        from->tail_target = target;
        return depart(flow, from, TAIL_CALLS, machine);
    }
    if (!part) {
        g_ptr_array_add(flow->parts, part = part_new(flow->program, target, false));
        allow_for(flow, part, target);
    }
    struct node *node = flow_node(flow, part, target);
    if (node)
        reach(flow, from, node, machine);
}

static void mark_data(struct flow *flow, uint64_t start, uint64_t size)
{
    unsigned alignment = flow->program->arch->instruction_alignment;
    flow->has_data = true;
    for (uint64_t at = 0; at < size; at += alignment)
        if (g_hash_table_add(flow->data, GSIZE_TO_POINTER(start + at)))
            flow->ran_data |= flow_reached(flow, start + at) != NULL;
}

static void go_to_target(struct flow *flow, struct node *node, uint64_t target,
                         const struct machine *machine)
{
    struct machine there;
    machine_assign(&there, machine);
    there.assumed |=
        node->departure == JUMPS && !flow_is_data(flow, instruction_end(&node->instruction));
    go_to(flow, node, target, &there);
    flow->budget--;
}

void flow_add_target(struct flow *flow, struct node *node, uint64_t target)
{
    if (!node->targets)
        g_ptr_array_add(flow->target_lists,
                        node->targets = g_array_new(false, false, sizeof(uint64_t)));
    g_array_append_val(node->targets, target);
    if (node->departure == JUMPS)
        go_to_target(flow, node, target, node->after);
    else
        enqueue(flow, node->head);
}

/* A jump may be followed by its table, whose entries count from the table's start. */
static void read_inline_table(struct flow *flow, struct node *jump)
{
    const struct arch *arch = flow->program->arch;
    uint64_t table = instruction_end(&jump->instruction), end = jump->part->end;
    uint8_t bytes[TABLE_ENTRY_SIZE];
    for (uint64_t at = table;
         at < end && end != UINT64_MAX && at % sizeof(bytes) == 0 &&
         program_code(flow->program, at, bytes, sizeof(bytes)) == sizeof(bytes);
         at += sizeof(bytes)) {
        uint64_t target = table + (int32_t)arch_integer(arch, bytes, sizeof(bytes));
        if (target < jump->part->start || target > jump->part->end ||
            target % arch->instruction_alignment || (target >= table && target <= at))
            return;
        end = target > table ? MIN(end, target) : end;
        mark_data(flow, at, sizeof(bytes));
        if (target < jump->part->end)
            flow_add_target(flow, jump, target);
    }
}

/* riscv64's `jr t0` is a return only if t0 is as the caller left it. */
static bool is_return(const struct machine *machine, const struct instruction *instruction)
{
    int link = (int)instruction->link, usual = machine->arch->link;
    if (link == NO_REGISTER)
        return false;
    return value_is_initial(machine->registers[link], usual) ||
           (instruction->class == INSTRUCTION_RETURN &&
            (link == usual || value_is_initial(machine->registers[link], link)));
}

static void jump(struct flow *flow, struct node *node, uint64_t target,
                 const struct machine *machine)
{
    if (target)
        return go_to(flow, node, target, machine);
    if (is_return(machine, &node->instruction))
        return depart(flow, node, RETURNS, machine);
    if (!node->departure && !node->instruction.conditional)
        read_inline_table(flow, node);
    depart(flow, node, JUMPS, machine);
}

/* Returns false if the branch is always taken. A probing loop ends when sp has reached its goal. */
static bool branch(struct flow *flow, struct node *node, struct machine *machine)
{
    const struct instruction *instruction = &node->instruction;
    if (instruction->equality != TAKEN_IF_EQUAL || machine->compared[0] == NO_REGISTER) {
        go_to(flow, node, instruction->target, machine);
        return instruction->conditional &&
               (instruction->equality != TAKEN_IF_UNEQUAL || machine_learn_equal(machine));
    }
    struct machine taken;
    machine_assign(&taken, machine);
    if (machine_learn_equal(&taken))
        go_to(flow, node, instruction->target, &taken);
    return true;
}

/* Returns true if the callee is one that might not return. */
static bool call(struct flow *flow, const struct node *node, uint64_t target,
                 struct machine *machine)
{
    const struct part *part = node->part;
    bool is_inside = part->end != UINT64_MAX && part_holds(part, target);
    if (is_inside && target == machine->pc) /* it only reads the pc */
        return false;
    if (is_inside)
        g_hash_table_add(flow->subroutines, GSIZE_TO_POINTER(target));
    return machine_pass_call(machine, &node->instruction, target);
}

/* Runs one instruction, and follows it to all but the next. Returns false if that is all. */
static bool run(struct flow *flow, struct node *node, struct machine *machine, bool *after_call)
{
    const struct instruction *instruction = &node->instruction;
    uint64_t target = machine_target(machine, instruction), pad;
    bool goes_on = instruction->class != INSTRUCTION_TRAP;
    if (instruction->class == INSTRUCTION_UNKNOWN)
        return false;
    machine_execute(machine, instruction);
    *after_call = (*after_call && flow_is_idle(flow, instruction)) ||
                  instruction->class == INSTRUCTION_SYSCALL;
    if (instruction->formula.operation == OPERATION_LITERAL)
        mark_data(flow, instruction->address + instruction->formula.operand,
                  instruction->formula.index);
    if (instruction->class == INSTRUCTION_BRANCH) {
        goes_on = branch(flow, node, machine);
    } else if (instruction->class == INSTRUCTION_JUMP || instruction->class == INSTRUCTION_RETURN) {
        jump(flow, node, target, machine);
        goes_on = instruction->conditional;
    } else if (instruction->class == INSTRUCTION_CALL && call(flow, node, target, machine)) {
        *after_call = true;
        if ((pad = part_landing_pad(node->part, instruction_end(instruction) - 1)))
            go_to(flow, node, pad, machine);
    }
    FOR_EACH (const uint64_t, other, node->targets)
        go_to_target(flow, node, *other, machine);
    return goes_on;
}

/* With no rows to tell by, every call is doubted. */
static bool hold(struct flow *flow, struct node *node, const struct machine *machine)
{
    if (node_claim(node) ? claims_agree(node_claim(node), node_claim(node->next))
                         : flow_is_idle(flow, &node->next->instruction))
        return false;
    if (!node->held)
        g_ptr_array_add(flow->held, node);
    node->held = true;
    keep_state(flow, node, machine);
    if (node->let_go)
        reach(flow, node, node->next, machine);
    return true;
}

void flow_let_go(struct flow *flow, struct node *held)
{
    held->let_go = true;
    reach(flow, held, held->next, held->after);
}

const struct node *flow_visit(struct flow *flow, struct node *block, flow_visitor *visit,
                              void *data)
{
    struct machine machine;
    bool after_call = false;
    machine_assign(&machine, block->before);
    for (struct node *node = block;; node = node->next) {
        uint64_t end = instruction_end(&node->instruction);
        node->head = block;
        flow->budget--;
        if (visit)
            visit(data, node, &machine);
        if (!run(flow, node, &machine, &after_call) || (flow->budget < 0 && !visit))
            return node;
        if (!part_holds(node->part, end) || flow_is_data(flow, end)) {
            if (!after_call)
                go_to(flow, node, end, &machine);
            return node;
        }
        if (!node->next && !(node->next = flow_node(flow, node->part, end)))
            return node;
        if (after_call && hold(flow, node, &machine))
            return node;
        if (node->next->before) {
            reach(flow, node, node->next, &machine);
            return node;
        }
        node->next->from = node;
    }
}

void flow_settle(struct flow *flow)
{
    while (flow->queue->len && flow->budget >= 0) {
        struct node *block = g_ptr_array_steal_index(flow->queue, flow->queue->len - 1);
        block->queued = false;
        flow_visit(flow, block, NULL, NULL);
    }
}

static struct flow *attempt(struct program *program, uint64_t entry, GHashTable *data)
{
    struct flow *flow =
        NEW(struct flow, program, setting_new(program, NULL),
            .parts = g_ptr_array_new_with_free_func(part_free),
            .far_nodes = g_hash_table_new(NULL, NULL), .data = g_hash_table_ref(data),
            .subroutines = g_hash_table_new(NULL, NULL), g_ptr_array_new(), g_ptr_array_new(),
            g_ptr_array_new(), g_ptr_array_new(),
            g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
            .has_data = g_hash_table_size(data));
    struct part *part = part_new(program, entry, true);
    obstack_begin(&flow->memory, CHUNK_SIZE);
    flow->near_start = part->start;
    flow->near_size = part->end - part->start <= MAX_NODES ? part->end - part->start : 0;
    flow->near_nodes = g_new0(struct node *, flow->near_size / NODE_SPACING + 1);
    g_ptr_array_add(flow->parts, part);
    allow_for(flow, part, entry);
    if (!(flow->entry = flow_node(flow, part, entry)))
        return flow;
    if (node_claim(flow->entry) && node_claim(flow->entry)->return_column != NO_REGISTER)
        flow->setting.needed |= REGISTER_BIT(node_claim(flow->entry)->return_column);
    struct machine machine;
    machine_start(&machine, &flow->setting, entry);
    reach(flow, NULL, flow->entry, &machine);
    flow_settle(flow);
    follow_hidden_paths(flow);
    return flow;
}

struct flow *flow_new(struct program *program, uint64_t entry)
{
    g_autoptr(GHashTable) data = g_hash_table_new(NULL, NULL);
    struct flow *flow = attempt(program, entry, data);
    for (int restarts = 0; flow->ran_data && restarts < MAX_RESTARTS; restarts++) {
        flow_free(flow);
        flow = attempt(program, entry, data);
    }
    if (flow->ran_data)
        flow->budget = -1;
    return flow;
}

void flow_free(struct flow *flow)
{
    GPtrArray *const lists[] = {flow->parts, flow->blocks, flow->departures,
                                flow->held,  flow->queue,  flow->target_lists};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    obstack_free(&flow->memory, NULL);
    g_free(flow->near_nodes);
    g_hash_table_unref(flow->far_nodes);
    g_hash_table_unref(flow->data);
    g_hash_table_unref(flow->subroutines);
    g_free(flow);
}
