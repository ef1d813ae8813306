#include "unwind/code/paths.h"

#include "unwind/code/calls.h"

enum {
    MAX_INSTRUCTIONS = 8192,
    FILELESS_COST = 16, /* code with no file is read through the walk, which limits its reads */
};

struct search {
    struct program *program;
    const struct path_visitor *visitor;
    GQueue pending;      /* struct machine */
    GHashTable *visited; /* each address, with the sp that it was first reached with */
    int budget;
    bool found;
};

static struct machine *fork_at(const struct machine *machine, uint64_t pc)
{
    struct machine *copy = machine_copy(machine);
    copy->pc = pc;
    return copy;
}

static bool fetch(struct search *search, uint64_t address, struct instruction *instruction)
{
    search->budget -= program_module(search->program, address) ? 1 : FILELESS_COST;
    return program_decode(search->program, address, instruction);
}

/* A loop that moves sp, as stack probes do, leaves no way to tell where the frame is. */
static bool is_first_visit(struct search *search, const struct machine *machine)
{
    struct value sp = machine->registers[machine->arch->sp];
    uint64_t number = 0;
    bool known = setting_measure(machine->setting, sp, &number);
    /* A path that has lost sp doesn't count as a visit for one that still has it. */
    void *key = GSIZE_TO_POINTER(2 * machine->pc + known), *first;
    void *now = GSIZE_TO_POINTER(sp.origin == ORIGIN_REGISTER && !machine->called ? number : 0);
    if (!g_hash_table_lookup_extended(search->visited, key, NULL, &first))
        return g_hash_table_insert(search->visited, key, now);
    if (first && now && first != now)
        search->budget = 0;
    return false;
}

/* Returns false when this path has ended. */
static bool advance(struct search *search, struct machine *machine)
{
    const struct path_visitor *visitor = search->visitor;
    struct instruction instruction;
    if (!is_first_visit(search, machine) || !fetch(search, machine->pc, &instruction) ||
        !visitor->arrive(visitor->data, machine))
        return false;

    uint64_t callee =
        instruction.class == INSTRUCTION_CALL ? machine_target(machine, &instruction) : 0;
    machine_execute(machine, &instruction);
    switch (instruction.class) {
    case INSTRUCTION_BRANCH:
        /* Going back first shows what a loop does to sp before anything relies on it. */
        if (instruction.conditional && instruction.target > instruction.address) {
            g_queue_push_head(&search->pending, fork_at(machine, instruction.target));
            return true;
        }
        if (instruction.conditional)
            g_queue_push_head(&search->pending, fork_at(machine, machine->pc));
        machine->pc = instruction.target;
        return true;
    case INSTRUCTION_CALL:
        /* It may never return, so what follows waits until the paths with fewer calls are done. */
        machine_pass_call(machine, &instruction, callee);
        g_queue_push_tail(&search->pending, machine_copy(machine));
        return false;
    case INSTRUCTION_JUMP:
    case INSTRUCTION_RETURN:
        search->found = visitor->leave(visitor->data, machine, &instruction);
        return instruction.conditional && !search->found;
    default:
        return instruction.class != INSTRUCTION_TRAP && instruction.class != INSTRUCTION_UNKNOWN;
    }
}

bool follow_paths(const struct machine *start, const struct path_visitor *visitor)
{
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    struct search search = {start->setting->program, visitor, G_QUEUE_INIT, visited,
                            MAX_INSTRUCTIONS,        false};
    g_queue_push_head(&search.pending, machine_copy(start));
    while (!search.found && search.budget > 0 && search.pending.length) {
        g_autofree struct machine *machine = g_queue_pop_head(&search.pending);
        while (search.budget > 0 && advance(&search, machine))
            continue;
    }
    g_queue_clear_full(&search.pending, g_free);
    return search.found;
}
