/* Where a stub keeps the registers, from its target description. */
#pragma once

#include "unwind/error.h"
#include "unwind/frame.h"

struct register_place {
    unsigned number;       /* for the p packet */
    unsigned offset, size; /* in bytes, in the reply to g if that is long enough */
};

struct description {
    uint64_t present;
    struct register_place places[MAX_REGISTERS];
};

/* Returns the text of one of the description's documents, or NULL. */
typedef GString *document_reader(void *source, const char *name);

/* Starts at target.xml. Fails unless the registers are those of this architecture. */
bool description_read(struct description *description, const struct arch *arch,
                      document_reader *read_document, void *source, GError **error);
