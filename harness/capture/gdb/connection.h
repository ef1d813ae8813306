/* Requests to a gdb stub, and its replies. After the first failure, every reply is empty. */
#pragma once

#include "harness/capture/gdb/packet.h"
#include "unwind/error.h"

#include <sys/types.h>

struct connection {
    int fd;
    gint64 deadline;   /* for the guest, on the monotonic clock; 0 for none */
    bool acknowledged; /* until the stub agrees to do without */
    GString *reply;
    GError *error;
    bool closed, timed_out; /* what kind of error it is */

    GString *input, *output, *last_request;
};

/* Opens a unix socket's path, or HOST:PORT. Returns -1 on failure. */
int connect_to_address(const char *address, GError **error);

/* Takes over the descriptor. */
void connection_init(struct connection *connection, int fd);
void connection_clear(struct connection *connection);

/* Keeps the first error, and returns false. */
bool connection_fail(struct connection *connection, enum status status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The reply lasts until the next one. */
const char *connection_ask(struct connection *connection, const char *format, ...)
    G_GNUC_PRINTF(2, 3);
/* For a request that resumes the guest, whose reply may take until the deadline. */
void connection_send(struct connection *connection, const char *request);
const char *connection_await(struct connection *connection);
/* Asks the stub to stop a guest that is running. */
void connection_interrupt(struct connection *connection);
/* Waits this long at most, and says whether connection_await() has something to return. */
bool connection_poll(struct connection *connection, gint64 microseconds);

/* The process at the other end of a unix socket, or 0. */
pid_t connection_peer(const struct connection *connection);
