#include "harness/results/causes.h"

#include "harness/support/files.h"

#define NAME(id, name, blame, signals) name,
#define BLAME(id, name, blame, signals) BLAME_##blame,
#define SIGNALS(id, name, blame, signals) signals,

const char *const blame_names[] = {"unwinder", "tables", "no-tables", "emulator", "method",
                                   "program",  "perf",   "unknown",   NULL};
const char *const cause_names[] = {CAUSES(NAME) NULL};

static GKeyFile *catalogue;

enum blame cause_blame(enum cause cause)
{
    static const enum blame blames[] = {CAUSES(BLAME)};
    return blames[cause];
}

bool cause_is_vague(enum cause cause)
{
    return cause == CAUSE_WRONG_STEP || cause == CAUSE_WRONG_RESTORE || cause == CAUSE_CRASH ||
           cause == CAUSE_HANG || cause == CAUSE_PERF_WRONG_PC || cause == CAUSE_PERF_WRONG_INPUT ||
           cause == CAUSE_PERF_CRASH || cause == CAUSE_PERF_HANG;
}

bool cause_concerns_signals(enum cause cause)
{
    static const bool signals[] = {CAUSES(SIGNALS)};
    return signals[cause];
}

enum cause cause_by_name(const char *name)
{
    enum cause cause = 0;
    while (cause < CAUSE_COUNT && !g_str_equal(cause_names[cause], name))
        cause++;
    return cause;
}

bool causes_load(GError **error)
{
    g_autofree char *path = data_path("results/causes.ini");
    if (!catalogue)
        catalogue = read_key_file(path, error);
    return catalogue;
}

char *cause_text(enum cause cause, const char *key)
{
    return causes_load(NULL) ? g_key_file_get_string(catalogue, cause_names[cause], key, NULL)
                             : NULL;
}
