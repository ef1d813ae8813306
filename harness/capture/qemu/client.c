#include "harness/capture/qemu/client.h"

#include "unwind/symbols.h"

GVariant *client_ask(struct client *client, enum question kind, GVariant *content, GError **error)
{
    return channel_ask(client->channel, g_variant_new("(uv)", kind, content), error);
}

void client_tell(struct client *client, enum question kind, GVariant *content)
{
    g_variant_unref(client_ask(client, kind, content, NULL));
}

/* The symbols come ready, since libdw needs a descriptor to read those of a debug file. */
static struct elf_file *fetch_file(struct client *client, unsigned number, GError **error)
{
    g_autoptr(GVariant) answer = client_ask(client, ASK_FILE, g_variant_new_uint32(number), error);
    const char *name;
    gboolean vdso;
    if (!answer)
        return NULL;
    g_variant_get(answer, "(^&ayb@ay@ay)", &name, &vdso, NULL, NULL);
    g_autoptr(GBytes) image = bytes_of_child(answer, 2), symbols = bytes_of_child(answer, 3);
    struct elf_file *file = elf_file_new(name, image, error);
    if (!file)
        return NULL;
    file->vdso = vdso;
    symbols_unpack(file, symbols);
    g_hash_table_insert(client->files, GUINT_TO_POINTER(number), file);
    return file;
}

static bool add_file(struct store *store, const char *path, GBytes *image,
                     struct stored_file *stored, GError **error)
{
    struct client *client = (struct client *)store;
    g_autoptr(GBytes) content = image ? g_bytes_ref(image) : g_bytes_new(NULL, 0);
    g_autoptr(GVariant) answer =
        client_ask(client, ASK_ADD_FILE,
                   g_variant_new("(^ay@ay)", path ? path : "", variant_of_bytes(content)), error);
    int number;
    gboolean is_program;
    if (!answer)
        return false;
    g_variant_get(answer, "(ib)", &number, &is_program);
    *stored = (struct stored_file){g_hash_table_lookup(client->files, GINT_TO_POINTER(number)),
                                   number, is_program};
    if (number >= 0 && !stored->file)
        stored->file = fetch_file(client, number, error);
    return number < 0 || stored->file;
}

static bool add_batch(struct store *store, GVariant *packed, GError **error)
{
    g_autoptr(GVariant) answer = client_ask((struct client *)store, ASK_ADD_BATCH, packed, error);
    return answer;
}

bool client_init(struct client *client, int channel_id)
{
    *client = (struct client){
        {add_file, add_batch}, channel_attach(channel_id), g_hash_table_new(NULL, NULL)};
    return client->channel;
}
