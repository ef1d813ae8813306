#include "unwind/assist/paths.h"

enum {
    MAX_INSTRUCTIONS = 8192,
    MAX_HELPER_LENGTH = 40,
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
    struct machine *copy = g_new(struct machine, 1);
    memcpy(copy, machine,
           offsetof(struct machine, stores) + machine->store_count * sizeof(struct store));
    copy->pc = pc;
    return copy;
}

static bool fetch(struct search *search, uint64_t address, struct instruction *instruction)
{
    search->budget -= program_module(search->program, address) ? 1 : FILELESS_COST;
    return program_decode(search->program, address, instruction);
}

/* Routines that save or restore registers for their caller don't obey the ABI, and are run. */
static bool run_helper(struct search *search, struct machine *machine, uint64_t entry)
{
    g_autofree struct machine *helper = fork_at(machine, entry);
    struct instruction instruction;
    for (int i = 0; i < MAX_HELPER_LENGTH && fetch(search, helper->pc, &instruction); i++) {
        machine_execute(helper, &instruction);
        if (instruction.conditional)
            return false;
        if (instruction.class == INSTRUCTION_RETURN) {
            helper->pc = machine->pc;
            *machine = *helper;
            return true;
        }
        if (instruction.class == INSTRUCTION_BRANCH)
            helper->pc = instruction.target;
        else if (instruction.class != INSTRUCTION_PLAIN)
            return false;
    }
    return false;
}

/* An ordinary function starts by making room, or by something other than a save or a restore. */
static bool calls_helper(struct search *search, const struct instruction *call)
{
    const struct arch *arch = search->program->arch;
    struct instruction first;
    if (!call->direct || call->link != arch->link)
        return call->direct;
    return fetch(search, call->target, &first) && first.transfer.count == 1 &&
           first.transfer.offset < 0 && first.sum.destination == NO_REGISTER &&
           first.transfer.registers[0] != NO_REGISTER &&
           arch->callee_saved >> first.transfer.registers[0] & 1;
}

/* The call may never return, so what follows it waits until the paths with fewer calls are done. */
static void pass_call(struct search *search, struct machine *machine,
                      const struct instruction *call)
{
    if (!calls_helper(search, call) || !run_helper(search, machine, call->target))
        machine_pass_call(machine);
    g_queue_push_tail(&search->pending, fork_at(machine, machine->pc));
}

/* A loop that moves sp, as stack probes do, leaves no way to tell where the frame is. */
static bool is_first_visit(struct search *search, const struct machine *machine)
{
    struct value sp = machine->registers[machine->arch->sp];
    /* A path that has lost sp doesn't count as a visit for one that still has it. */
    void *key = GSIZE_TO_POINTER(2 * machine->pc + sp.known), *first;
    void *now = GSIZE_TO_POINTER(sp.origin == ORIGIN_REGISTER && !machine->called ? sp.number : 0);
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
    if (!is_first_visit(search, machine))
        return false;
    bool readable = fetch(search, machine->pc, &instruction);
    enum path_choice choice =
        visitor->arrive ? visitor->arrive(visitor->data, machine, readable ? &instruction : NULL)
                        : PATH_GO_ON;
    search->found = choice == PATH_FOUND;
    if (choice != PATH_GO_ON || !readable)
        return false;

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
        pass_call(search, machine, &instruction);
        return false;
    case INSTRUCTION_JUMP:
    case INSTRUCTION_RETURN:
        search->found = visitor->leave && visitor->leave(visitor->data, machine, &instruction);
        return instruction.conditional && !search->found;
    default:
        return instruction.class != INSTRUCTION_TRAP && instruction.class != INSTRUCTION_UNKNOWN;
    }
}

bool follow_paths(struct program *program, const struct machine *start,
                  const struct path_visitor *visitor)
{
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    struct search search = {program, visitor, G_QUEUE_INIT, visited, MAX_INSTRUCTIONS, false};
    g_queue_push_head(&search.pending, fork_at(start, start->pc));
    while (!search.found && search.budget > 0 && search.pending.length) {
        g_autofree struct machine *machine = g_queue_pop_head(&search.pending);
        while (search.budget > 0 && advance(&search, machine))
            continue;
    }
    g_queue_clear_full(&search.pending, g_free);
    return search.found;
}
