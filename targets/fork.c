/*
 * @purpose fork returns twice. The parent is followed, and the child's instructions aren't its own.
 * @tags process libc
 */
#include "case.h"

#include <sys/wait.h>
#include <unistd.h>

static DISTINCT _Noreturn void child(void)
{
    _exit(7);
}

static DISTINCT int parent(pid_t process)
{
    int status = 0;
    if (waitpid(process, &status, 0) != process || !WIFEXITED(status))
        return -1;
    return WEXITSTATUS(status);
}

int main(void)
{
    pid_t process = fork();
    if (process == 0)
        child();
    return process < 0 || parent(process) != 7;
}
