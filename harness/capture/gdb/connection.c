#include "harness/capture/gdb/connection.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <gio/gunixsocketaddress.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

/* For a connection, and for any reply that doesn't wait on the guest. */
#define PATIENCE_SECONDS 30
/* A request is still answered this long after the deadline, so that the guest can be let go. */
#define GRACE_SECONDS 5
#define MAX_RETRIES 8

static GSocketConnectable *parse_address(const char *address, GError **error)
{
    if (strchr(address, '/') || !strchr(address, ':'))
        return G_SOCKET_CONNECTABLE(g_unix_socket_address_new(address));
    g_autofree char *whole = g_strconcat(address[0] == ':' ? "localhost" : "", address, NULL);
    return g_network_address_parse(whole, 0, error);
}

int connect_to_address(const char *address, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_autoptr(GSocketConnectable) place = parse_address(address, &cause);
    g_socket_client_set_enable_proxy(client, false);
    g_socket_client_set_timeout(client, PATIENCE_SECONDS);
    g_autoptr(GSocketConnection) opened =
        place ? g_socket_client_connect(client, place, NULL, &cause) : NULL;
    int fd =
        opened ? fcntl(g_socket_get_fd(g_socket_connection_get_socket(opened)), F_DUPFD_CLOEXEC, 0)
               : -1;
    if (fd < 0)
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT, "no gdb stub at %s: %s", address,
                    cause ? cause->message : g_strerror(errno));
    return fd;
}

void connection_init(struct connection *connection, int fd)
{
    *connection = (struct connection){
        .fd = fd,
        .acknowledged = true,
        .reply = g_string_new(NULL),
        .input = g_string_new(NULL),
        .output = g_string_new(NULL),
        .last_request = g_string_new(NULL),
    };
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) & ~O_NONBLOCK);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

static void flush(struct connection *connection)
{
    GString *output = connection->output;
    while (output->len) {
        ssize_t sent = send(connection->fd, output->str, output->len, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        /* If the stub has gone, the next read says so. */
        g_string_erase(output, 0, sent > 0 ? sent : -1);
    }
}

void connection_clear(struct connection *connection)
{
    flush(connection);
    close(connection->fd);
    g_clear_error(&connection->error);
    g_string_free(connection->reply, true);
    g_string_free(connection->input, true);
    g_string_free(connection->output, true);
    g_string_free(connection->last_request, true);
}

bool connection_fail(struct connection *connection, enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!connection->error)
        connection->error = g_error_new_valist(STEPWIND_ERROR, status, format, arguments);
    va_end(arguments);
    return false;
}

/* Returns false if nothing has come by `until`, which is 0 for no limit, or on failure. */
static bool read_more(struct connection *connection, gint64 until, int grace_seconds)
{
    gint64 now = g_get_monotonic_time();
    gint64 deadline =
        connection->deadline ? connection->deadline + grace_seconds * G_TIME_SPAN_SECOND : 0;
    if (deadline && now >= deadline) {
        connection->timed_out = true;
        return connection_fail(connection, STATUS_BAD_INPUT, "the time is up");
    }
    gint64 end = MIN(until ? until : G_MAXINT64, deadline ? deadline : G_MAXINT64);
    gint64 wait = CLAMP(end - now, 0, G_USEC_PER_SEC);
    struct timespec timeout = {wait / G_USEC_PER_SEC, wait % G_USEC_PER_SEC * 1000};
    char bytes[16384];
    if (ppoll(&(struct pollfd){connection->fd, POLLIN, 0}, 1, &timeout, NULL) <= 0)
        return !until || g_get_monotonic_time() < until;
    ssize_t size = read(connection->fd, bytes, sizeof(bytes));
    if (size > 0)
        return g_string_append_len(connection->input, bytes, size);
    connection->closed = true;
    return connection_fail(connection, STATUS_BROKEN_TOOLS, "the gdb stub closed the connection");
}

/* An acknowledgement is held back, to go out in one write with the next request. */
static bool take_packet(struct connection *connection, int *retries)
{
    GString *input = connection->input;
    while (!connection->error) {
        size_t used;
        enum packet_kind kind =
            packet_parse((uint8_t *)input->str, input->len, &used, connection->reply);
        g_string_erase(input, 0, (gssize)used);
        if (kind == PACKET_DATA && connection->acknowledged)
            g_string_append_c(connection->output, '+');
        if (kind == PACKET_DATA || kind == PACKET_INCOMPLETE)
            return kind == PACKET_DATA;
        if (kind == PACKET_ACCEPTED)
            continue;
        if (kind == PACKET_MALFORMED || !connection->acknowledged || ++*retries > MAX_RETRIES)
            return connection_fail(connection, STATUS_BAD_INPUT,
                                   "the stub's replies aren't in gdb's remote protocol");
        g_string_append(connection->output,
                        kind == PACKET_CORRUPT ? "-" : connection->last_request->str);
        flush(connection);
    }
    return false;
}

static const char *receive(struct connection *connection, gint64 until)
{
    for (int retries = 0; !connection->error;) {
        if (take_packet(connection, &retries))
            return connection->reply->str;
        if (!connection->error && !read_more(connection, until, until ? GRACE_SECONDS : 0))
            connection_fail(connection, STATUS_BROKEN_TOOLS,
                            "the gdb stub gave no reply within %d seconds", PATIENCE_SECONDS);
    }
    return g_string_truncate(connection->reply, 0)->str;
}

void connection_send(struct connection *connection, const char *request)
{
    if (connection->error)
        return;
    packet_frame(g_string_truncate(connection->last_request, 0), request);
    g_string_append(connection->output, connection->last_request->str);
    flush(connection);
}

const char *connection_ask(struct connection *connection, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *request = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    connection_send(connection, request);
    return receive(connection, g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND);
}

const char *connection_await(struct connection *connection)
{
    flush(connection);
    return receive(connection, 0);
}

void connection_interrupt(struct connection *connection)
{
    g_string_append_c(connection->output, '\3');
    flush(connection);
}

bool connection_poll(struct connection *connection, gint64 microseconds)
{
    GString *input = connection->input;
    gint64 until = g_get_monotonic_time() + microseconds;
    do
        g_string_erase(input, 0, (gssize)strspn(input->str, "+"));
    while (!input->len && !connection->error && read_more(connection, until, 0));
    return input->len || connection->error;
}

pid_t connection_peer(const struct connection *connection)
{
    struct ucred peer = {0};
    socklen_t size = sizeof(peer);
    return getsockopt(connection->fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : 0;
}
