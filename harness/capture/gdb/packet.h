/* The syntax of gdb's remote protocol. These are pure functions, and take any bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_PAYLOAD_SIZE (1 << 20)

enum packet_kind {
    PACKET_INCOMPLETE, /* more bytes are needed */
    PACKET_DATA,
    PACKET_ACCEPTED,  /* + */
    PACKET_REJECTED,  /* - */
    PACKET_CORRUPT,   /* its checksum is wrong, so it may be asked for again */
    PACKET_MALFORMED, /* this isn't the protocol */
};

/* Takes the first item, and says how many bytes it `used`. Runs in the payload are expanded. */
enum packet_kind packet_parse(const uint8_t *bytes, size_t size, size_t *used, GString *payload);
/* Appends a packet. The payload is text that needs no escapes. */
void packet_frame(GString *out, const char *payload);

/* Appends binary data with its escapes undone. Fails if it ends inside one. */
bool packet_unescape(const char *data, size_t size, GString *out);
/* Fails unless the text starts with two digits for each of `size` bytes. */
bool packet_from_hex(const char *text, size_t length, uint8_t *bytes, size_t size);
void packet_append_hex(GString *out, const void *bytes, size_t size);

/* A process of 0 means that the stub names none. */
struct thread_id {
    uint32_t process, thread;
};

enum stop_kind {
    STOP_SIGNAL, /* SIGTRAP for a step or a breakpoint */
    STOP_EXITED,
    STOP_KILLED,
    STOP_FORKED,
    STOP_VFORKED,
    STOP_EXECED,
    STOP_THREAD_CREATED,
    STOP_THREAD_EXITED,
    STOP_DISCONNECTED, /* no packet says this */
};

struct stop {
    enum stop_kind kind;
    int number; /* an exit status, or a signal as gdb numbers them */
    struct thread_id thread, child;
    bool guests_trap; /* a SIGTRAP that is known not to be ours; no packet says this */
};

#define GDB_SIGTRAP 5

/* THREAD, or pPROCESS.THREAD. */
struct thread_id packet_parse_thread(const char *text);
bool packet_parse_stop(const char *payload, struct stop *stop);
/* Linux's number for one of gdb's signals, or 0. */
int signal_from_gdb(int number);
