/*
 * The program forks, and the parent then replaces itself, after one attempt that fails.
 *
 * > main
 * > main;forks
 * > main;forks;in_parent
 * > main;replaces
 * > main;replaces;after_failure
 */
#include "case.h"

#include <sys/wait.h>
#include <unistd.h>

static DISTINCT int in_parent(pid_t child)
{
    int status;
    return waitpid(child, &status, 0) != child || status != 0;
}

static DISTINCT int in_child(void)
{
    return 0;
}

static DISTINCT int after_failure(void)
{
    return 0;
}

static DISTINCT int forks(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(in_child());
    return OPAQUE(in_parent(child));
}

/* The new program is the host's, and QEMU leaves it to run by itself. */
static DISTINCT int replaces(void)
{
    char *arguments[] = {"true", NULL};
    execv("/", arguments);
    if (after_failure() == 0)
        execv("/bin/true", arguments);
    return 1;
}

int main(void)
{
    return forks() || replaces();
}
