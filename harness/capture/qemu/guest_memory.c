#include "harness/capture/qemu/guest_memory.h"

#include <elf.h>
#include <qemu-plugin.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define KNOWN_PAGES 64

static uintptr_t guest_base;
static _Atomic uint64_t generation = 1;

static __thread struct {
    GByteArray *buffer;
    struct {
        uint64_t page, generation;
    } readable[KNOWN_PAGES];
} own;

/* The ELF files that the guest has mapped, as GBytes by inode. */
static GHashTable *images;
G_LOCK_DEFINE_STATIC(images);

void guest_memory_set_base(uintptr_t base)
{
    guest_base = base;
}

void guest_memory_changed(void)
{
    generation++;
}

void guest_memory_end_thread(void)
{
    g_clear_pointer(&own.buffer, g_byte_array_unref);
}

/* QEMU would open /proc/self/mem to read a guard page, so those are found out first. */
static bool is_readable(uint64_t page)
{
    __typeof__(own.readable[0]) *known = &own.readable[page / GUEST_PAGE_SIZE % KNOWN_PAGES];
    uint64_t now = generation;
    if (known->page == page && known->generation == now)
        return true;
    uint8_t byte;
    struct iovec to = {&byte, 1}, from = {GSIZE_TO_POINTER(page + guest_base), 1};
    if (process_vm_readv(gettid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT)
        return false;
    known->page = page;
    known->generation = now;
    return true;
}

bool guest_memory_read(void *client, uint64_t address, void *buffer, size_t size)
{
    (void)client;
    if (size == 0)
        return true;
    for (uint64_t page = address & -GUEST_PAGE_SIZE; page < address + size; page += GUEST_PAGE_SIZE)
        if (!is_readable(page))
            return false;
    if (!own.buffer)
        own.buffer = g_byte_array_new();
    if (!qemu_plugin_read_memory_vaddr(address, own.buffer, size))
        return false;
    memcpy(buffer, own.buffer->data, size);
    return true;
}

/* A mapping of our own keeps the whole file, after the guest has closed and removed it. */
void guest_memory_note_file(int fd, bool executable)
{
    struct stat status;
    char magic[SELFMAG];
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || (!executable && status.st_nlink) ||
        pread(fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
        return;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fd, false, NULL);
    if (!mapped)
        return;
    G_LOCK(images);
    if (!images)
        images = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(images, GSIZE_TO_POINTER(status.st_ino), g_mapped_file_get_bytes(mapped));
    G_UNLOCK(images);
}

static GBytes *image_of(uint64_t inode)
{
    G_LOCK(images);
    GBytes *image = images ? g_hash_table_lookup(images, GSIZE_TO_POINTER(inode)) : NULL;
    if (image)
        g_bytes_ref(image);
    G_UNLOCK(images);
    return image;
}

bool guest_memory_find(void *client, uint64_t address, struct mapping *mapping)
{
    g_autoptr(GVariant) text = client_ask(client, ASK_MAPS, g_variant_new("()"), NULL);
    if (!text || !mapping_from_text(g_variant_get_bytestring(text), address + guest_base, mapping))
        return false;
    mapping->start = MAX(mapping->start, guest_base) - guest_base;
    mapping->end -= guest_base;
    if (mapping->path && g_str_has_suffix(mapping->path, DELETED_SUFFIX))
        mapping->image = image_of(mapping->inode);
    return true;
}
