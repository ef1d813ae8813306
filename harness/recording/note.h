/*
 * What an imported snapshot says of itself, in its note. docs/perf-and-cores.md lists the keys.
 * A recording is input like any other, so a key that is missing or malformed reads as nothing.
 */
#pragma once

#include "harness/recording/replay.h"

#include <jansson.h>

/* Any bytes, made valid UTF-8. */
json_t *note_text(const char *text);
json_t *note_address(uint64_t address);

/* NULL if the snapshot has no note. */
json_t *note_of(const struct replay *replay);
/* Replaces the array's uint64_t with those listed under the key. */
void note_addresses(const json_t *note, const char *key, GArray *addresses);
/* The note's, where there is one. */
uint32_t thread_of(const struct replay *replay);
/* The path of the missing binary that holds an address, or NULL. */
const char *note_missing_at(const json_t *note, uint64_t address);

/* A sample of `--call-graph fp` has only a pc, and one of a kernel thread not even that. */
static inline bool can_be_unwound(const struct snapshot *snapshot)
{
    return frame_has(&snapshot->frame, snapshot->arch->pc) &&
           frame_has(&snapshot->frame, snapshot->arch->sp) && snapshot->areas->len;
}
