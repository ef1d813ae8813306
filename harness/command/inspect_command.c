#include "harness/command/inspect_command.h"

#include "harness/command/judging.h"
#include "harness/results/baseline.h"
#include "harness/support/files.h"

struct mismatch *example_of(const struct cell *cell)
{
    g_autoptr(GPtrArray) faults = cell->losses ? NULL : cell_faults(cell);
    FOR_EACH (const struct change, change, cell->changes) {
        FOR_EACH (struct mismatch, fault, faults) {
            g_autofree char *entry = baseline_entry_key(fault);
            if (g_str_equal(entry, change->entry))
                return fault;
        }
    }
    FOR_EACH (struct mismatch, fault, cell->changes ? NULL : faults)
        if (fails_alone(&fault->key))
            return fault;
    return NULL;
}

const char *explain_arguments(const struct cell *cell, const char *words, const char *guest_words)
{
    g_autoptr(GString) arguments = g_string_new(words);
    append_judging_flags(arguments, cell->unwinder);
    return intern_text(g_string_append(arguments, guest_words)->str + 1);
}

const char *inspect_command(const struct cell *cell, const char *words, const char *guest_words,
                            bool repeatable)
{
    const struct loss *loss = cell->losses ? cell->losses->pdata[0] : NULL;
    const struct mismatch *example = example_of(cell);
    if (!loss && !example)
        return NULL;
    g_autoptr(GString) command = g_string_new(own_command());
    g_string_append_printf(command, " explain%s", words);
    /* One snapshot may have several flaws. */
    if (example && (!repeatable || is_flaw(example->key.kind))) {
        append_flag(command, "--at", example->key.name);
        append_flag(command, "--kind", kind_names[example->key.kind]);
        append_flag(command, "--cause", cause_names[example->key.cause]);
    } else if (repeatable) {
        g_string_append_printf(command, " --snapshot %" PRIu64,
                               example ? example->first : loss->first);
    } else {
        append_flag(command, "--at", loss->name);
        append_flag(command, "--cause", loss->reason);
    }
    append_judging_flags(command, cell->unwinder);
    g_string_append(command, guest_words);
    return intern_text(command->str);
}
