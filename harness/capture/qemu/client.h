/* The plugin's side of the questions, and its store. */
#pragma once

#include "harness/capture/qemu/channel.h"
#include "harness/capture/qemu/questions.h"
#include "harness/capture/store.h"

struct client {
    struct store store;
    struct channel *channel;
    GHashTable *files; /* struct elf_file, by number; guarded by the address space's lock */
};

/* Returns false if there is no such channel. */
bool client_init(struct client *client, int channel_id);
/* Takes floating content. Returns NULL only with an error. */
GVariant *client_ask(struct client *client, enum question kind, GVariant *content, GError **error);
/* For a question that can't fail, and has no answer. */
void client_tell(struct client *client, enum question kind, GVariant *content);
