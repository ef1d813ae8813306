/* A stopped Linux process behind a gdb stub. Failures are kept in the connection. */
#pragma once

#include "harness/capture/gdb/connection.h"
#include "harness/capture/gdb/description.h"

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

/* The registers that the g packet has, as its text and decoded. */
struct register_file {
    char *text;
    uint64_t values[MAX_REGISTERS];
    uint64_t valid;
};

struct breakpoint {
    uint64_t address;
    uint8_t replaced[4]; /* if we wrote it to memory ourselves */
};

struct remote {
    struct connection connection;
    const struct arch *arch;
    struct description description;
    bool is_qemu, can_step, writes_breakpoints;
    bool follows_child;   /* at a fork, and not the parent */
    bool running;         /* a stop is yet to come */
    size_t transfer_size; /* the most bytes to move in one packet */
    struct stop stop;     /* the last */
    struct register_file registers;
    GArray *breakpoints; /* struct breakpoint: those that are in place */
    size_t shared_runs;  /* how often all threads have run with breakpoints */
    GHashTable *threads; /* by number, `shared_runs` at each one's last stop; not QEMU's */
};

/* Takes over the descriptor. Call remote_clear() even if it fails. */
bool remote_open(struct remote *remote, int fd, const struct arch *arch, gint64 deadline,
                 bool follows_child);
void remote_clear(struct remote *remote);

static inline bool remote_failed(const struct remote *remote)
{
    return remote->connection.error;
}

/* Says that there is still a guest to step. */
static inline bool remote_alive(const struct remote *remote)
{
    enum stop_kind kind = remote->stop.kind;
    return !remote_failed(remote) && kind != STOP_EXITED && kind != STOP_KILLED &&
           kind != STOP_DISCONNECTED;
}

static inline uint64_t remote_pc(const struct remote *remote)
{
    return remote->registers.values[remote->arch->pc];
}

/* The signal that the last stop was for, unless it was for our step or breakpoint; or 0. */
static inline int remote_signal(const struct remote *remote)
{
    const struct stop *stop = &remote->stop;
    return stop->kind == STOP_SIGNAL && (stop->number != GDB_SIGTRAP || stop->guests_trap)
               ? stop->number
               : 0;
}

/* These concern the thread that stopped last. */
uint64_t remote_read_registers(struct remote *remote, uint64_t wanted, uint64_t *registers);
/* Gives it these values, indexed as the architecture's table is. */
void remote_write_registers(struct remote *remote, const uint64_t *values);
/* Gives it the registers of a `text` that was kept from an earlier stop. */
void remote_restore_registers(struct remote *remote, const char *text);

bool remote_read(struct remote *remote, uint64_t address, void *buffer, size_t size);
bool remote_word(struct remote *remote, uint64_t address, uint64_t *value);
bool remote_try_write(struct remote *remote, uint64_t address, const void *bytes, size_t size);
/* If this fails, so does the connection. */
bool remote_write(struct remote *remote, uint64_t address, const void *bytes, size_t size);

/* Sends vCont's s or c, with one of gdb's signals or 0. Other threads get `others`, or 0. */
void remote_resume(struct remote *remote, char action, int signal, char others);
/* Waits for the next stop, and reads the registers of its thread. Returns remote_alive(). */
bool remote_wait(struct remote *remote);
/* Turns to another thread, or process, for reads and writes. */
void remote_select(struct remote *remote, struct thread_id thread);
/* Turns to it and reads its registers, unless it has ended. */
bool remote_try_thread(struct remote *remote, struct thread_id thread);
/* Fills `threads` anew. */
void remote_list_threads(struct remote *remote);
void remote_note_thread(struct remote *remote, uint32_t thread);
/* Lets this thread's process run on without us. */
void remote_detach(struct remote *remote, struct thread_id thread);

/* An object of qXfer, or NULL if the stub doesn't have it. */
GString *remote_object(struct remote *remote, const char *object, const char *annex);
/* A file as the guest sees it, or NULL. */
GString *remote_file(struct remote *remote, const char *path);
/* As `uname -r` gives it, unless the stub is QEMU's or can't say. */
char *remote_kernel_release(struct remote *remote);
/* A set of signals, by the name of its line in the text of /proc/PID/status. */
uint64_t status_signals(const char *status, const char *name);
/* A value of the auxiliary vector, or 0. */
uint64_t remote_auxiliary(struct remote *remote, uint64_t type);
