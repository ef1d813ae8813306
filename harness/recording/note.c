#include "harness/recording/note.h"

#include <inttypes.h>

json_t *note_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *note_address(uint64_t address)
{
    return json_sprintf("0x%" PRIx64, address);
}

json_t *note_of(const struct replay *replay)
{
    return replay->note ? json_loads(replay->note, 0, NULL) : NULL;
}

uint32_t thread_of(const struct replay *replay)
{
    json_auto_t *note = note_of(replay);
    return note ? json_integer_value(json_object_get(note, "tid")) : replay->batch->thread;
}

static uint64_t address_of(const json_t *text)
{
    return json_is_string(text) ? g_ascii_strtoull(json_string_value(text), NULL, 16) : 0;
}

void note_addresses(const json_t *note, const char *key, GArray *addresses)
{
    const json_t *list = json_object_get(note, key);
    g_array_set_size(addresses, json_array_size(list));
    for (unsigned i = 0; i < addresses->len; i++)
        g_array_index(addresses, uint64_t, i) = address_of(json_array_get(list, i));
}

const char *note_missing_at(const json_t *note, uint64_t address)
{
    const json_t *missing;
    size_t i;
    json_array_foreach (json_object_get(note, "missing"), i, missing)
        if (address >= address_of(json_object_get(missing, "start")) &&
            address < address_of(json_object_get(missing, "end")))
            return json_string_value(json_object_get(missing, "path"));
    return NULL;
}
