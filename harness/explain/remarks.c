/* What an instruction does, from its bytes and not from its text. */
#include "harness/explain/disassembly.h"

#include "harness/explain/cfi_text.h"

#define MAX_NAMED 4
#define MAX_COPY_DISTANCE 64

static const char *name_of(const struct disassembly *code, int index)
{
    return code->snapshot->arch->registers[index].name;
}

static bool copies(const struct instruction *instruction, int to, int from)
{
    const struct sum *sum = &instruction->sum;
    return sum->destination == to && sum->source == from && sum->index == NO_REGISTER &&
           !sum->addend && to != from;
}

/* Where the link register can't be stored itself, another carries it to or from the stack. */
static bool carries_link(const struct disassembly *code, size_t index, int carrier, bool store)
{
    int link = code->snapshot->arch->link;
    for (size_t distance = 1; distance <= MAX_COPY_DISTANCE; distance++) {
        size_t at = store ? index - distance : index + distance;
        if (at >= code->lines->len)
            break;
        const struct instruction *other = &disassembly_at(code, at)->instruction;
        if (store ? copies(other, carrier, link) : copies(other, link, carrier))
            return true;
        if (other->writes >> carrier & 1 || other->sum.destination == carrier ||
            other->class == INSTRUCTION_CALL || (!store && other->class == INSTRUCTION_RETURN))
            break;
    }
    return false;
}

/* The register of the caller's that a load or a store of `moved` concerns, or NO_REGISTER. */
static int preserved_register(const struct disassembly *code, size_t index, int moved, bool store)
{
    const struct arch *arch = code->snapshot->arch;
    if (moved == NO_REGISTER || moved == arch->link || moved == arch->sp)
        return moved;
    if (carries_link(code, index, moved, store))
        return arch->link;
    return arch->callee_saved >> moved & 1 ? moved : NO_REGISTER;
}

/* A store saves a register only before the code changes it, and a load restores only that. */
static bool is_still_callers(const struct disassembly *code, size_t index, int moved, bool store)
{
    for (size_t at = 0; store && at < index; at++) {
        const struct instruction *earlier = &disassembly_at(code, at)->instruction;
        if (earlier->sum.destination == moved && earlier->sum.source != moved)
            return false;
    }
    for (size_t at = index + 1; !store && at < code->lines->len; at++) {
        enum instruction_class class = disassembly_at(code, at - 1)->instruction.class;
        const struct instruction *later = &disassembly_at(code, at)->instruction;
        if (class != INSTRUCTION_PLAIN)
            return class != INSTRUCTION_CALL &&
                   !disassembly_at(code, at - 1)->instruction.conditional;
        if (later->sum.destination == moved)
            return false;
    }
    return true;
}

static void add_moved(const struct disassembly *code, size_t index, int moved, bool store,
                      GPtrArray *names)
{
    const struct arch *arch = code->snapshot->arch;
    int preserved = preserved_register(code, index, moved, store);
    if (preserved == arch->link || preserved == arch->sp ||
        (preserved != NO_REGISTER && is_still_callers(code, index, moved, store)))
        g_ptr_array_add(names, (char *)name_of(code, preserved));
}

/* The names of the registers that a line saves or restores. */
static GPtrArray *find_saves(const struct disassembly *code, size_t index)
{
    const struct arch *arch = code->snapshot->arch;
    const struct line *line = disassembly_at(code, index);
    const struct transfer *transfer = &line->instruction.transfer;
    GPtrArray *names = g_ptr_array_new_null_terminated(0, NULL, true);
    if (line->data ||
        (transfer->base != arch->sp && transfer->base != arch->fp && transfer->index != arch->sp))
        return names;
    for (unsigned i = 0; i < transfer->count; i++)
        add_moved(code, index, transfer->registers[i], transfer->store, names);
    add_moved(code, index, transfer->other_general, transfer->store, names);
    for (size_t i = 0; i < G_N_ELEMENTS(transfer->preserved); i++)
        if (transfer->preserved[i] != NO_REGISTER)
            g_ptr_array_add(names,
                            (char *)intern_printf("%s%d", transfer->bank, transfer->preserved[i]));
    return names;
}

