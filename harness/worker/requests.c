/* Sends a worker its work, and waits for it under a watchdog. */
#include "harness/worker/pool.h"

#include <poll.h>
#include <time.h>

#define WATCH_MILLISECONDS 20
/* A walk that sleeps uses no processor time, but neither does one on a busy machine. */
#define WALL_CLOCK_FACTOR 15

static bool send_files(struct worker_process *worker, const GPtrArray *files, uint32_t *numbers)
{
    for (unsigned i = 0; i < files->len; i++) {
        void *number;
        if (!g_hash_table_lookup_extended(worker->files, files->pdata[i], NULL, &number)) {
            g_autoptr(GBytes) content = file_encode(files->pdata[i]);
            struct request request = {REQUEST_FILE, .size = g_bytes_get_size(content)};
            if (!send_all(worker->socket, &request, sizeof(request)) ||
                !send_all(worker->socket, g_bytes_get_data(content, NULL), request.size))
                return false;
            number = GUINT_TO_POINTER(g_hash_table_size(worker->files));
            g_hash_table_insert(worker->files, elf_file_ref(files->pdata[i]), number);
            worker->bytes_sent += request.size;
        }
        numbers[i] = GPOINTER_TO_UINT(number);
    }
    return true;
}

bool worker_send_batch(struct worker_process *worker, struct request request,
                       const struct batch *batch, const GArray *chosen)
{
    int socket = worker->socket;
    g_autofree uint32_t *numbers = g_new(uint32_t, batch->files->len);
    request.files = batch->files->len;
    request.chosen = chosen ? chosen->len : 0;
    request.count = batch->count;
    request.size = g_bytes_get_size(batch->snapshots);
    return send_files(worker, batch->files, numbers) &&
           send_all(socket, &request, sizeof(request)) &&
           send_all(socket, numbers, request.files * sizeof(uint32_t)) &&
           send_all(socket, g_bytes_get_data(batch->snapshots, NULL), request.size) &&
           send_all(socket, chosen ? chosen->data : NULL, request.chosen * sizeof(uint32_t));
}

static double seconds_on(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

enum outcome worker_await(const struct worker_process *worker, double timeout)
{
    double processor_start = 0, wall_start = 0;
    uint64_t watched = UINT64_MAX;
    while (poll(&(struct pollfd){worker->socket, POLLIN, 0}, 1, WATCH_MILLISECONDS) <= 0) {
        clockid_t clock = CLOCK_MONOTONIC;
        clock_getcpuclockid(worker->process.id, &clock);
        double processor = seconds_on(clock), wall = seconds_on(CLOCK_MONOTONIC);
        if (worker->memory->progress != watched) {
            watched = worker->memory->progress;
            processor_start = processor;
            wall_start = wall;
        } else if (processor - processor_start > timeout ||
                   wall - wall_start > WALL_CLOCK_FACTOR * MAX(timeout, 1)) {
            return OUTCOME_STUCK;
        }
    }
    uint8_t answer;
    if (!receive_all(worker->socket, &answer, 1))
        return OUTCOME_DIED;
    if (answer == REPLY_FAILED)
        return worker->column->in_process ? OUTCOME_FAILED : OUTCOME_DIED;
    return answer == REPLY_FULL ? OUTCOME_FULL : OUTCOME_DONE;
}

char *worker_text(const struct worker_process *worker)
{
    g_autofree char *raw =
        g_strndup((const char *)worker->memory->text, sizeof(worker->memory->text));
    return g_utf8_make_valid(raw, -1);
}
