#include "harness/support/guest_ending.h"

#include "harness/support/terminal.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

/* A TAIL is limited in size. Each outcome has its own allowance, so that none hides another. */
#define MAX_EXECS_OF_ONE_OUTCOME 32

static const char *const end_names[] = {"unknown", "exit", "signal", "limit", "exec", NULL};
static const char *const outcome_names[] = {"followed", "child", "host", "unfollowed", NULL};

static const struct field exec_fields[] = {
    {"path", TEXT_AT(struct guest_exec, path)},
    {"outcome", ENUM_AT(struct guest_exec, outcome, outcome_names)},
    {0},
};

const struct field guest_ending_fields[] = {
    {"ended", ENUM_AT(struct guest_ending, end, end_names)},
    {"status", COUNT_AT(struct guest_ending, status), ONLY_IF(struct guest_ending, exited)},
    {"signal", TEXT_AT(struct guest_ending, signal)},
    {"limit", COUNT_AT(struct guest_ending, limit), UNLESS_ZERO},
    {"end_missing", FLAG_AT(struct guest_ending, end_missing), UNLESS_ZERO},
    {"unfollowed_threads", COUNT_AT(struct guest_ending, unfollowed_threads), UNLESS_ZERO},
    {"execs", LIST_AT(struct guest_ending, execs, struct guest_exec, exec_fields), UNLESS_ZERO},
    {0},
};

void guest_ending_set_status(struct guest_ending *ending, int status)
{
    ending->exited = WIFEXITED(status);
    ending->end = ending->exited ? END_EXIT : END_SIGNAL;
    if (ending->exited)
        ending->status = WEXITSTATUS(status);
    else if (sigabbrev_np(WTERMSIG(status)))
        ending->signal = intern_printf("SIG%s", sigabbrev_np(WTERMSIG(status)));
    else
        ending->signal = intern_printf("signal %d", WTERMSIG(status));
}

void guest_ending_set_limit(struct guest_ending *ending, uint64_t limit)
{
    *ending = (struct guest_ending){END_LIMIT, .limit = limit,
                                    .unfollowed_threads = ending->unfollowed_threads,
                                    .execs = ending->execs};
}

void guest_ending_add_exec(struct guest_ending *ending, const char *path, enum exec_outcome outcome)
{
    unsigned alike = 0;
    path = intern_text(path);
    FOR_EACH (const struct guest_exec, exec, ending->execs)
        if (exec->outcome == outcome && (exec->path == path || ++alike == MAX_EXECS_OF_ONE_OUTCOME))
            return;
    LIST_ADD(&ending->execs, struct guest_exec, path, outcome);
}

struct guest_ending *guest_ending_copy(const struct guest_ending *ending)
{
    if (!ending)
        return NULL;
    struct guest_ending *copy = g_memdup2(ending, sizeof(*ending));
    copy->execs = NULL;
    FOR_EACH (const struct guest_exec, exec, ending->execs)
        LIST_ADD(&copy->execs, struct guest_exec, exec->path, exec->outcome);
    return copy;
}

void guest_ending_free(struct guest_ending *ending)
{
    if (ending)
        guest_ending_clear(ending);
    g_free(ending);
}

void guest_ending_clear(struct guest_ending *ending)
{
    fields_clear(ending, guest_ending_fields);
}

static char *exec_line(const struct guest_exec *exec)
{
    g_autofree char *path = printable(exec->path ? exec->path : "");
    if (!exec->path)
        return g_strdup("left the gdb stub, by an exec or by closing its descriptor. What ran next "
                        "is not judged, and under qemu-user it may be a program of the host");
    switch (exec->outcome) {
    case EXEC_FOLLOWED:
        return g_strdup_printf("replaced itself with %s, which was followed", path);
    case EXEC_IN_CHILD:
        return g_strdup_printf("ran %s in a process that is not judged; --follow-child takes the "
                               "child's side of a fork",
                               path);
    case EXEC_HOST:
        return g_strdup_printf("ran the host's %s, which is not judged", path);
    default:
        return g_strdup_printf("asked for %s, which is not judged: the emulator could not be "
                               "started for it. That needs the program's loader, a free "
                               "descriptor, and the user and root that the guest started with",
                               path);
    }
}

static char *last_line(const struct guest_ending *ending)
{
    g_autofree char *signal = ending->signal ? printable(ending->signal) : NULL;
    if (ending->end == END_LIMIT)
        return g_strdup_printf("was stopped at the limit of %" PRIu64 " instructions",
                               ending->limit);
    if (ending->end_missing)
        return g_strdup("was killed with no notice, so the last snapshots of each thread are lost, "
                        "and are not judged");
    if (signal && (ending->end == END_EXEC || ending->limit))
        return g_strdup_printf("was then killed by %s", signal);
    if (signal)
        return g_strdup_printf("crashed: it was killed by %s, and is judged up to there", signal);
    return ending->status ? g_strdup_printf("exited with status %" PRIu64, ending->status) : NULL;
}

GStrv guest_ending_lines(const struct guest_ending *ending)
{
    GPtrArray *lines = g_ptr_array_new_null_terminated(1, NULL, true);
    FOR_EACH (const struct guest_exec, exec, ending->execs)
        g_ptr_array_add(lines, exec_line(exec));
    if (ending->unfollowed_threads)
        g_ptr_array_add(lines, g_strdup_printf("had threads that were not judged (%" PRIu64
                                               "), since the gdb stub didn't follow them from "
                                               "their start. --from can open the window earlier",
                                               ending->unfollowed_threads));
    if (ending->limit && ending->end != END_LIMIT)
        g_ptr_array_add(lines, g_strdup_printf("ran on unjudged after the limit of %" PRIu64
                                               " instructions",
                                               ending->limit));
    char *last = last_line(ending);
    if (last)
        g_ptr_array_add(lines, last);
    return (GStrv)g_ptr_array_free(lines, false);
}
