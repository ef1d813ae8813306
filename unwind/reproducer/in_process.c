/*
 * The adapter of a library that unwinds its own process. That process is ./replayer, a program for
 * the target, which runs under QEMU. mailbox.h says how the two talk. What each walk finds in the
 * mailbox, and the files that it maps, were saved when the test was written.
 */
#include "unwind/replayer/mailbox.h"
#include "unwind/reproducer/saved.h"
#include "unwind/reproducer/snapshot.h"

#include <endian.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The mailbox names the saved files by descriptors below this. */
#define OWN_DESCRIPTORS 900

static struct mailbox *mailbox;
static int channel;
static size_t walks;

static void require(bool condition, const char *what)
{
    if (!condition) {
        (void)fprintf(stderr, "can't %s\n", what);
        exit(125);
    }
}

static int out_of_the_way(int descriptor)
{
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, OWN_DESCRIPTORS);
    require(moved >= 0 && close(descriptor) == 0, "open a descriptor");
    return moved;
}

static void restore_walk(void)
{
    for (const struct saved_file *saved = saved_files; saved->path; saved++) {
        if (saved->walk != walks)
            continue;
        if (fcntl(saved->descriptor, F_GETFD) < 0)
            dup2(out_of_the_way(memfd_create(saved->path, 0)), saved->descriptor);
        int file = out_of_the_way(open(saved->path, O_RDONLY));
        lseek(saved->descriptor, 0, SEEK_SET);
        require(sendfile(saved->descriptor, file, NULL, saved->size) == (ssize_t)saved->size,
                "read files/");
        close(file);
    }
    for (const struct saved_part *part = saved_parts; part->path; part++) {
        FILE *file = part->walk == walks ? fopen(part->path, "re") : NULL;
        require(part->walk != walks ||
                    (file &&
                     fread((char *)mailbox + part->offset, 1, part->size, file) == part->size &&
                     fclose(file) == 0),
                "read files/");
    }
    mailbox->worker_id = htole64(getpid());
}

/* With GDB_SOCKET, QEMU waits there for gdb, and has no time limit. */
static void run_replayer(int socket, int memory)
{
    const char *words[32] = {getenv("QEMU")}, *gdb_socket = getenv("GDB_SOCKET");
    size_t count = 1;
    for (const char *const *option = qemu_options; *option; option++)
        words[count++] = *option;
    if (gdb_socket)
        words[count++] = "-g", words[count++] = gdb_socket;
    else
        setrlimit(RLIMIT_CPU, &(struct rlimit){timeout_seconds + 2, timeout_seconds + 3});
    words[count] = "./replayer";
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(socket, REPLAYER_SOCKET);
    dup2(memory, REPLAYER_MEMORY);
    if (words[0])
        execvp(words[0], (char **)words);
    require(false, "run $QEMU");
}

/* Returns -1 if the replayer has died. */
static int receive(void)
{
    uint8_t message;
    if (read(channel, &message, 1) != 1)
        return -1;
    require(message != MESSAGE_REFUSED, mailbox->text);
    return message;
}

static int exchange(uint8_t message)
{
    return send(channel, &message, 1, MSG_NOSIGNAL) == 1 ? receive() : -1;
}

/* The replayer ends once the socket is closed, and gdb then sees an ordinary exit. */
static void end_replayer(void)
{
    close(channel);
    wait(NULL);
}

static void *create(const struct sw_target *unused, const struct sw_module *list, size_t count)
{
    int sockets[2], memory = out_of_the_way(memfd_create("mailbox", 0));
    (void)unused, (void)list, (void)count;
    mailbox = mmap(NULL, sizeof(*mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    require(mailbox != MAP_FAILED && ftruncate(memory, sizeof(*mailbox)) == 0 &&
                socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0,
            "share memory");
    channel = out_of_the_way(sockets[0]);
    int other = out_of_the_way(sockets[1]);
    restore_walk();
    mailbox->module_count = 0;
    if (fork() == 0)
        run_replayer(other, memory);
    close(other);
    require(receive() == MESSAGE_DONE, "start the replayer");
    (void)atexit(end_replayer);
    return mailbox;
}

/* An address that QEMU can't give the replayer has been moved. This moves it back. */
static uint64_t recorded(uint64_t stored)
{
    uint64_t value = le64toh(stored);
    for (const struct saved_swap *swap = saved_swaps; swap->mask; swap++)
        if ((value & swap->mask) == swap->one || (value & swap->mask) == swap->other)
            return value ^ swap->one ^ swap->other;
    return value;
}

static bool pass_on_frames(const struct sw_walk *walk)
{
    uint64_t count = fast_path ? 0 : le64toh(mailbox->frame_count), registers[MAILBOX_REGISTERS];
    mailbox->frame_count = 0;
    for (const struct mailbox_frame *frame = mailbox->frames; count--; frame++) {
        for (int i = 0; i < MAILBOX_REGISTERS; i++)
            registers[i] = recorded(frame->registers[i]);
        if (!walk->report(walk, registers, le64toh(frame->valid)))
            return false;
        if (le64toh(frame->valid) >> MAILBOX_MARK & 1)
            walk->mark(walk, le64toh(mailbox->marked_kind), registers[MAILBOX_MARK]);
    }
    return true;
}

static void pass_on_trace(const struct sw_walk *walk)
{
    uint64_t registers[SW_MAX_REGISTERS];
    for (size_t i = 0; i < le64toh(mailbox->trace_count); i++) {
        registers[target.pc] = recorded(mailbox->trace[i]);
        if (!walk->report(walk, registers, UINT64_C(1) << target.pc))
            return;
    }
}

static enum sw_end walk_stack(void *state, const struct sw_walk *walk)
{
    (void)state;
    restore_walk();
    int message = exchange(MESSAGE_WALK), status = 0;
    bool wanted = pass_on_frames(walk);
    while (message == MESSAGE_FULL) {
        message = exchange(wanted ? MESSAGE_MORE : MESSAGE_STOP);
        wanted = wanted && pass_on_frames(walk);
    }
    if (fast_path)
        pass_on_trace(walk);
    uint64_t end = le64toh(fast_path ? mailbox->trace_end : mailbox->end);
    if (message < 0)
        wait(&status);
    /* main.c takes these for a hang and a crash. */
    if (++walks == snapshot_count && (end == END_LOOP || end == END_UNFINISHED))
        (void)raise(end == END_LOOP || WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGKILL
                        ? SIGVTALRM
                        : SIGSEGV);
    return end == END_OUTERMOST ? SW_END_OUTERMOST : SW_END_ERROR;
}

const struct sw_unwinder stepwind_unwinder = {SW_UNWINDER_ABI, .create = create,
                                              .walk = walk_stack};
