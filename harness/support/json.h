/*
 * Members of JSON objects, for formats that json_fields.h can't describe: those that keep unknown
 * keys, or read a malformed value as nothing.
 */
#pragma once

#include <glib.h>
#include <inttypes.h>
#include <jansson.h>

/* NULL if the key is missing, or holds no string. */
static inline const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Takes any bytes, and makes them valid. NULL sets nothing. */
static inline void json_set_text(json_t *object, const char *key, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    if (valid)
        json_object_set_new(object, key, json_string(valid));
}

/* 0 if the key is missing, or holds no integer. */
static inline json_int_t json_integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* Makes the list if there is none, so a key is left out while its list is empty. */
static inline void json_append_at(json_t *object, const char *key, json_t *member)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), member);
}

static inline json_t *json_address(uint64_t address)
{
    return json_sprintf("0x%" PRIx64, address);
}
