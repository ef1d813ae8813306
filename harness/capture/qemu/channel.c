#include "harness/capture/qemu/channel.h"

#include <signal.h>
#include <sys/shm.h>
#include <unistd.h>

/* A status, and then the answer or the error's message. */
#define ANSWER_TYPE "(iv)"

static size_t piece_size(const struct channel *channel)
{
    return MIN(channel->piece.total - channel->piece.offset, PIECE_SIZE);
}

static void put_piece(struct channel *channel, GVariant *message, uint64_t offset)
{
    channel->piece.total = g_variant_get_size(message);
    channel->piece.offset = MIN(offset, channel->piece.total);
    memcpy(channel->piece.bytes, (const char *)g_variant_get_data(message) + channel->piece.offset,
           piece_size(channel));
}

/* Adds the piece to those before it. Returns the message once it is whole. */
static GVariant *take_piece(const struct channel *channel, GByteArray *pieces, const char *type)
{
    if (channel->piece.offset == 0)
        g_byte_array_set_size(pieces, 0);
    g_byte_array_append(pieces, channel->piece.bytes, piece_size(channel));
    if (pieces->len < channel->piece.total)
        return NULL;
    gsize size;
    void *bytes = g_byte_array_steal(pieces, &size);
    return g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(type), bytes, size, false, g_free, bytes));
}

static GVariant *answer_to(struct channel_server *server, GVariant *boxed)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GVariant) question = g_variant_get_variant(boxed);
    GVariant *answer = server->handler(server->context, question, &error);
    if (error)
        answer = g_variant_new_bytestring(error->message);
    return g_variant_ref_sink(g_variant_new(ANSWER_TYPE, error ? (int)error_status(error) : 0,
                                            answer ? answer : g_variant_new("()")));
}

/* The last piece of a question is replaced at once by the first of its answer. */
static void *serve(void *argument)
{
    struct channel_server *server = argument;
    struct channel *channel = server->channel;
    g_autoptr(GByteArray) pieces = g_byte_array_new();
    g_autoptr(GVariant) answer = NULL;
    for (; !server->closing; sem_wait(&channel->asked)) {
        if (!channel->asking)
            continue;
        g_autoptr(GVariant) question =
            channel->piece.of_answer ? NULL : take_piece(channel, pieces, "v");
        if (question) {
            g_clear_pointer(&answer, g_variant_unref);
            answer = answer_to(server, question);
            put_piece(channel, answer, 0);
        } else if (channel->piece.of_answer && answer) {
            put_piece(channel, answer, channel->piece.offset);
        }
        channel->asking = false;
        sem_post(&channel->answered);
    }
    return NULL;
}

struct channel *channel_attach(int id)
{
    void *memory = shmat(id, NULL, 0);
    return (intptr_t)memory == -1 ? NULL : memory;
}

bool channel_open(struct channel_server *server, channel_handler *handler, void *context,
                  GError **error)
{
    int id = shmget(IPC_PRIVATE, sizeof(struct channel), 0600);
    struct channel *channel = id < 0 ? NULL : channel_attach(id);
    int cause = errno;
    /* Linux keeps it, and lets others attach it, until its last user has gone. */
    if (id >= 0)
        shmctl(id, IPC_RMID, NULL);
    if (!channel)
        return fail(error, STATUS_BROKEN_TOOLS, "no shared memory: %s", g_strerror(cause));

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&channel->served, &attributes);
    pthread_mutex_init(&channel->turn, &attributes);
    pthread_mutexattr_destroy(&attributes);
    sem_init(&channel->asked, true, 0);
    sem_init(&channel->answered, true, 0);
    pthread_mutex_lock(&channel->served);
    *server = (struct channel_server){id, channel, handler, context, NULL, false};
    server->thread = g_thread_new("channel", serve, server);
    return true;
}

void channel_close(struct channel_server *server)
{
    if (!server->thread)
        return;
    server->closing = true;
    sem_post(&server->channel->asked);
    g_thread_join(g_steal_pointer(&server->thread));
    pthread_mutex_unlock(&server->channel->served);
}

void channel_server_clear(struct channel_server *server)
{
    channel_close(server);
    if (server->channel)
        shmdt(g_steal_pointer(&server->channel));
}

static void await_command(struct channel *channel)
{
    sem_post(&channel->asked);
    while (channel->asking) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec++;
        if (sem_clockwait(&channel->answered, CLOCK_MONOTONIC, &until) != 0 &&
            pthread_mutex_trylock(&channel->served) != EBUSY)
            kill(getpid(), SIGKILL);
    }
}

static void pass_piece(struct channel *channel, bool of_answer)
{
    channel->piece.of_answer = of_answer;
    channel->asking = true;
    await_command(channel);
}

static GVariant *exchange(struct channel *channel, GVariant *question)
{
    g_autoptr(GByteArray) pieces = g_byte_array_new();
    GVariant *answer;
    for (size_t sent = 0; sent < g_variant_get_size(question); sent += PIECE_SIZE) {
        put_piece(channel, question, sent);
        pass_piece(channel, false);
    }
    while (!(answer = take_piece(channel, pieces, ANSWER_TYPE))) {
        channel->piece.offset = pieces->len;
        pass_piece(channel, true);
    }
    return answer;
}

GVariant *channel_ask(struct channel *channel, GVariant *question, GError **error)
{
    g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(question));
    if (pthread_mutex_lock(&channel->turn) == EOWNERDEAD) {
        pthread_mutex_consistent(&channel->turn);
        await_command(channel);
    }
    g_autoptr(GVariant) whole = exchange(channel, boxed);
    pthread_mutex_unlock(&channel->turn);

    int status;
    g_autoptr(GVariant) answer = NULL;
    g_variant_get(whole, ANSWER_TYPE, &status, &answer);
    if (status == 0)
        return g_steal_pointer(&answer);
    g_set_error_literal(error, STEPWIND_ERROR, status, g_variant_get_bytestring(answer));
    return NULL;
}
