/* The command's side of the plugin: it reads modules, writes the recording and prepares execs. */
#pragma once

#include "harness/capture/capture.h"
#include "harness/capture/qemu/channel.h"
#include "harness/capture/store.h"

struct server {
    struct channel_server end;
    const struct capture_request *request;
    struct capture_settings settings;
    struct file_store store;
    int maps;            /* the recorded process's /proc/PID/maps, or -1 */
    GPtrArray *programs; /* the paths of those that have run, by number */
    GPtrArray *execs;    /* those that haven't failed, or not yet */
};

/* Call server_clear() even if it fails. */
bool server_open(struct server *server, const struct capture_request *request,
                 const struct capture_settings *settings, GError **error);
/* The value of -plugin for the program with this number. */
char *server_plugin_option(const struct server *server, unsigned program);
/* Says that a child has taken the recording over from the first process, and is still running. */
bool server_records_child(const struct server *server);
/* Stops answering, and says how the guest ended. The first process has ended with `status`. */
void server_close(struct server *server, int status, struct guest_ending *ending);
void server_clear(struct server *server);
AUTO_CLEARED(server, server_clear)
