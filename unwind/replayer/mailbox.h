/*
 * The memory that a worker shares with its replayer: a program for the target, which runs under
 * qemu-user and is linked with an in-process unwinder.
 *
 * Each side fills in its part and sends one byte over a socket. Both compile this header, so every
 * number has 64 bits and is little-endian. `context` and `headers` are in the target's own format.
 */
#pragma once

#include <stdint.h>

enum {
    REPLAYER_SOCKET = 3,
    REPLAYER_MEMORY, /* starts with the mailbox */
};

/* The replayer is linked at the first address, and keeps all that is its own below the last. */
#define REPLAYER_START 0x70000000
#define REPLAYER_PRIVATE 0x72000000
#define REPLAYER_MAILBOX 0x73000000
#define REPLAYER_END 0x74000000

/* A module's file is called MODULE_DIRECTORY/INDEX/NAME. */
#define MODULE_DIRECTORY "/replayed/"

/* Has the replayer see whether the library is in a state that it has been in before. */
#define LOOP_SIGNAL SIGALRM

#define MAILBOX_NONE UINT64_MAX
#define MAILBOX_REGISTERS 64
/* In place of a register: whether the frame is of the kind that the library can tell. */
#define MAILBOX_MARK 63
#define MAILBOX_FRAMES 32
#define MAILBOX_TRACED 4096
#define MAILBOX_MODULES 4096
#define MAILBOX_MAPPINGS 32768

enum mailbox_message {
    MESSAGE_WALK,
    MESSAGE_MORE,
    MESSAGE_STOP,
    /* From the replayer. */
    MESSAGE_FULL,    /* `frames` is; it waits for MESSAGE_MORE or MESSAGE_STOP */
    MESSAGE_DONE,    /* it has started, or finished a walk */
    MESSAGE_REFUSED, /* `text` says why */
};

enum mailbox_flag {
    WALK_COLD = 1 << 0,          /* the library first forgets all that it has learnt */
    WALK_NEW_MODULES = 1 << 1,   /* only with WALK_COLD; every earlier mapping goes too */
    WALK_ANY_SIGNATURE = 1 << 2, /* return addresses were signed with keys that it lacks */
};

enum mailbox_end {
    END_UNFINISHED,
    END_OUTERMOST,
    END_ERROR,
    END_LOOP,
};

struct mailbox_register {
    uint64_t dwarf, libunwind; /* or MAILBOX_NONE */
    uint64_t offset;           /* in `context`, or MAILBOX_NONE */
};

/* What the architecture's descriptor says. A set of registers is a mask of their indexes. */
struct mailbox_target {
    struct mailbox_register registers[MAILBOX_REGISTERS];
    uint64_t register_count, pc, sp, link, callee_saved, pc_column;
    uint64_t signature_mask, signature_checks[2], checked_register;
    uint64_t memory_end; /* the recorded memory lies below it, and QEMU's own choices above */
};

/* A file is given by its descriptor in the worker, or by MAILBOX_NONE. */
struct mailbox_mapping {
    uint64_t address, size, file, offset;
};

struct mailbox_module {
    uint64_t bias, start, end;
    uint64_t registered_tables; /* an .eh_frame that the program gives libgcc as it starts, or 0 */
    uint64_t file, debug_file;
    uint64_t header_count;
    uint8_t headers[2048];
    char path[256];
};

struct mailbox_frame {
    uint64_t valid;
    uint64_t registers[MAILBOX_REGISTERS];
};

struct mailbox {
    /* From the worker, before the replayer starts. */
    struct mailbox_target target;
    uint64_t worker_id;
    /* From the replayer, as it starts. */
    char text[256];            /* the library's version */
    uint64_t traits;           /* the `enum sw_trait`s that depend on how it was built */
    uint64_t marked_kind;      /* the `enum sw_frame_kind` that it can tell */
    uint64_t registers_tables; /* it is the one that gets `registered_tables` */

    /* From the worker, for each walk. */
    uint64_t flags;
    uint64_t mapping_count; /* those before the last walk's count stay as they were */
    uint64_t module_count, maps_file;
    _Alignas(16) uint8_t context[8192]; /* Linux's ucontext_t */

    /* From the replayer. They are kept up to date, so that a crash or a hang loses nothing. */
    uint64_t end, frame_count;
    struct mailbox_frame frames[MAILBOX_FRAMES];
    /* The pcs from the library's faster way to walk, which was given room for `trace_room`. */
    uint64_t trace_room, trace_end, trace_count;
    uint64_t trace[MAILBOX_TRACED];

    struct mailbox_mapping mappings[MAILBOX_MAPPINGS];
    struct mailbox_module modules[MAILBOX_MODULES];
};

_Static_assert(sizeof(struct mailbox) <= REPLAYER_END - REPLAYER_MAILBOX, "it must fit");
