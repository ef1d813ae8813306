#include "harness/capture/gdb/remote.h"

#include <inttypes.h>

#define MIN_PACKET_SIZE 256
#define MAX_PACKET_SIZE 65536
#define PACKET_OVERHEAD 64
#define MAX_THREAD_LISTS 65536
#define MAX_OBJECT_SIZE (1 << 30)
#define MAX_RELEASE_LENGTH 80
#define ALREADY_ENDED "the stub's program has already ended"

static bool expect_ok(struct remote *remote, const char *reply, const char *what)
{
    return g_str_equal(reply, "OK") ||
           connection_fail(&remote->connection, STATUS_BROKEN_TOOLS, "the gdb stub can't %s", what);
}

static bool is_error(const char *reply)
{
    return !reply[0] || (reply[0] == 'E' && (reply[1] == '.' || strlen(reply) % 2));
}

static const char *thread_name(struct thread_id id, char name[32])
{
    if (id.process)
        g_snprintf(name, 32, "p%x.%x", id.process, id.thread);
    else
        g_snprintf(name, 32, "%x", id.thread);
    return name;
}

static bool decode_register(const struct remote *remote, const char *text, size_t length,
                            uint64_t index, uint64_t *value)
{
    uint8_t bytes[sizeof(*value)];
    size_t size = remote->description.places[index].size;
    if (!packet_from_hex(text, length, bytes, size))
        return false;
    *value = arch_integer(remote->arch, bytes, size);
    return true;
}

static void take_registers(struct remote *remote, const char *text)
{
    struct register_file *file = &remote->registers;
    g_free(file->text);
    file->text = g_strdup(text);
    file->valid = 0;
    size_t length = strlen(file->text);
    FOR_EACH_REGISTER (index, remote->description.present) {
        size_t start = 2 * (size_t)remote->description.places[index].offset;
        if (start < length && decode_register(remote, file->text + start, length - start, index,
                                              &file->values[index]))
            file->valid |= REGISTER_BIT(index);
    }
    if (!(file->valid >> remote->arch->pc & 1))
        connection_fail(&remote->connection, STATUS_BROKEN_TOOLS, "the gdb stub gave no pc");
}

uint64_t remote_read_registers(struct remote *remote, uint64_t wanted, uint64_t *registers)
{
    const struct register_file *file = &remote->registers;
    wanted &= remote->description.present;
    FOR_EACH_REGISTER (index, wanted & file->valid)
        registers[index] = file->values[index];
    FOR_EACH_REGISTER (index, wanted & ~file->valid) {
        const char *reply =
            connection_ask(&remote->connection, "p%x", remote->description.places[index].number);
        if (!decode_register(remote, reply, strlen(reply), index, &registers[index]))
            wanted &= ~REGISTER_BIT(index);
    }
    return wanted;
}

/* A stub gives x for the digits of a register that the CPU lacks, but won't take them back. */
static void send_registers(struct remote *remote)
{
    const char *text = g_strdelimit(remote->registers.text, "x", '0');
    expect_ok(remote, connection_ask(&remote->connection, "G%s", text), "write registers");
}

void remote_write_registers(struct remote *remote, const uint64_t *values)
{
    struct register_file *file = &remote->registers;
    g_autoptr(GString) digits = g_string_new(NULL);
    FOR_EACH_REGISTER (index, file->valid) {
        const struct register_place *place = &remote->description.places[index];
        uint8_t bytes[sizeof(*values)];
        file->values[index] = values[index];
        arch_put_integer(remote->arch, bytes, place->size, values[index]);
        packet_append_hex(g_string_truncate(digits, 0), bytes, place->size);
        memcpy(file->text + 2 * (size_t)place->offset, digits->str, digits->len);
    }
    send_registers(remote);
}

void remote_restore_registers(struct remote *remote, const char *text)
{
    take_registers(remote, text);
    send_registers(remote);
}

/* A stub may send less than was asked for. An error has an odd length, so it is never data. */
bool remote_read(struct remote *remote, uint64_t address, void *buffer, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        part = MIN(size - done, remote->transfer_size);
        const char *reply =
            connection_ask(&remote->connection, "m%" PRIx64 ",%zx", address + done, part);
        size_t length = remote->connection.reply->len;
        part = MIN(part, length / 2);
        if (!part || length % 2 || !packet_from_hex(reply, length, (uint8_t *)buffer + done, part))
            return false;
    }
    return true;
}

bool remote_word(struct remote *remote, uint64_t address, uint64_t *value)
{
    uint8_t bytes[sizeof(*value)];
    if (!remote_read(remote, address, bytes, remote->arch->word_size))
        return false;
    *value = arch_integer(remote->arch, bytes, remote->arch->word_size);
    return true;
}

