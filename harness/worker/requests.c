/* Sends a worker its work, and waits for it under a watchdog. */
#include "harness/worker/pool.h"

#include "harness/support/cleanup.h"

#include <poll.h>

#define WATCH_MILLISECONDS 20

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

enum outcome worker_await(const struct worker_process *worker, double timeout)
{
    struct watchdog watchdog = {0};
    while (poll(&(struct pollfd){worker->socket, POLLIN, 0}, 1, WATCH_MILLISECONDS) <= 0)
        if (was_interrupted() ||
            watchdog_expired(&watchdog, &worker->process, worker->memory->progress, timeout))
            return OUTCOME_STUCK;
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
