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
    json_t *json =
        json_pack("{ss sI s[] ss* ss*}", "name", call->name, "number", (json_int_t)call->number,
                  "arguments", "error", call->error, "result", call->result);
    for (int i = 0; i < call->count; i++)
        json_append_at(json, "arguments",
                       json_pack("{ss so ss}", "name", call->arguments[i].name, "value",
                                 json_address(call->arguments[i].value), "text",
                                 call->arguments[i].text));
    return json;
}

static json_t *frame_json(const struct chain_frame *frame, bool lines)
{
    json_t *json = json_pack("{so}", "pc", json_address(frame->pc));
    json_set_text(json, "function", place_function_name(frame->place));
    json_set_text(json, "module", place_module_name(frame->place));
    json_set_text(json, "name", function_name(frame_function(frame)));
    FOR_EACH (const struct source, source, frame_sources(frame, lines)) {
        json_t *holder = source->name ? json_pack("{ss}", "name", source->name) : json;
        json_set_text(holder, "file", source->path);
        if (source->path)
            json_object_set_new(holder, "line", json_integer(source->line));
        if (source->name)
            json_append_at(json, "inlined", holder);
    }
    return json;
}

static bool write_snapshot(void *argument, const struct listed_snapshot *listed)
{
    const struct json_listing *output = argument;
    const struct replay *replay = listed->replay;
    json_auto_t *entry = json_pack("{sI sI so* so* s[]}", "snapshot", (json_int_t)replay->number,
                                   "thread", (json_int_t)thread_of(replay), "unjudged",
                                   replay->truth.unjudged ? json_true() : NULL, "syscall",
                                   listed->call ? call_json(listed->call) : NULL, "frames");
    json_set_text(entry, "reason", unjudged_reasons[replay->truth.unjudged].name);
    if (is_lost(replay->truth.unjudged))
        json_object_set_new(entry, "lost_at", json_address(replay->truth.lost_at));
    FOR_EACH (const struct chain_frame, frame, listed->callchain)
        json_append_at(entry, "frames", frame_json(frame, output->listing->lines));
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
