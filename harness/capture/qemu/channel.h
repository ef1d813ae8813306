/*
 * Questions from the plugin to the command, through shared memory.
 *
 * The plugin lives in the guest's process. A descriptor of its own could be closed or replaced by
 * the guest, and would take a number that the guest expects to get. Opening or writing a file would
 * depend on the guest's limits, user and root directory. So the plugin does neither, and asks the
 * command. The memory is a System V segment, which is found by a number and not by a descriptor.
 *
 * All threads and forked children of the guest share one channel, and take turns. Any of them may
 * die during its turn, and so may the command: both sides hold robust mutexes, which show that.
 */
#pragma once

#include "harness/capture/settings.h"
#include "unwind/error.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/types.h>

#define PIECE_SIZE (1 << 20)

struct channel {
    char arch[32];
    struct capture_settings settings;
    struct capture_outcome outcome;
    _Atomic pid_t recorded; /* the process that is recorded; negated while it forks */
    pid_t first;            /* the one that the command started */

    pthread_mutex_t served; /* held by the command until it closes the channel */
    pthread_mutex_t turn;
    sem_t asked, answered; /* these only wake the other side */
    atomic_bool asking;    /* the piece is the command's to act on */
    struct {
        uint64_t offset, total; /* in the whole question or answer */
        bool of_answer;
        uint8_t bytes[PIECE_SIZE];
    } piece;
};

/* Returns the answer, which may be floating; or NULL, with an error or for an empty answer. */
typedef GVariant *channel_handler(void *context, GVariant *question, GError **error);

/* The command's end. A thread of its own calls the handler. */
struct channel_server {
    int id;
    struct channel *channel;
    channel_handler *handler;
    void *context;
    GThread *thread;
    atomic_bool closing;
};

bool channel_open(struct channel_server *server, channel_handler *handler, void *context,
                  GError **error);
/* Stops answering. The thread that opened it must call this. The memory stays until it's cleared.
 */
void channel_close(struct channel_server *server);
void channel_server_clear(struct channel_server *server);

/* The plugin's end. Returns NULL if there is no such channel. */
struct channel *channel_attach(int id);
/* Takes a floating question. It ends the process if the command has gone. */
GVariant *channel_ask(struct channel *channel, GVariant *question, GError **error);
