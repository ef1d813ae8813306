/*
 * Maps the recorded program, and answers for it whatever a library asks the loader or /proc. The
 * linker's --wrap sends those calls here.
 */
#include "unwind/replayer/replayer.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start;
int __real_open(const char *path, int flags, ...);

static ElfW(Phdr) own_headers[2];

static int open_workers_file(uint64_t file)
{
    char path[64];
    if (file == MAILBOX_NONE) {
        errno = ENOENT;
        return -1;
    }
    snprintf(path, sizeof(path), "/proc/%d/fd/%d", (int)number(MAILBOX->worker_id),
             (int)number(file));
    return __real_open(path, O_RDONLY);
}

void modules_map(size_t first)
{
    for (size_t i = first; i < number(MAILBOX->mapping_count); i++) {
        const struct mailbox_mapping *mapping = &MAILBOX->mappings[i];
        int file = open_workers_file(mapping->file);
        int kind = mapping->file == MAILBOX_NONE ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
        if (mmap((void *)number(mapping->address), number(mapping->size), PROT_READ,
                 kind | MAP_FIXED, file, (off_t)number(mapping->offset)) == MAP_FAILED)
            refuse("QEMU can't map the recorded memory");
        close(file);
    }
}

void modules_unmap(void)
{
    const uintptr_t lowest = 4096;
    munmap((void *)lowest, REPLAYER_START - lowest);
    munmap((void *)REPLAYER_END, number(MAILBOX->target.memory_end) - REPLAYER_END);
}

struct dl_phdr_info modules_replayer(void)
{
    return (struct dl_phdr_info){
        .dlpi_name = "",
        .dlpi_phdr = (const void *)((const char *)&__ehdr_start + __ehdr_start.e_phoff),
        .dlpi_phnum = __ehdr_start.e_phnum};
}

void modules_add_own(const void *start, const void *end, const void *eh_frame_hdr)
{
    own_headers[0] = (ElfW(Phdr)){.p_type = PT_LOAD,
                                  .p_vaddr = (uintptr_t)start,
                                  .p_memsz = (const char *)end - (const char *)start};
    own_headers[1] =
        (ElfW(Phdr)){.p_type = PT_GNU_EH_FRAME, .p_vaddr = (uintptr_t)eh_frame_hdr, .p_memsz = 20};
}

static size_t module_count(void)
{
    return number(MAILBOX->module_count) + 2;
}

/* The recorded ones, then the range of modules_add_own(), and then the replayer that holds it. */
static struct dl_phdr_info module_info(size_t index)
{
    const struct mailbox_module *module = &MAILBOX->modules[index];
    if (index + 2 < module_count())
        return (struct dl_phdr_info){.dlpi_addr = number(module->bias),
                                     .dlpi_name = module->path,
                                     .dlpi_phdr = (const void *)module->headers,
                                     .dlpi_phnum = number(module->header_count)};
    if (index + 1 < module_count())
        return (struct dl_phdr_info){.dlpi_name = "", .dlpi_phdr = own_headers, .dlpi_phnum = 2};
    return modules_replayer();
}

int __wrap_dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
    /* libgcc would otherwise keep the replayer's segment, and miss the range that lies in it. */
    static unsigned long long changes;
    int result = 0;
    changes += own_headers[0].p_memsz > 0;
    for (size_t i = 0; i < module_count() && !result; i++) {
        struct dl_phdr_info info = module_info(i);
        info.dlpi_adds = changes;
        result = visit(&info, sizeof(info), data);
    }
    return result;
}

#ifdef DLFO_STRUCT_HAS_EH_DBASE
static const ElfW(Phdr) * tables_header(const struct dl_phdr_info *info)
{
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            return &info->dlpi_phdr[i];
    return NULL;
}

static bool find_in(size_t index, uintptr_t start, uintptr_t end, void *address,
                    struct dl_find_object *found)
{
    if ((uintptr_t)address < start || (uintptr_t)address >= end)
        return false;
    struct dl_phdr_info info = module_info(index);
    const ElfW(Phdr) *tables = tables_header(&info);
    found->dlfo_flags = 0;
    found->dlfo_map_start = (void *)start;
    found->dlfo_map_end = (void *)end;
    found->dlfo_link_map = NULL;
    found->dlfo_eh_frame = tables ? (void *)(info.dlpi_addr + tables->p_vaddr) : NULL;
    return true;
}

int __wrap__dl_find_object(void *address, struct dl_find_object *found)
{
    size_t recorded = number(MAILBOX->module_count);
    for (size_t i = 0; i < recorded; i++)
        if (find_in(i, number(MAILBOX->modules[i].start), number(MAILBOX->modules[i].end), address,
                    found))
            return 0;
    uintptr_t own = own_headers[0].p_vaddr;
    return find_in(recorded, own, own + own_headers[0].p_memsz, address, found) ||
                   find_in(recorded + 1, REPLAYER_START, REPLAYER_END, address, found)
               ? 0
               : -1;
}

/* LLVM's libunwind finds that function by its name. */
void *__wrap_dlsym(void *handle, const char *name)
{
    (void)handle;
    return strcmp(name, "_dl_find_object") == 0 ? (void *)__wrap__dl_find_object : NULL;
}
#endif

/* Any other name in a module's directory is its debug file. No file of the host's can be had. */
int __wrap_open(const char *path, int flags, ...)
{
    size_t prefix = strlen(MODULE_DIRECTORY);
    (void)flags;
    if (fnmatch("/proc/*/maps", path, FNM_PATHNAME) == 0)
        return open_workers_file(MAILBOX->maps_file);
    size_t index =
        strncmp(path, MODULE_DIRECTORY, prefix) == 0 ? strtoul(path + prefix, NULL, 10) : SIZE_MAX;
    if (index >= number(MAILBOX->module_count))
        return open_workers_file(MAILBOX_NONE);
    const struct mailbox_module *module = &MAILBOX->modules[index];
    return open_workers_file(strcmp(path, module->path) == 0 ? module->file : module->debug_file);
}

/* The replayer's start-up code would give libgcc tables that no recorded program has. */
void __wrap___register_frame_info(const void *tables, void *object)
{
    (void)tables, (void)object;
}
