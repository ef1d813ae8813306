/* The command's side of the plugin: it reads modules, writes the recording and prepares execs. */
#pragma once

#include "harness/capture/capture.h"
#include "harness/capture/qemu/channel.h"
#include "harness/capture/store.h"

struct server {
    struct channel_server end;
    const struct capture_request *request;
    int api; /* the version that the plugin declares */
    struct capture_settings settings;
    struct file_store store;
    int maps;            /* the recorded process's /proc/PID/maps, or -1 */
    GPtrArray *programs; /* the paths of those that have run, by number */
    GPtrArray *execs;    /* those that haven't failed, or not yet */
};

/* Call server_clear() even if it fails. */
bool server_open(struct server *server, const struct capture_request *request,
                 const struct capture_settings *settings, int api, GError **error);
/* The value of -plugin for the first program. */
char *server_plugin_option(const struct server *server);
/* Stops answering, and adds the guest's execs to its ending. */
void server_close(struct server *server, struct guest_ending *ending);
void server_clear(struct server *server);
typedef struct server server;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(server, server_clear)
