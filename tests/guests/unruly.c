/*
 * Does to its process whatever its arguments name, in order. It then calls its library, if it has
 * loaded one, so that the recorder first meets that code afterwards.
 */
#define _GNU_SOURCE
#include "case.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#define DESCRIPTORS 64
#define NOBODY 65534

static volatile int total;
static int (*in_library)(int);

static void need(int condition)
{
    if (!condition)
        _exit(99);
}

DISTINCT void busy(void)
{
    for (int i = 0; i < 6000; i++)
        total++;
}

DISTINCT void last(void)
{
    total++;
}

DISTINCT void use_library(void)
{
    total += in_library ? in_library(1) : 0;
}

static void *spin(void *unused)
{
    for (;;)
        busy();
    return unused;
}

static void lower_limits(void)
{
    static const int limits[] = {RLIMIT_NOFILE, RLIMIT_FSIZE,   RLIMIT_AS,      RLIMIT_DATA,
                                 RLIMIT_NPROC,  RLIMIT_MEMLOCK, RLIMIT_MSGQUEUE};
    for (size_t i = 0; i < sizeof(limits) / sizeof(limits[0]); i++) {
        rlim_t value = limits[i] == RLIMIT_AS || limits[i] == RLIMIT_DATA ? 1 << 24 : 0;
        need(setrlimit(limits[i], &(struct rlimit){value, value}) == 0);
    }
}

/* While another thread fills batches, the lowest free number must be this thread's every time. */
static void reopen(void)
{
    pthread_t thread;
    need(pthread_create(&thread, NULL, spin, NULL) == 0);
    for (int i = 0; i < 1000; i++) {
        for (int fd = 3; fd < 6; fd++)
            close(fd);
        need(open("own", O_WRONLY | O_CREAT | O_APPEND, 0600) == 3);
    }
}

static void load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    need(library && (in_library = (int (*)(int))dlsym(library, "in_library")));
}

/* Returns the path that leads to the copy. */
static char *copy_to_memfd(const char *path, int *fd)
{
    static char name[32];
    int file = open(path, O_RDONLY);
    *fd = memfd_create("packed", MFD_CLOEXEC);
    need(sendfile(*fd, file, NULL, 1 << 24) > 0 && close(file) == 0);
    sprintf(name, "/proc/self/fd/%d", *fd);
    return name;
}

/* The parent ends as the child did, or kills it if it stops. */
static void go_on_in_child(void)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        return;
    need(waitpid(child, &status, WUNTRACED) == child);
    _exit(WIFSTOPPED(status) ? kill(child, SIGKILL) : WEXITSTATUS(status));
}

static void be_killed(void)
{
    pid_t victim = getpid();
    if (fork() == 0)
        _exit(kill(victim, SIGKILL));
    pause();
}

static void print_descriptors(void)
{
    for (int fd = 0; fd < DESCRIPTORS; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            printf("descriptor %d\n", fd);
}

/* Unlike strcmp(), it runs the same instructions wherever an emulator has put the arguments. */
static DISTINCT int same(const char *one, const char *other)
{
    while (*one && *one == *other)
        one++, other++;
    return *one == *other;
}

#define IS(word) same(*argv, word)

/* Each of these takes the rest of the arguments. */
static void replace(char **argv)
{
    int fd;
    if (IS("exec"))
        execv(argv[1], argv + 1);
    else if (IS("exec-memfd") && copy_to_memfd(argv[1], &fd))
        fexecve(fd, argv + 1, environ);
}

int main(int argc, char **argv)
{
    int fd;
    while (argc && *++argv) {
        replace(argv);
        if (IS("close"))
            closefrom(0);
        else if (IS("reopen"))
            reopen();
        else if (IS("limits"))
            lower_limits();
        else if (IS("user"))
            need(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
        else if (IS("root"))
            need(chroot("empty") == 0);
        else if (IS("directory"))
            need(chdir("/") == 0);
        else if (IS("load"))
            load("./library.so");
        else if (IS("load-memfd"))
            load(copy_to_memfd("library.so", &fd)), close(fd);
        else if (IS("remove"))
            need(unlink("library.so") == 0);
        else if (IS("fork"))
            go_on_in_child();
        else if (IS("busy"))
            busy();
        else if (IS("crash"))
            last(), raise(SIGSEGV);
        else if (IS("kill"))
            last(), raise(SIGKILL);
        else if (IS("stop"))
            raise(SIGSTOP);
        else if (IS("killed"))
            be_killed();
        else if (IS("fail"))
            return 7;
        else if (IS("descriptors"))
            print_descriptors();
    }
    use_library();
    last();
    return 0;
}
