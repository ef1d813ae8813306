/* Makes system calls whose arguments and results are known. With an argument, it ends by one. */
#include "case.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNASSIGNED 999

static char changed[] = "as in the file";
static volatile int calls;

static DISTINCT void use_files(void)
{
    char path[] = "no such \"file\"", byte;
    calls += openat(AT_FDCWD, path, O_RDONLY);
    int zero = openat(AT_FDCWD, "/dev/zero", O_RDWR | O_CREAT, 0640);
    calls += (int)pread64(zero, &byte, 1, (1LL << 32) + 5);
    calls += (int)write(zero, "two\nlines\0\377", 11);
    calls += (int)write(zero, "more than the thirty-two bytes that are shown", 45);
    strcpy(changed, "changed");
    calls += openat(AT_FDCWD, changed, O_RDONLY);
    calls += close(-1);
}

static DISTINCT void use_memory(void)
{
    calls += munmap(mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 8192);
}

static DISTINCT void handle(int number)
{
    calls += number + getppid();
}

static DISTINCT void use_processes(void)
{
    calls += signal(SIGUSR1, handle) == SIG_ERR;
    calls += raise(SIGUSR1);
    if (fork() == 0)
        _exit(0);
    calls += wait(NULL);
}

int main(int count, char **words)
{
    (void)words;
    use_files();
    use_memory();
    use_processes();
    calls += (int)syscall(UNASSIGNED, 1, 2, 3, 4, 5, 6);
    if (count > 1)
        _exit(0);
    return 0;
}
