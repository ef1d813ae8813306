/* Ends, or leaves its process, in the way that its argument names. */
#include "case.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int trapped;

static DISTINCT void on_trap(int number)
{
    trapped = number;
}

static DISTINCT int in_child(void)
{
    return OPAQUE(0);
}

int main(int count, char **words)
{
    switch (words[count - 1][0]) {
    case 'c': /* crash */
        return *OPAQUE((volatile int *)8);
    case 'e': /* exec */
        return execl("/bin/sh", "sh", "-c", "exit 5", NULL);
    case 'f': /* fork */
        return fork() ? wait(NULL) < 0 : OPAQUE(in_child());
    case 'h': /* hang */
        return pause();
    case 'q': /* quit */
        _exit(4);
    case 't': /* trap */
        return signal(SIGTRAP, on_trap) == SIG_ERR || raise(SIGTRAP) || trapped != SIGTRAP;
    }
    for (;;)
        trapped++;
}
