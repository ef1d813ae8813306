#include "harness/worker/pool.h"

#include "harness/support/files.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_IDLE_PER_CORE 14
#define MAX_BYTES_HELD ((size_t)256 << 20)
#define START_MILLISECONDS 60000

static GMutex lock;
static GQueue idle = G_QUEUE_INIT;
static struct versions loaded; /* by version_key() */

static const char *version_key(const struct column *column, const struct arch *arch)
{
    return intern_printf("%s %s", arch->name, column->name);
}

void workers_add_versions(struct versions *versions, const GPtrArray *columns,
                          const struct arch *arch, const struct walk_options *options)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    FOR_EACH (const struct column, asked, columns) {
        const struct column *column = column_library(asked);
        if (column != asked)
            versions_set(versions, asked->library,
                         tools_fact(options->tools, "perf", arch, "version"));
        if (column->library)
            versions_set(versions, column->library,
                         versions_get(&loaded, version_key(column, arch)));
        if (column->origin == ORIGIN_SET_UP &&
            tools_fact(options->tools, column->back_end, arch, "port"))
            versions_mark_port(versions, column->library);
    }
}

void worker_destroy(struct worker_process *worker)
{
    process_kill(&worker->process);
    close(worker->socket);
    munmap((void *)worker->memory, WORKER_MEMORY_SIZE);
    g_hash_table_unref(worker->files);
    g_free(worker);
}

static bool spawn(struct worker_process *worker, const struct walk_options *walk, GError **error)
{
    g_autofree char *program = library_path("stepwind-worker");
    g_autofree char *back_end = column_back_end(walk->tools, worker->column, worker->arch);
    int sockets[2] = {-1, -1}, memory = memfd_create("walks", MFD_CLOEXEC);
    if (ftruncate(memory, WORKER_MEMORY_SIZE) == 0 &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0)
        worker->memory =
            mmap(NULL, WORKER_MEMORY_SIZE, PROT_READ, MAP_SHARED | MAP_NORESERVE, memory, 0);
    worker->socket = sockets[0];
    const char *arguments[] = {program,  worker->arch->name,
                               back_end, worker->column->assisted ? "assisted" : NULL,
                               NULL,     NULL};
    if (worker->column->in_process) {
        arguments[3] = "under";
        arguments[4] = tools_fact(walk->tools, worker->column->back_end, worker->arch, "emulator");
    }
    g_auto(GStrv) environment =
        walk->library_path && worker->column->description.traits & SW_USES_LIBDW
            ? g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", walk->library_path, true)
            : NULL;
    struct process_options options = {.environment = environment, .passed = {sockets[1], memory}};
    bool started = worker->memory == MAP_FAILED
                       ? fail(error, STATUS_BROKEN_TOOLS, "no shared memory: %s", g_strerror(errno))
                       : process_start(&worker->process, arguments, &options, error);
    close(sockets[1]);
    close(memory);
    return started;
}

static bool greet(struct worker_process *worker, GError **error)
{
    const struct column *column = worker->column;
    enum status status = column->origin == ORIGIN_USER ? STATUS_BAD_INPUT : STATUS_BROKEN_TOOLS;
    uint8_t answer;
    if (poll(&(struct pollfd){worker->socket, POLLIN, 0}, 1, START_MILLISECONDS) != 1 ||
        !receive_all(worker->socket, &answer, 1))
        return fail(error, status, "the worker for %s did not start", column->name);
    g_autofree char *text = worker_text(worker);
    if (answer != REPLY_READY)
        return fail(error, status, "can't load %s: %s", column->name, text);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    versions_set(&loaded, version_key(column, worker->arch), text);
    return true;
}

static struct worker_process *take_idle(const struct column *column, const struct arch *arch)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    for (GList *link = idle.head; link; link = link->next) {
        struct worker_process *worker = link->data;
        if (worker->column == column && worker->arch == arch) {
            g_queue_delete_link(&idle, link);
            return worker;
        }
    }
    return NULL;
}

struct worker_process *worker_acquire(const struct column *column, const struct arch *arch,
                                      const struct walk_options *options, GError **error)
{
    struct worker_process *worker = take_idle(column, arch);
    if (worker)
        return worker;
    worker = NEW(struct worker_process, column, arch, .memory = MAP_FAILED,
                 .files = g_hash_table_new_full(NULL, NULL, elf_file_unref, 0));
    if (spawn(worker, options, error) && greet(worker, error))
        return worker;
    worker_destroy(worker);
    return NULL;
}

bool worker_try(const struct column *column, const struct walk_options *options, GError **error)
{
    struct worker_process *worker = worker_acquire(column, architectures[0], options, error);
    if (!worker)
        return false;
    if (column->origin == ORIGIN_USER && worker->memory->described)
        ((struct column *)column)->description = worker->memory->description;
    worker_destroy(worker);
    return true;
}

void worker_release(struct worker_process *worker)
{
    if (!worker->memory->leaking && worker->bytes_sent < MAX_BYTES_HELD) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
        g_queue_push_head(&idle, worker);
        if (idle.length <= MAX_IDLE_PER_CORE * g_get_num_processors())
            return;
        worker = g_queue_pop_tail(&idle);
    }
    worker_destroy(worker);
}