bool remote_try_write(struct remote *remote, uint64_t address, const void *bytes, size_t size)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    packet_append_hex(digits, bytes, size);
    return g_str_equal(
        connection_ask(&remote->connection, "M%" PRIx64 ",%zx:%s", address, size, digits->str),
        "OK");
}

bool remote_write(struct remote *remote, uint64_t address, const void *bytes, size_t size)
{
    return remote_try_write(remote, address, bytes, size) || expect_ok(remote, "", "write memory");
}

void remote_resume(struct remote *remote, char action, int signal, char others)
{
    g_autoptr(GString) request = g_string_new("vCont;");
    char name[32];
    if (signal)
        g_string_append_printf(request, "%c%02x", g_ascii_toupper(action), signal);
    else
        g_string_append_c(request, action);
    if (remote->stop.thread.thread && remote->stop.kind != STOP_THREAD_EXITED) {
        g_string_append_printf(request, ":%s", thread_name(remote->stop.thread, name));
        if (others)
            g_string_append_printf(request, ";%c", others);
    }
    remote->running = !remote_failed(remote);
    connection_send(&remote->connection, request->str);
}

static bool take_stop(struct remote *remote, const char *reply)
{
    struct connection *connection = &remote->connection;
    if (connection->closed)
        remote->stop.kind = STOP_DISCONNECTED;
    if (connection->error)
        return false;
    remote->running = false;
    if (!packet_parse_stop(reply, &remote->stop))
        connection_fail(connection, STATUS_BROKEN_TOOLS,
                        "the gdb stub didn't say why it stopped, but '%.80s'", reply);
    if (remote_alive(remote) && remote->stop.kind != STOP_THREAD_EXITED)
        take_registers(remote, connection_ask(connection, "g"));
    return remote_alive(remote);
}

bool remote_wait(struct remote *remote)
{
    const char *reply;
    do /* O is text for gdb's console. */
        reply = connection_await(&remote->connection);
    while (reply[0] == 'O');
    return take_stop(remote, reply);
}

static const char *ask_to_select(struct remote *remote, struct thread_id thread)
{
    char name[32];
    return connection_ask(&remote->connection, "Hg%s", thread_name(thread, name));
}

void remote_select(struct remote *remote, struct thread_id thread)
{
    expect_ok(remote, ask_to_select(remote, thread), "turn to another process");
}

bool remote_try_thread(struct remote *remote, struct thread_id thread)
{
    if (!g_str_equal(ask_to_select(remote, thread), "OK"))
        return false;
    const char *reply = connection_ask(&remote->connection, "g");
    if (is_error(reply))
        return false;
    take_registers(remote, reply);
    return true;
}

void remote_note_thread(struct remote *remote, uint32_t thread)
{
    g_hash_table_insert(remote->threads, GUINT_TO_POINTER(thread),
                        GSIZE_TO_POINTER(remote->shared_runs));
}

void remote_detach(struct remote *remote, struct thread_id thread)
{
    if (thread.process)
        connection_ask(&remote->connection, "D;%x", thread.process);
    else
        connection_ask(&remote->connection, "D");
}

GString *remote_object(struct remote *remote, const char *object, const char *annex)
{
    g_autoptr(GString) content = g_string_new(NULL);
    const GString *reply = remote->connection.reply;
    do {
        connection_ask(&remote->connection, "qXfer:%s:read:%s:%zx,%zx", object, annex, content->len,
                       remote->transfer_size);
        bool more = reply->str[0] == 'm' && reply->len > 1 && content->len < MAX_PAYLOAD_SIZE;
        if ((!more && reply->str[0] != 'l') ||
            !packet_unescape(reply->str + 1, reply->len - 1, content))
            return NULL;
    } while (reply->str[0] == 'm');
    return g_steal_pointer(&content);
}

/* The number in a reply to vFile, which is negative for a failure. */
static gint64 file_result(const char *reply)
{
    return reply[0] == 'F' ? g_ascii_strtoll(reply + 1, NULL, 16) : -1;
}

GString *remote_file(struct remote *remote, const char *path)
{
    struct connection *connection = &remote->connection;
    g_autoptr(GString) name = g_string_new(NULL), content = g_string_new(NULL);
    packet_append_hex(name, path, strlen(path));
    gint64 fd = file_result(connection_ask(connection, "vFile:open:%s,0,0", name->str)), size;
    if (fd < 0)
        return NULL;
    do {
        size_t before = content->len;
        const char *reply = connection_ask(connection, "vFile:pread:%x,%zx,%zx", (int)fd,
                                           remote->transfer_size, before);
        const char *data = strchr(reply, ';'), *end = reply + connection->reply->len;
        size = file_result(reply);
        if (size > 0 && (!data || !packet_unescape(data + 1, end - data - 1, content) ||
                         content->len != before + size || content->len > MAX_OBJECT_SIZE))
            size = -1;
    } while (size > 0);
    connection_ask(connection, "vFile:close:%x", (int)fd);
    return size == 0 ? g_steal_pointer(&content) : NULL;
}