static const char *saves_text(const struct disassembly *code, size_t index)
{
    const struct transfer *transfer = &disassembly_at(code, index)->instruction.transfer;
    g_autoptr(GPtrArray) names = find_saves(code, index);
    if (!names->len)
        return NULL;
    g_autofree char *list = names->len <= MAX_NAMED ? g_strjoinv(", ", (char **)names->pdata)
                                                    : g_strdup_printf("%u registers", names->len);
    const char *verb = transfer->store ? "saves" : "restores";
    /* Where there is text, it shows a plain offset well enough. */
    if (transfer->index == NO_REGISTER && disassembly_at(code, index)->text)
        return intern_printf("%s %s", verb, list);
    const char *base = transfer->base == NO_REGISTER ? "0" : name_of(code, transfer->base);
    const char *slot = transfer->index == NO_REGISTER
                           ? offset_text(base, transfer->offset)
                           : intern_printf("%s + %s", base, name_of(code, transfer->index));
    return intern_printf("%s %s %s %s", verb, list, transfer->store ? "at" : "from", slot);
}

static const char *sum_text(const struct disassembly *code, const struct instruction *instruction)
{
    const struct arch *arch = code->snapshot->arch;
    const struct sum *sum = &instruction->sum;
    bool sets_fp = sum->destination == arch->fp && sum->source == arch->sp;
    bool moves_link = copies(instruction, sum->destination, arch->link) ||
                      copies(instruction, arch->link, sum->source);
    if (sum->destination == NO_REGISTER || sum->source == NO_REGISTER ||
        (sum->destination != arch->sp && !sets_fp && !moves_link))
        return NULL;
    const char *destination = name_of(code, sum->destination);
    const char *value = offset_text(name_of(code, sum->source), sum->addend);
    if (sum->index != NO_REGISTER)
        return intern_printf("%s = %s %c %s", destination, value, sum->scale < 0 ? '-' : '+',
                             name_of(code, sum->index));
    if (sum->destination == sum->source)
        return intern_printf("%s %c= %" PRId64, destination, sum->addend < 0 ? '-' : '+',
                             ABS(sum->addend));
    return intern_printf("%s = %s", destination, value);
}

static const char *control_text(const struct disassembly *code,
                                const struct instruction *instruction)
{
    static const char *const words[] = {[INSTRUCTION_BRANCH] = "branch",
                                        [INSTRUCTION_JUMP] = "indirect jump",
                                        [INSTRUCTION_CALL] = "call",
                                        [INSTRUCTION_RETURN] = "return",
                                        [INSTRUCTION_SYSCALL] = "system call",
                                        [INSTRUCTION_TRAP] = "trap",
                                        [INSTRUCTION_UNKNOWN] = "unknown instruction"};
    bool leaves = instruction->class == INSTRUCTION_BRANCH && code->name &&
                  !disassembly_line(code, instruction->target);
    return leaves ? "branch out" : words[instruction->class];
}

const char *line_remark(const struct disassembly *code, size_t index)
{
    const struct instruction *instruction = &disassembly_at(code, index)->instruction;
    const char *parts[] = {saves_text(code, index), sum_text(code, instruction),
                           control_text(code, instruction)};
    const char *remark = "";
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            remark = intern_printf("%s%s%s", remark, remark[0] ? "; " : "", parts[i]);
    return remark;
}

bool shapes_frame(const struct disassembly *code, size_t index)
{
    const struct arch *arch = code->snapshot->arch;
    g_autoptr(GPtrArray) names = find_saves(code, index);
    return sum_text(code, &disassembly_at(code, index)->instruction) ||
           g_ptr_array_find_with_equal_func(names, name_of(code, arch->link), g_str_equal, NULL) ||
           g_ptr_array_find_with_equal_func(names, name_of(code, arch->fp), g_str_equal, NULL);
}
