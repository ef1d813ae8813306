#include "harness/capture/qemu/guest_process.h"

#include "arch/syscalls.h"
#include "harness/capture/limits.h"
#include "harness/capture/qemu/guest_memory.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct guest *guest;
static struct client *client;
static struct tracer **tracer;
static unsigned program;
static uid_t first_user;
static struct stat first_root;

static __thread bool handing_over; /* the recording, to a forked child */
static __thread bool suspended;    /* the tracer, for a call that may end the process */
static __thread bool in_exec;

static void suspend(const char *ending)
{
    struct tracer *own = *tracer;
    suspended = own && tracer_suspend(own, ending);
}

static void become_recorded(void)
{
    client_tell(client, ASK_RECORD, g_variant_new("(iu)", getpid(), program));
}

static void before_fork(void)
{
    const struct tracer *own = *tracer;
    if (own && client->channel->settings.follow_child && !tracer_is_closed(own))
        suspend(ENDING_EXIT);
    handing_over = suspended;
    if (handing_over)
        client->channel->recorded = -getpid();
}

static void in_child(void)
{
    if (handing_over)
        become_recorded();
    else
        *tracer = NULL;
    handing_over = false;
}

/* The command must know whom to wait for, even if the parent ends before the child has run. */
static void in_parent(int64_t child)
{
    pid_t forking = -getpid();
    atomic_compare_exchange_strong(&client->channel->recorded, &forking,
                                   child > 0 ? (pid_t)child : getpid());
    if (child > 0) {
        tracer_retire(*tracer);
        *tracer = NULL;
        suspended = false;
    }
}

/* A guest must not outlive a command that is killed. A change of user clears the setting. */
static void end_with_command(void)
{
    if (client->channel->first == getpid())
        prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void guest_process_init(const struct guest *own_guest, struct client *own_client,
                        unsigned own_program, struct tracer **own_tracer)
{
    struct channel *channel = own_client->channel;
    guest = own_guest;
    client = own_client;
    program = own_program;
    tracer = own_tracer;
    if (program == 0) {
        channel->recorded = channel->first = getpid();
        pin_guest_limits(0);
    }
    if (channel->recorded == getpid()) {
        become_recorded();
        channel->outcome.finished = channel->outcome.replaced = false;
        *tracer = tracer_new(guest, &channel->settings, &client->store, &channel->outcome);
    }
    first_user = geteuid();
    stat("/", &first_root);
    end_with_command();
    pthread_atfork(before_fork, NULL, in_child);
}

static char *read_string(uint64_t address)
{
    GString *text = g_string_new(NULL);
    for (char next; guest->read_memory(guest->source, address + text->len, &next, 1);) {
        if (!next)
            return g_string_free(text, false);
        g_string_append_c(text, next);
    }
    return g_string_free(text, true);
}

static GStrv read_strings(uint64_t list)
{
    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
    for (uint64_t address; list; list += guest->arch->word_size) {
        if (!guest_word(guest, list, &address))
            return NULL;
        if (!address)
            break;
        g_autofree char *string = read_string(address);
        if (!string)
            return NULL;
        g_strv_builder_add(strings, string);
    }
    return g_strv_builder_end(strings);
}

/* Another user can't attach the channel, and another root lacks the emulator. */
static bool can_start_emulator(void)
{
    struct stat root;
    return geteuid() == first_user && stat("/", &root) == 0 && root.st_dev == first_root.st_dev &&
           root.st_ino == first_root.st_ino;
}

/*
 * QEMU would hand the path to the host's kernel. If it names a program of the target, this replaces
 * the process with a new emulator first, which keeps its id, descriptors, limits and signal mask.
 */
static void begin_exec(int directory_fd, const uint64_t *arguments)
{
    const struct arch *arch = guest->arch;
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    g_autofree char *path = read_string(arch_wrap(arch, arguments[0]));
    g_auto(GStrv) words = read_strings(arch_wrap(arch, arguments[1]));
    g_auto(GStrv) environment = read_strings(arch_wrap(arch, arguments[2]));
    if (!path || !words || !environment)
        return;
    g_autofree char *directory = directory_fd == AT_FDCWD
                                     ? g_get_current_dir()
                                     : g_strdup_printf("/dev/fd/%d", directory_fd);
    suspend(ENDING_EXEC);
    in_exec = true;
    for (bool able = can_start_emulator();; able = false) {
        GVariant *question = g_variant_new(EXEC_QUESTION, getpid(), program, able, directory, path,
                                           words, environment);
        g_autoptr(GVariant) answer = client_ask(client, ASK_EXEC, question, NULL);
        g_auto(GStrv) command = NULL, settings = NULL;
        g_variant_get(answer, "(^aay^aay)", &command, &settings);
        if (!command[0])
            return;
        /* QEMU blocks every signal from the arrival of one until the guest has taken it. */
        sigset_t current;
        pthread_sigmask(SIG_SETMASK, &mask, &current);
        execve(command[0], command, settings);
        pthread_sigmask(SIG_SETMASK, &current, NULL);
        client_tell(client, ASK_EXEC_FAILED, g_variant_new_int32(getpid()));
    }
}

static const char *name_of(int64_t number)
{
    const struct syscall *call = syscall_by_number(guest->arch, number);
    return call ? call->name : "";
}

/* QEMU tells a plugin of every fatal signal but this one. */
static bool sends_sigkill(int64_t number, const uint64_t *arguments)
{
    if (arguments[1] != SIGKILL && arguments[2] != SIGKILL)
        return false;
    const char *name = name_of(number);
    if (g_str_equal(name, "tgkill") || g_str_equal(name, "rt_tgsigqueueinfo"))
        return arguments[2] == SIGKILL;
    return arguments[1] == SIGKILL &&
           g_strv_contains(
               (const char *[]){"kill", "tkill", "rt_sigqueueinfo", "pidfd_send_signal", NULL},
               name);
}

void guest_process_before_syscall(int64_t number, const uint64_t *arguments)
{
    const struct syscall_abi *abi = &guest->arch->syscall;
    if (number == abi->execve)
        begin_exec(AT_FDCWD, arguments);
    else if (number == abi->execveat)
        begin_exec((int)arguments[0], arguments + 1);
    else if (*tracer && number == abi->mmap && !(arguments[3] & MAP_ANONYMOUS))
        guest_memory_note_file((int)arguments[4], arguments[2] & PROT_EXEC);
    else if (sends_sigkill(number, arguments))
        suspend(ENDING_EXIT);
}

void guest_process_after_syscall(int64_t number, int64_t result)
{
    guest_memory_changed();
    if (in_exec)
        client_tell(client, ASK_EXEC_FAILED, g_variant_new_int32(getpid()));
    if (handing_over)
        in_parent(result);
    if (suspended)
        tracer_resume(*tracer);
    in_exec = handing_over = suspended = false;
    const char *name = result >= 0 ? name_of(number) : "";
    if (g_str_has_prefix(name, "set") && (strstr(name, "uid") || strstr(name, "gid")))
        end_with_command();
}
