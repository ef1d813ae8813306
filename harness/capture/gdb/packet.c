#include "harness/capture/gdb/packet.h"

#include <signal.h>
#include <string.h>

#define RUN_BIAS 29
#define ESCAPE_BIT 0x20

static uint8_t checksum(const uint8_t *bytes, size_t size)
{
    uint8_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += bytes[i];
    return sum;
}

static bool expand_runs(const uint8_t *bytes, size_t size, GString *payload)
{
    g_string_truncate(payload, 0);
    if (!memchr(bytes, '*', size))
        return g_string_append_len(payload, (const char *)bytes, (gssize)size);
    for (size_t i = 0; i < size && payload->len <= MAX_PAYLOAD_SIZE; i++) {
        if (bytes[i] != '*') {
            g_string_append_c(payload, (char)bytes[i]);
            continue;
        }
        if (!payload->len || ++i == size || bytes[i] < ' ')
            return false;
        for (int count = bytes[i] - RUN_BIAS; count > 0; count--)
            g_string_append_c(payload, payload->str[payload->len - 1]);
    }
    return payload->len <= MAX_PAYLOAD_SIZE;
}

enum packet_kind packet_parse(const uint8_t *bytes, size_t size, size_t *used, GString *payload)
{
    *used = 0;
    if (size == 0)
        return PACKET_INCOMPLETE;
    if (bytes[0] != '$') {
        *used = 1;
        return bytes[0] == '+'   ? PACKET_ACCEPTED
               : bytes[0] == '-' ? PACKET_REJECTED
                                 : PACKET_MALFORMED;
    }
    const uint8_t *end = memchr(bytes, '#', size);
    size_t length = end ? (size_t)(end - bytes) - 1 : size - 1;
    uint8_t sum;
    if (length > MAX_PAYLOAD_SIZE) {
        *used = size;
        return PACKET_MALFORMED;
    }
    if (size < length + strlen("$#00"))
        return PACKET_INCOMPLETE;
    *used = length + strlen("$#00");
    if (!packet_from_hex((const char *)bytes + *used - 2, 2, &sum, 1) ||
        sum != checksum(bytes + 1, length))
        return PACKET_CORRUPT;
    return expand_runs(bytes + 1, length, payload) ? PACKET_DATA : PACKET_MALFORMED;
}

void packet_frame(GString *out, const char *payload)
{
    uint8_t sum = checksum((const uint8_t *)payload, strlen(payload));
    g_string_append_c(out, '$');
    g_string_append(out, payload);
    g_string_append_c(out, '#');
    packet_append_hex(out, &sum, 1);
}

bool packet_unescape(const char *data, size_t size, GString *out)
{
    for (size_t i = 0; i < size; i++) {
        bool escaped = data[i] == '}';
        if (escaped && ++i == size)
            return false;
        g_string_append_c(out, (char)(data[i] ^ (escaped ? ESCAPE_BIT : 0)));
    }
    return true;
}

bool packet_from_hex(const char *text, size_t length, uint8_t *bytes, size_t size)
{
    if (length / 2 < size)
        return false;
    for (size_t i = 0; i < size; i++) {
        int high = g_ascii_xdigit_value(text[2 * i]), low = g_ascii_xdigit_value(text[2 * i + 1]);
        if (high < 0 || low < 0)
            return false;
        bytes[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}

void packet_append_hex(GString *out, const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    for (const uint8_t *byte = bytes; size; size--, byte++) {
        g_string_append_c(out, digits[*byte >> 4]);
        g_string_append_c(out, digits[*byte & 15]);
    }
}

struct thread_id packet_parse_thread(const char *text)
{
    struct thread_id id = {0, 0};
    char *rest = (char *)text;
    if (*text == 'p') {
        id.process = (uint32_t)g_ascii_strtoull(text + 1, &rest, 16);
        rest += *rest == '.';
    }
    id.thread = (uint32_t)g_ascii_strtoull(rest, NULL, 16);
    return id;
}

static void parse_reasons(const char *reasons, struct stop *stop)
{
    for (; *reasons; reasons += *reasons == ';') {
        if (g_str_has_prefix(reasons, "thread:")) {
            stop->thread = packet_parse_thread(reasons + strlen("thread:"));
        } else if (g_str_has_prefix(reasons, "fork:") || g_str_has_prefix(reasons, "vfork:")) {
            stop->kind = *reasons == 'v' ? STOP_VFORKED : STOP_FORKED;
            stop->child = packet_parse_thread(strchr(reasons, ':') + 1);
        } else if (g_str_has_prefix(reasons, "exec:")) {
            stop->kind = STOP_EXECED;
        } else if (g_str_has_prefix(reasons, "create:")) {
            stop->kind = STOP_THREAD_CREATED;
        }
        reasons += strcspn(reasons, ";");
    }
}

bool packet_parse_stop(const char *payload, struct stop *stop)
{
    uint8_t number;
    char *rest;
    *stop = (struct stop){.kind = STOP_SIGNAL};
    switch (payload[0]) {
    case 'S':
    case 'T':
        if (!packet_from_hex(payload + 1, strlen(payload + 1), &number, 1))
            return false;
        stop->number = number;
        parse_reasons(payload + 3, stop);
        return true;
    case 'W':
    case 'X':
    case 'w':
        stop->kind = *payload == 'W'   ? STOP_EXITED
                     : *payload == 'X' ? STOP_KILLED
                                       : STOP_THREAD_EXITED;
        stop->number = (uint8_t)g_ascii_strtoull(payload + 1, &rest, 16);
        if (*payload == 'w' && *rest == ';')
            stop->thread = packet_parse_thread(rest + 1);
        return rest != payload + 1 && (!*rest || *rest == ';');
    }
    return false;
}

/* All of our targets number their signals as the hosts do. */
int signal_from_gdb(int number)
{
    static const uint8_t classic[] = {
        0,       SIGHUP,   SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, 0,       SIGFPE,
        SIGKILL, SIGBUS,   SIGSEGV, SIGSYS,  SIGPIPE, SIGALRM, SIGTERM, SIGURG,  SIGSTOP,
        SIGTSTP, SIGCONT,  SIGCHLD, SIGTTIN, SIGTTOU, SIGIO,   SIGXCPU, SIGXFSZ, SIGVTALRM,
        SIGPROF, SIGWINCH, 0,       SIGUSR1, SIGUSR2, SIGPWR,  SIGPOLL,
    };
    switch (number) {
    case 0 ... G_N_ELEMENTS(classic) - 1:
        return classic[number];
    case 45 ... 75:
        return number - 45 + 33;
    case 77:
        return 32;
    case 78:
        return 64;
    }
    return 0;
}
