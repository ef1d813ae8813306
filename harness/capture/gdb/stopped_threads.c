#include "harness/capture/gdb/stopped_threads.h"

void stopped_threads_init(struct stopped_threads *threads, struct remote *remote)
{
    struct thread_id own = remote->stop.thread;
    GHashTableIter each;
    void *id;
    *threads = (struct stopped_threads){remote, g_hash_table_new(NULL, NULL)};
    if (remote->is_qemu || g_hash_table_size(remote->threads) < 2)
        return;
    for (g_hash_table_iter_init(&each, remote->threads); g_hash_table_iter_next(&each, &id, NULL);)
        if (GPOINTER_TO_UINT(id) != own.thread &&
            remote_try_thread(remote, (struct thread_id){own.process, GPOINTER_TO_UINT(id)}))
            g_hash_table_insert(threads->next_pcs, id, GSIZE_TO_POINTER(remote_pc(remote)));
    if (!remote_try_thread(remote, own))
        connection_fail(&remote->connection, STATUS_BROKEN_TOOLS,
                        "the gdb stub has lost the thread that stopped");
}

void stopped_threads_clear(struct stopped_threads *threads)
{
    g_hash_table_unref(threads->next_pcs);
}

bool stopped_threads_switch(struct stopped_threads *threads, uint64_t next_pc)
{
    struct remote *remote = threads->remote;
    g_autoptr(GArray) stops = g_array_new(false, false, sizeof(uint64_t));
    GHashTableIter each;
    void *id, *pc;
    g_array_append_val(stops, next_pc);
    for (g_hash_table_iter_init(&each, threads->next_pcs); g_hash_table_iter_next(&each, &id, &pc);)
        if (g_hash_table_contains(remote->threads, id))
            g_array_append_vals(stops, &(uint64_t){GPOINTER_TO_SIZE(pc)}, 1);
        else
            g_hash_table_iter_remove(&each);
    g_hash_table_insert(threads->next_pcs, GUINT_TO_POINTER(remote->stop.thread.thread),
                        GSIZE_TO_POINTER(next_pc));
    run_guest(remote, (struct run){(uint64_t *)stops->data, stops->len, .all_threads = true,
                                   .syscalls = true});
    g_hash_table_remove(threads->next_pcs, GUINT_TO_POINTER(remote->stop.thread.thread));
    return remote_alive(remote);
}
