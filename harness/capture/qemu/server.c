#include "harness/capture/qemu/server.h"

#include "harness/capture/qemu/command_line.h"
#include "harness/capture/qemu/exec_target.h"
#include "harness/capture/qemu/qemu.h"
#include "harness/capture/qemu/questions.h"
#include "harness/support/process.h"
#include "unwind/symbols.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/pidfd.h>
#include <unistd.h>

struct attempted_exec {
    pid_t process; /* 0 once it can no longer be withdrawn */
    struct guest_exec exec;
};

/* The file is opened now, since a guest that changes its user may forbid that later. */
static GVariant *record_process(struct server *server, pid_t process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", process);
    if (server->maps >= 0)
        close(server->maps);
    server->maps = open(path, O_RDONLY | O_CLOEXEC);
    server->end.channel->recorded = process;
    return NULL;
}

static GVariant *read_maps(const struct server *server)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char part[BUFSIZ];
    lseek(server->maps, 0, SEEK_SET);
    for (ssize_t size; (size = read(server->maps, part, sizeof(part))) > 0;)
        g_string_append_len(text, part, size);
    return g_variant_new_bytestring(text->str);
}

static GVariant *add_file(struct server *server, GVariant *content, GError **error)
{
    struct store *store = &server->store.store;
    g_autoptr(GBytes) image = bytes_of_child(content, 1);
    bool has_image = g_bytes_get_size(image);
    const char *path;
    struct stored_file stored;
    g_variant_get_child(content, 0, "^&ay", &path);
    if (!store->add_file(store, path[0] || !has_image ? path : NULL, has_image ? image : NULL,
                         &stored, error))
        return NULL;
    return g_variant_new("(ib)", stored.file ? (int)stored.number : -1, stored.is_program);
}

static GVariant *describe_file(struct elf_file *file)
{
    g_autoptr(GBytes) symbols = symbols_pack(file);
    return g_variant_new("(^ayb@ay@ay)", file->name, file->vdso, variant_of_bytes(file->image),
                         variant_of_bytes(symbols));
}

/* Only a process's latest exec can fail. That of the target's program is named even if it does. */
static void note_exec(struct server *server, pid_t process, const char *path,
                      enum exec_outcome outcome)
{
    LIST_ADD(&server->execs, struct attempted_exec, outcome == EXEC_UNFOLLOWED ? 0 : process,
             {intern_text(path), outcome});
}

static void settle_exec(struct server *server, pid_t process, bool failed)
{
    for (unsigned i = list_length(server->execs); i-- > 0;) {
        struct attempted_exec *attempt = server->execs->pdata[i];
        if (attempt->process != process)
            continue;
        attempt->process = 0;
        if (failed)
            g_ptr_array_remove_index(server->execs, i);
        return;
    }
}

/* QEMU hands its guest the settings of -E in reverse order. */
static GVariant *emulator_for(struct server *server, const struct exec_target *target,
                              char **environment)
{
    g_autofree char *found = g_find_program_in_path(server->request->emulator);
    g_autofree char *emulator = g_canonicalize_filename(found ? found : "", NULL);
    g_autofree char *option = server_plugin_option(server, server->programs->len);
    g_autoptr(GPtrArray) settings = arguments_new();
    for (unsigned i = g_strv_length(environment); i-- > 0;)
        if (strchr(environment[i], '='))
            arguments_add(settings, environment[i], NULL);
    g_ptr_array_add(server->programs, g_strdup(target->program));

    struct capture_request request = *server->request;
    request.emulator = emulator;
    request.arguments = (char **)target->arguments->pdata + 1;
    request.environment = (char **)settings->pdata;
    g_autoptr(GPtrArray) command =
        qemu_command(&request, target->program, target->arguments->pdata[0], "-plugin", option);
    g_auto(GStrv) inherited = qemu_environment(&request);
    return g_variant_new("(^aay^aay)", command->pdata, inherited);
}

