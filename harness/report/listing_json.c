#include "harness/report/listing_json.h"

#include "harness/recording/note.h"
#include "harness/report/syscall_text.h"
#include "harness/results/results.h"

#include <inttypes.h>

#define LISTING_FORMAT 1

void listing_json_start(FILE *stream, const struct arch *arch, const char *source)
{
    json_auto_t *head = json_pack("{s:i, s:s}", "format", LISTING_FORMAT, "arch", arch->name);
    json_object_set_new(head, "chains", json_string(intern_text(source)));
    (void)fputc('{', stream);
    json_dumpf(head, stream, JSON_EMBED);
    (void)fputs(", \"snapshots\": [", stream);
}

static json_t *frames_of(const GArray *links)
{
    json_t *frames = json_array();
    for (unsigned i = 0; i < links->len; i++) {
        const struct chain_frame *link = &g_array_index(links, struct chain_frame, i);
        json_t *frame = json_pack("{s:o}", "pc", json_sprintf("0x%" PRIx64, link->pc));
        json_object_set_new(frame, "function",
                            json_string(intern_text(place_function_name(link->place))));
        json_object_set_new(frame, "module",
                            json_string(intern_text(place_module_name(link->place))));
        json_array_append_new(frames, frame);
    }
    return frames;
}

void listing_json_add(FILE *stream, const struct replay *replay, const GArray *links, bool first)
{
    json_auto_t *entry = json_pack("{s:I, s:I}", "snapshot", (json_int_t)replay->number, "thread",
                                   (json_int_t)thread_of(replay));
    if (replay->truth.unjudged)
        json_object_set_new(entry, "unjudged", json_true());
    if (replay->at_syscall)
        json_object_set_new(entry, "syscall", syscall_of(replay));
    json_object_set_new(entry, "frames", frames_of(links));
    (void)fputs(first ? "\n " : ",\n ", stream);
    json_dumpf(entry, stream, 0);
}

void listing_json_end(FILE *stream)
{
    (void)fputs("]}\n", stream);
}