char *remote_kernel_release(struct remote *remote)
{
    g_autoptr(GString) text =
        remote->is_qemu ? NULL : remote_file(remote, "/proc/sys/kernel/osrelease");
    return text && text->len < MAX_RELEASE_LENGTH && g_str_is_ascii(text->str)
               ? g_strdup(g_strstrip(text->str))
               : NULL;
}

uint64_t status_signals(const char *status, const char *name)
{
    const char *line = strstr(status, name);
    return line ? g_ascii_strtoull(line + strlen(name), NULL, 16) : 0;
}

uint64_t remote_auxiliary(struct remote *remote, uint64_t type)
{
    g_autoptr(GString) vector = remote_object(remote, "auxv", "");
    size_t word = remote->arch->word_size;
    for (size_t i = 0; vector && i + 2 * word <= vector->len; i += 2 * word)
        if (arch_integer(remote->arch, (uint8_t *)vector->str + i, word) == type)
            return arch_integer(remote->arch, (uint8_t *)vector->str + i + word, word);
    return 0;
}

static GString *read_document(void *remote, const char *name)
{
    return remote_object(remote, "features", name);
}

/* A real kernel copies our breakpoints at a fork, and drops them at an exec. */
static void agree_on_features(struct remote *remote)
{
    struct connection *connection = &remote->connection;
    remote->is_qemu = g_str_has_prefix(connection_ask(connection, "qqemu.sstepbits"), "ENABLE=");
    const char *events = !remote->is_qemu        ? ";fork-events+;vfork-events+;exec-events+"
                         : remote->follows_child ? ";fork-events+"
                                                 : "";
    g_autofree char *features =
        g_strdup(connection_ask(connection, "qSupported:multiprocess+;vContSupported+%s", events));
    const char *stated = strstr(features, "PacketSize=");
    size_t size = stated ? g_ascii_strtoull(stated + strlen("PacketSize="), NULL, 16) : 0;
    remote->transfer_size = (CLAMP(size, MIN_PACKET_SIZE, MAX_PACKET_SIZE) - PACKET_OVERHEAD) / 2;
    if (strstr(features, "QStartNoAckMode+"))
        connection->acknowledged =
            !g_str_equal(connection_ask(connection, "QStartNoAckMode"), "OK");
    if (strstr(features, "QThreadEvents+"))
        connection_ask(connection, "QThreadEvents:1");
    if (remote->follows_child && !strstr(features, "fork-events+"))
        connection_fail(connection, STATUS_BAD_INPUT, "this gdb stub can't follow a forked child");
    const char *actions = connection_ask(connection, "vCont?");
    if (!strstr(actions, ";c"))
        connection_fail(connection, STATUS_BAD_INPUT, "this gdb stub has no vCont packet");
    /* gdbserver offers steps even where the kernel has none. */
    remote->can_step = strstr(actions, ";s") && (remote->is_qemu || !remote->arch->lacks_step);
}

void remote_list_threads(struct remote *remote)
{
    g_hash_table_remove_all(remote->threads);
    const char *reply = connection_ask(&remote->connection, "qfThreadInfo");
    for (int i = 0; reply[0] == 'm' && i < MAX_THREAD_LISTS; i++) {
        for (const char *name = reply; name; name = strchr(name + 1, ','))
            remote_note_thread(remote, packet_parse_thread(name + 1).thread);
        reply = connection_ask(&remote->connection, "qsThreadInfo");
    }
}

bool remote_open(struct remote *remote, int fd, const struct arch *arch, gint64 deadline,
                 bool follows_child)
{
    struct connection *connection = &remote->connection;
    g_autoptr(GError) cause = NULL;
    *remote = (struct remote){
        .arch = arch,
        .follows_child = follows_child,
        .breakpoints = g_array_new(false, false, sizeof(struct breakpoint)),
        .threads = g_hash_table_new(NULL, NULL),
    };
    connection_init(connection, fd);
    connection->deadline = deadline;
    agree_on_features(remote);
    /* gdbserver has no description until it has been asked about a thread. */
    g_autofree char *reason = g_strdup(connection_ask(connection, "?"));
    if (reason[0] == 'W' || reason[0] == 'X')
        return connection_fail(connection, STATUS_BAD_INPUT, ALREADY_ENDED);
    if (!description_read(&remote->description, arch, read_document, remote, &cause))
        return connection_fail(connection, STATUS_BAD_INPUT, "%s", cause->message);
    if (!remote->is_qemu)
        remote_list_threads(remote);
    return take_stop(remote, reason) ||
           connection_fail(connection, STATUS_BAD_INPUT, ALREADY_ENDED);
}

void remote_clear(struct remote *remote)
{
    connection_clear(&remote->connection);
    g_free(remote->registers.text);
    g_array_unref(remote->breakpoints);
    g_hash_table_unref(remote->threads);
}
