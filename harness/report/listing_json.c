/* What `stepwind show --json` writes. It goes out one snapshot at a time, since there may be
 * millions. */
#include "harness/report/listing.h"

#include "harness/support/files.h"
#include "harness/support/json.h"

#define LISTING_FORMAT 1

struct json_listing {
    const struct listing *listing;
    FILE *stream;
};

static json_t *call_json(const struct system_call *call)
{
<<<<<<< HEAD
    json_auto_t *head = json_pack("{s:i, s:s}", "format", LISTING_FORMAT, "arch", arch->name);
    json_object_set_new(head, "chains", json_string(intern_text(source)));
    (void)fputc('{', stream);
    json_dumpf(head, stream, JSON_EMBED);
    (void)fputs(", \"snapshots\": [", stream);
=======
    json_t *json =
        json_pack("{ss sI s[] ss* ss*}", "name", call->name, "number", (json_int_t)call->number,
                  "arguments", "error", call->error, "result", call->result);
    for (int i = 0; i < call->count; i++)
        json_append_at(json, "arguments",
                       json_pack("{ss so ss}", "name", call->arguments[i].name, "value",
                                 json_address(call->arguments[i].value), "text",
                                 call->arguments[i].text));
    return json;
>>>>>>> bda258c (Make an explanation and a listing values that report/ renders)
}

static bool write_snapshot(void *argument, const struct listed_snapshot *listed)
{
<<<<<<< HEAD
    json_t *frames = json_array();
    for (unsigned i = 0; i < links->len; i++) {
        const struct chain_frame *link = &g_array_index(links, struct chain_frame, i);
        json_t *frame = json_pack("{s:o}", "pc", json_sprintf("0x%" PRIx64, link->pc));
        json_object_set_new(frame, "function",
                            json_string(intern_text(place_function_name(link->place))));
        json_object_set_new(frame, "module",
                            json_string(intern_text(place_module_name(link->place))));
        json_array_append_new(frames, frame);
=======
    const struct json_listing *output = argument;
    const struct replay *replay = listed->replay;
    json_auto_t *entry = json_pack("{sI sI so* so* s[]}", "snapshot", (json_int_t)replay->number,
                                   "thread", (json_int_t)thread_of(replay), "unjudged",
                                   replay->truth.unjudged ? json_true() : NULL, "syscall",
                                   listed->call ? call_json(listed->call) : NULL, "frames");
    for (unsigned i = 0; i < listed->callchain->len; i++) {
        const struct chain_frame *frame = callchain_at(listed->callchain, i);
        json_t *json = json_pack("{so}", "pc", json_address(frame->pc));
        json_set_text(json, "function", place_function_name(frame->place));
        json_set_text(json, "module", place_module_name(frame->place));
        json_append_at(entry, "frames", json);
>>>>>>> bda258c (Make an explanation and a listing values that report/ renders)
    }
    (void)fputs(output->listing->listed == 1 ? "\n " : ",\n ", output->stream);
    json_dumpf(entry, output->stream, 0);
    return !ferror(stdout);
}

bool write_listing_json(struct listing *listing, struct reader *reader, const char *path,
                        GError **error)
{
    g_autoptr(output) output = output_open(path, error);
    if (!output)
        return false;
    json_auto_t *start = json_pack("{si ss}", "format", LISTING_FORMAT, "arch", reader->arch->name);
    json_set_text(start, "chains", listing->column ? listing->column->name : "truth");
    (void)fputc('{', output->stream);
    json_dumpf(start, output->stream, JSON_EMBED);
    (void)fputs(", \"snapshots\": [", output->stream);
    bool whole = list_snapshots(listing, reader, write_snapshot,
                                &(struct json_listing){listing, output->stream}, error);
    (void)fputs("]}\n", output->stream);
    return (!listing->listed || output_commit(output, whole ? error : NULL)) && whole;
}
