#include "harness/recording/note.h"

#include "harness/support/json.h"

struct note *note_new(void)
{
    return NEW(struct note, .kernel = g_array_new(false, false, sizeof(uint64_t)),
               .chain = g_array_new(false, false, sizeof(uint64_t)),
               .missing = g_array_new(false, false, sizeof(struct missing_binary)));
}

void note_free(struct note *note)
{
    g_array_unref(note->kernel);
    g_array_unref(note->chain);
    g_array_unref(note->missing);
    json_decref(note->parsed);
    g_free(note);
}

static uint64_t parse_address(const json_t *text)
{
    return json_is_string(text) ? g_ascii_strtoull(json_string_value(text), NULL, 16) : 0;
}

static void parse_addresses(const json_t *list, GArray *addresses)
{
    g_array_set_size(addresses, json_array_size(list));
    for (unsigned i = 0; i < addresses->len; i++)
        g_array_index(addresses, uint64_t, i) = parse_address(json_array_get(list, i));
}

struct note *note_of(const struct replay *replay)
{
    struct note *note = note_new();
    json_t *object = note->parsed = replay->note ? json_loads(replay->note, 0, NULL) : NULL, *entry;
    note->comm = json_text_at(object, "comm");
    note->pid = (int)json_integer_at(object, "pid");
    note->tid = (int)json_integer_at(object, "tid");
    note->event = json_text_at(object, "event");
    note->period = json_integer_at(object, "period");
    note->has_time = json_object_get(object, "time");
    note->time = json_integer_at(object, "time");
    note->has_cpu = json_object_get(object, "cpu");
    note->cpu = json_integer_at(object, "cpu");
    note->signal = (int)json_integer_at(object, "signal");
    parse_addresses(json_object_get(object, "kernel"), note->kernel);
    parse_addresses(json_object_get(object, "chain"), note->chain);
    size_t i;
    json_array_foreach (json_object_get(object, "missing"), i, entry) {
        struct missing_binary missing = {parse_address(json_object_get(entry, "start")),
                                         parse_address(json_object_get(entry, "end")),
                                         json_text_at(entry, "path")};
        g_array_append_val(note->missing, missing);
    }
    return note;
}

char *note_json(const struct note *note)
{
    json_auto_t *object = json_object();
    json_set_text(object, "comm", note->comm);
    json_object_set_new(object, "pid", json_integer(note->pid));
    json_object_set_new(object, "tid", json_integer(note->tid));
    json_set_text(object, "event", note->event);
    if (note->event)
        json_object_set_new(object, "period", json_integer((json_int_t)note->period));
    if (note->has_time)
        json_object_set_new(object, "time", json_integer((json_int_t)note->time));
    if (note->has_cpu)
        json_object_set_new(object, "cpu", json_integer(note->cpu));
    if (note->signal)
        json_object_set_new(object, "signal", json_integer(note->signal));
    FOR_EACH (const uint64_t, pc, note->kernel)
        json_append_at(object, "kernel", json_address(*pc));
    FOR_EACH (const uint64_t, pc, note->chain)
        json_append_at(object, "chain", json_address(*pc));
    FOR_EACH (const struct missing_binary, missing, note->missing) {
        json_t *entry = json_pack("{so so}", "start", json_address(missing->start), "end",
                                  json_address(missing->end));
        json_set_text(entry, "path", missing->path);
        json_append_at(object, "missing", entry);
    }
    return json_dumps(object, JSON_COMPACT);
}

uint32_t thread_of(const struct replay *replay)
{
    g_autoptr(note) note = replay->note ? note_of(replay) : NULL;
    return note && note->parsed ? (uint32_t)note->tid : replay->batch->thread;
}

const char *note_missing_at(const struct note *note, uint64_t address)
{
    FOR_EACH (const struct missing_binary, missing, note->missing)
        if (address >= missing->start && address < missing->end)
            return missing->path;
    return NULL;
}
