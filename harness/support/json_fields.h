/*
 * Structs to and from JSON, by a table that names each key once, for reading and for writing.
 *
 *     static const struct field shard_fields[] = {
 *         {"index", COUNT_AT(struct shard, index), REQUIRED},
 *         {"selection", TEXT_AT(struct shard, selection)},
 *         {0},
 *     };
 *
 * A member of the wrong type doesn't compile, and a value of the wrong type is an error that names
 * its key. A key that isn't in the table is passed over, since formats grow by adding keys.
 */
#pragma once

#include "harness/support/list.h"

#include <stdint.h>

enum field_type {
    FIELD_COUNT,
    FIELD_ADDRESS, /* a count, written as a string in hex */
    FIELD_REAL,
    FIELD_FLAG,
    FIELD_TEXT,    /* interned when read; NULL isn't written */
    FIELD_ENUM,    /* written as one of `names` */
    FIELD_OBJECT,  /* whose `fields` are members of the same struct */
    FIELD_POINTER, /* to a struct with `fields`; NULL isn't written */
    FIELD_LIST,    /* a GPtrArray of structs with `fields`, or of interned strings if it has none */
    FIELD_MAP,     /* the same as an object: each starts with its key, and has one field */
};

enum field_presence {
    USUAL,       /* always written, and 0 if it isn't there */
    REQUIRED,    /* always written, and an error if it isn't there */
    UNLESS_ZERO, /* nor is an empty list written */
};

struct field {
    const char *key;
    enum field_type type;
    size_t offset;
    const char *const *names; /* ends with NULL */
    const struct field *fields;
    size_t size; /* of the struct that `fields` describe */
    enum field_presence presence;
    size_t flag;      /* set by ONLY_IF() */
    const char *noun; /* what errors call an item of a list */
};

#define MEMBER_AT(kind, owner, member, ctype) \
    .type = kind, .offset = _Generic(((owner *)0)->member, ctype : offsetof(owner, member))
#define COUNT_AT(owner, member) MEMBER_AT(FIELD_COUNT, owner, member, uint64_t), NULL, NULL, 0
#define ADDRESS_AT(owner, member) MEMBER_AT(FIELD_ADDRESS, owner, member, uint64_t), NULL, NULL, 0
#define REAL_AT(owner, member) MEMBER_AT(FIELD_REAL, owner, member, double), NULL, NULL, 0
#define FLAG_AT(owner, member) MEMBER_AT(FIELD_FLAG, owner, member, bool), NULL, NULL, 0
#define TEXT_AT(owner, member) MEMBER_AT(FIELD_TEXT, owner, member, const char *), NULL, NULL, 0
#define ENUM_AT(owner, member, names) MEMBER_AT(FIELD_ENUM, owner, member, unsigned), names, NULL, 0
#define OBJECT_OF(fields) .type = FIELD_OBJECT, 0, NULL, fields, 0
#define POINTER_AT(owner, member, item, fields) \
    MEMBER_AT(FIELD_POINTER, owner, member, item *), NULL, fields, sizeof(item)
#define LIST_AT(owner, member, item, fields) \
    MEMBER_AT(FIELD_LIST, owner, member, GPtrArray *), NULL, fields, sizeof(item)
#define TEXTS_AT(owner, member) LIST_AT(owner, member, char, NULL)
#define MAP_AT(owner, member, item, field) \
    MEMBER_AT(FIELD_MAP, owner, member, GPtrArray *), NULL, field, sizeof(item)
/* The key is written, or REQUIRED, only if this bool is set, and reading the key sets it. */
#define ONLY_IF(owner, member) \
    .flag = _Generic(((owner *)0)->member, bool : offsetof(owner, member) + 1)

/* Fills a struct, which keeps what it has for keys that are absent. Clear it even on failure. */
bool fields_parse(void *object, const struct field *fields, const char *text, size_t size,
                  const char *name, GError **error);
char *fields_format(const void *object, const struct field *fields, bool indented);
/* As output_open() writes. */
bool fields_write(const void *object, const struct field *fields, const char *path, GError **error);
/* Frees the struct's lists and pointers, and all that they lead to. */
void fields_clear(void *object, const struct field *fields);