static GVariant *prepare_exec(struct server *server, GVariant *content)
{
    struct exec_context context = {server->request->arch, server->settings.sysroot, 0, NULL, NULL};
    g_autofree char *directory = NULL, *path = NULL;
    g_auto(GStrv) arguments = NULL, environment = NULL;
    g_auto(exec_target) target = {0};
    unsigned program;
    gboolean able;
    g_variant_get(content, EXEC_QUESTION, &context.process, &program, &able, &directory, &path,
                  &arguments, &environment);
    context.program = server->programs->pdata[MIN(program, server->programs->len - 1)];
    context.directory = directory;
    exec_target_find(&target, &context, path, arguments);
    const char *shown = path[0] ? path : directory;
    bool recorded = context.process == server->end.channel->recorded;

    settle_exec(server, context.process, false);
    if (able && target.kind == EXEC_OF_TARGET) {
        note_exec(server, context.process, shown, recorded ? EXEC_FOLLOWED : EXEC_IN_CHILD);
        return emulator_for(server, &target, environment);
    }
    if (target.kind != EXEC_OF_OTHER)
        note_exec(server, context.process, shown, EXEC_UNFOLLOWED);
    note_exec(server, context.process, shown, EXEC_HOST);
    return g_variant_new("(^aay^aay)", (char *[]){NULL}, (char *[]){NULL});
}

static GVariant *answer(void *context, GVariant *question, GError **error)
{
    struct server *server = context;
    g_autoptr(GVariant) content = NULL;
    unsigned kind, number;
    pid_t process;
    g_variant_get(question, "(uv)", &kind, &content);
    switch ((enum question)kind) {
    case ASK_RECORD:
        g_variant_get(content, "(iu)", &process, &number);
        if (number < server->programs->len)
            file_store_set_program(&server->store, server->programs->pdata[number]);
        settle_exec(server, process, false);
        return record_process(server, process);
    case ASK_MAPS:
        return read_maps(server);
    case ASK_ADD_FILE:
        return add_file(server, content, error);
    case ASK_FILE:
        number = g_variant_get_uint32(content);
        return number < server->store.files->len ? describe_file(server->store.files->pdata[number])
                                                 : NULL;
    case ASK_ADD_BATCH:
        writer_add_packed(server->store.writer, content, error);
        break;
    case ASK_EXEC:
        return prepare_exec(server, content);
    case ASK_EXEC_FAILED:
        settle_exec(server, g_variant_get_int32(content), true);
        break;
    }
    return NULL;
}

bool server_open(struct server *server, const struct capture_request *request,
                 const struct capture_settings *settings, GError **error)
{
    *server = (struct server){.request = request,
                              .settings = *settings,
                              .maps = -1,
                              .programs = g_ptr_array_new_with_free_func(g_free),
                              .execs = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(server->programs, g_strdup(settings->program));
    file_store_init(&server->store, request->arch, &server->settings);
    if (!channel_open(&server->end, answer, server, error))
        return false;
    struct channel *channel = server->end.channel;
    g_strlcpy(channel->arch, request->arch->name, sizeof(channel->arch));
    channel->settings = *settings;
    return true;
}

char *server_plugin_option(const struct server *server, unsigned program)
{
    g_autofree char *start = qemu_plugin_option(server->request->needs_newest_api);
    return g_strdup_printf("%s,channel=%d,program=%u", start, server->end.id, program);
}

bool server_records_child(const struct server *server)
{
    pid_t recorded = abs(server->end.channel->recorded);
    if (!recorded || recorded == server->end.channel->first)
        return false;
    struct pollfd ended = {pidfd_open(recorded, 0), POLLIN, 0};
    bool running = ended.fd < 0 ? kill(recorded, 0) == 0 : poll(&ended, 1, 0) == 0;
    if (ended.fd >= 0)
        close(ended.fd);
    return running || abs(server->end.channel->recorded) != recorded;
}

/* QEMU tells the plugin of any other signal. Only its own parent knows how a child ended. */
void server_close(struct server *server, int status, struct guest_ending *ending)
{
    const struct channel *channel = server->end.channel;
    channel_close(&server->end);
    guest_ending_set_status(ending, status);
    ending->end_missing = !channel->outcome.finished &&
                          (abs(channel->recorded) != channel->first || is_sigkill(status));
    if (channel->outcome.replaced)
        ending->end = END_EXEC;
    FOR_EACH (const struct attempted_exec, attempt, server->execs) {
        bool never_started = attempt->process && attempt->exec.outcome == EXEC_FOLLOWED;
        guest_ending_add_exec(ending, attempt->exec.path,
                              never_started ? EXEC_UNFOLLOWED : attempt->exec.outcome);
    }
}

void server_clear(struct server *server)
{
    if (!server->request)
        return;
    channel_server_clear(&server->end);
    file_store_clear(&server->store);
    if (server->maps >= 0)
        close(server->maps);
    g_ptr_array_unref(server->programs);
    g_ptr_array_unref(server->execs);
}
