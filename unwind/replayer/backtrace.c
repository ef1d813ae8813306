/*
 * Drives _Unwind_Backtrace, which libgcc and LLVM's libunwind both have.
 *
 * It can start only from its caller, so a profiler calls it in a signal handler. A real signal
 * would put QEMU's trampoline in every walk, and that one's CFI is wrong on some targets. Here the
 * caller is itself described as a signal frame: tables that are written as the replayer starts say
 * that its caller's registers lie in the mailbox. One step over it leads to the snapshot, with the
 * library in the state that a kernel's signal frame leaves it in.
 */
#include "unwind/replayer/replayer.h"

#include <stdio.h>
#include <string.h>
#include <unwind.h>

enum {
    DW_CFA_def_cfa_expression = 0x0f,
    DW_CFA_expression = 0x10,
    DW_CFA_val_expression = 0x16,
    DW_OP_addr = 0x03,
    DW_OP_deref = 0x06,
    DW_EH_PE_udata4 = 0x03,
    DW_EH_PE_pcrel_sdata4 = 0x1b,
    DW_EH_PE_datarel_sdata4 = 0x3b,
};

extern const char __start_way_in[], __stop_way_in[];
void __register_frame(const void *tables);

static _Alignas(8) uint8_t tables[2048];
static uint8_t *next = tables;
static bool entered;

#define PUT(type, ...) put((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static void put(const void *bytes, size_t size)
{
    memcpy(next, bytes, size);
    next += size;
}

static void put_distance(const void *to, const void *from)
{
    PUT(int32_t, (int32_t)((intptr_t)to - (intptr_t)from));
}

/* An expression for the address of a register in the mailbox, or for its value. */
static void put_expression(size_t index, bool value)
{
    PUT(uint8_t, 1 + sizeof(uintptr_t) + value, DW_OP_addr);
    PUT(uintptr_t, (uintptr_t)MAILBOX->context + number(MAILBOX->target.registers[index].offset));
    if (value)
        PUT(uint8_t, DW_OP_deref);
}

/* Pads the CIE or the FDE that starts here, and gives it its length. */
static void end_entry(uint8_t *start)
{
    next += -(next - start) & 7;
    memcpy(start, &(uint32_t){next - start - sizeof(uint32_t)}, sizeof(uint32_t));
}

static void put_rules(const struct mailbox_target *target)
{
    PUT(uint8_t, DW_CFA_def_cfa_expression);
    put_expression(number(target->sp), true);
    for (size_t i = 0; i < number(target->register_count); i++) {
        if (target->registers[i].dwarf == MAILBOX_NONE ||
            target->registers[i].offset == MAILBOX_NONE)
            continue;
        PUT(uint8_t, DW_CFA_expression, number(target->registers[i].dwarf));
        put_expression(i, false);
    }
    /* By value, since libgcc knows no size for a column that is no register's. */
    PUT(uint8_t, DW_CFA_val_expression, number(target->pc_column));
    put_expression(number(target->pc), true);
}

static void describe_way_in(const struct mailbox_target *target)
{
    uint8_t *cie = next;
    PUT(uint32_t, 0, 0);
    PUT(uint8_t, 1, 'z', 'R', 'S', 0, 1, 1, number(target->pc_column), 1, DW_EH_PE_pcrel_sdata4);
    end_entry(cie);

    uint8_t *fde = next;
    PUT(uint32_t, 0);
    put_distance(next, cie);
    put_distance(__start_way_in, next);
    put_distance(__stop_way_in, __start_way_in);
    PUT(uint8_t, 0);
    put_rules(target);
    end_entry(fde);
    PUT(uint32_t, 0);

    uint8_t *header = next;
    PUT(uint8_t, 1, DW_EH_PE_pcrel_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel_sdata4);
    put_distance(cie, next);
    PUT(uint32_t, 1);
    put_distance(__start_way_in, header);
    put_distance(fde, header);
    modules_add_own(__start_way_in, __stop_way_in, header);
}

__attribute__((section("way_in"), noinline)) static _Unwind_Reason_Code
enter(_Unwind_Trace_Fn visit)
{
    entered = false;
    /* With no argument, since on ppc64 libgcc takes any other for glibc's own. */
    volatile _Unwind_Reason_Code reason = _Unwind_Backtrace(visit, NULL);
    return reason;
}

/* libgcc's context starts with the place of each register, which sp has only if a rule gave one. */
static bool has_rule_for(struct _Unwind_Context *context, int column)
{
    return !LIBGCC || ((void *const *)context)[column];
}

static bool read_register(void *context, unsigned index, uintptr_t *value)
{
    const struct mailbox_target *target = &MAILBOX->target;
    int column = (int)number(target->registers[index].dwarf), interrupted;
    if (index == MAILBOX_MARK)
        *value = (_Unwind_GetIPInfo(context, &interrupted), interrupted);
    else if (index == number(target->pc))
        *value = _Unwind_GetIP(context);
    else if (index == number(target->sp) && !has_rule_for(context, column))
        *value = _Unwind_GetCFA(context);
    else
        *value = _Unwind_GetGR(context, column);
    return true;
}

static _Unwind_Reason_Code report(struct _Unwind_Context *context, void *unused)
{
    int interrupted;
    uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
    (void)unused;
    /* The first is enter()'s. libgcc shows the end of the stack as one more, at address 0. */
    if (!entered || (!pc && !interrupted)) {
        entered = true;
        return _URC_NO_REASON;
    }
    return report_frame(read_register, context) ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

static _Unwind_Reason_Code check_way_in(struct _Unwind_Context *context, void *unused)
{
    int interrupted;
    uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
    (void)unused;
    MAILBOX->end = htole64(entered && interrupted && pc == (uintptr_t)__start_way_in);
    if (entered)
        return _URC_NORMAL_STOP;
    entered = true;
    return _URC_NO_REASON;
}

void library_start(void)
{
    const struct mailbox_target *target = &MAILBOX->target;
    snprintf(MAILBOX->text, sizeof(MAILBOX->text), "%s", LIBRARY_VERSION);
    MAILBOX->traits = htole64(SW_NEEDS_EH_FRAME_HDR);
    MAILBOX->marked_kind = htole64(SW_FRAME_INTERRUPTED);
    MAILBOX->registers_tables = htole64(LIBGCC);
    describe_way_in(target);
    memcpy(MAILBOX->context + number(target->registers[number(target->pc)].offset),
           &(const char *){__start_way_in}, sizeof(char *));
    enter(check_way_in);
    if (!MAILBOX->end)
        refuse("the library can't step over the frame that leads to a snapshot");
}

void library_meet_modules(void)
{
    for (size_t i = 0; LIBGCC && i < number(MAILBOX->module_count); i++)
        if (MAILBOX->modules[i].registered_tables)
            __register_frame((const void *)number(MAILBOX->modules[i].registered_tables));
}

/* Neither library tells code that has no CFI from the end of the stack. */
void library_walk(void)
{
    _Unwind_Reason_Code reason = enter(report);
    bool clean = reason == _URC_END_OF_STACK || reason == _URC_NORMAL_STOP;
    MAILBOX->end = htole64(clean ? END_OUTERMOST : END_ERROR);
}
