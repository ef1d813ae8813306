/* Uses the dynamic loader, the vDSO, and system calls whose arguments differ between ABIs. Its
   argument is a file to create. A failed check aborts. */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void use_large_file(const char *path)
{
    const off_t far = 0x100000003;
    int file = open(path, O_RDWR | O_CREAT, 0600);
    char byte;

    assert(pwrite(file, "x", 1, far) == 1 && lseek(file, 0, SEEK_END) == far + 1);
    assert(pread(file, &byte, 1, far) == 1 && byte == 'x');
    assert(posix_fadvise(file, 100, 100, POSIX_FADV_NORMAL) == 0);
    assert(posix_fadvise(file, 0, 0, 100) == EINVAL);
    assert(ftruncate(file, 0) == 0);
}

/* The 64-bit member follows a 32-bit one with no padding. */
static void use_epoll(void)
{
    struct epoll_event event = {.events = EPOLLOUT, .data.u64 = 0x1122334455667788}, ready;
    int ends[2], poller = epoll_create1(0);

    assert(pipe(ends) == 0 && epoll_ctl(poller, EPOLL_CTL_ADD, ends[1], &event) == 0);
    assert(epoll_wait(poller, &ready, 1, 0) == 1 && ready.data.u64 == event.data.u64);
}

static void use_vdso(void)
{
    void *vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
    int (*get_time)(int, int64_t *) = dlvsym(vdso, "__vdso_clock_gettime64", "LINUX_5.10");
    int64_t now[2];
    time_t before = time(NULL);

    assert(vdso && get_time && get_time(CLOCK_REALTIME, now) == 0 && now[0] >= before);
}

static void use_fork(void)
{
    int status;

    if (fork() == 0)
        _exit(5);
    assert(wait(&status) > 0 && WEXITSTATUS(status) == 5);
}

int main(int argc, char **argv)
{
    double (*cube_root)(double) = dlsym(dlopen("libm.so.6", RTLD_LAZY), "cbrt");
    struct utsname system;

    assert(argc == 2 && uname(&system) == 0);
    use_large_file(argv[1]);
    use_epoll();
    use_vdso();
    use_fork();
    printf("%s %.6f\n", system.machine, cube_root(2));
    return 0;
}
