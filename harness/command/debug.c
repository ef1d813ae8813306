#include "harness/command/chosen_test.h"
#include "harness/command/guest_flags.h"
#include "harness/command/judging.h"
#include "harness/explain/debugger.h"
#include "harness/support/terminal.h"

static char *gdb_command;

static const GOptionEntry entries[] = {
    {"gdb", 0, 0, G_OPTION_ARG_FILENAME, &gdb_command, "This gdb, with any options", "COMMAND"},
    {0},
};

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {
        choice_entries,  entries, judging_entries, reuse_entries, guest_entries,
        program_entries, NULL};
    char **operands;
    if (!parse_options(invocation, tables, &operands, error) || !check_choice_flags(error))
        return STATUS_BAD_INPUT;
    build_for_debugging();
    g_autoptr(inspection) inspection = inspection_open(invocation, operands, error);
    struct choice choice;
    g_auto(chosen_test) chosen = {0};
    if (!inspection || !choose_for_test(inspection, &choice, error) ||
        !chosen_test_open(&chosen, inspection, &choice, error))
        return STATUS_BAD_INPUT;
    g_autofree char *summary = test_summary(&chosen.test);
    say("%s", summary);
    return debug_walk(&chosen.test, gdb_command, error) ? STATUS_EXPECTED : STATUS_BROKEN_TOOLS;
}

const struct command debug_command = {
    "debug",
    "FILE|CELL",
    "Run one walk under gdb, stopped in the library at the step that goes wrong.\n"
    "It takes whatever check takes, or a cell of the matrix as ARCH/CASE/PROFILE.",
    "  stepwind debug arm64/cfi-register/O2 --unwinder libunwind --libunwind ~/src/libunwind\n"
    "  stepwind debug bug.swr --unwinder libdw --libdw ~/src/elfutils --gdb 'gdb -tui'\n",
    run,
};
