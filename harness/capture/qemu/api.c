#include "harness/capture/qemu/api.h"

#include "harness/capture/qemu/plugin_option.h"

#include <stdio.h>
#include <string.h>

/* A function that can be cast to any other. */
typedef void any_function(void);

QEMU_PLUGIN_EXPORT int qemu_plugin_version = OLDEST_API;

static const struct api_callbacks *callbacks;

/*
 * QEMU checks the version before it passes any option, so this finds its own on the command line.
 * glibc gives a library's constructors the arguments of main().
 */
static __attribute__((constructor)) void declare_version(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i++) {
        if (!g_str_equal(argv[i], "-plugin") || !strstr(argv[i + 1], API_OPTION))
            continue;
        if (strstr(argv[i + 1], API_OPTION G_STRINGIFY(NEWEST_API)))
            qemu_plugin_version = NEWEST_API;
        return;
    }
}

bool api_is_known(const qemu_info_t *info)
{
    if (info->version.cur >= OLDEST_API && info->version.cur <= NEWEST_API)
        return true;
    (void)fprintf(stderr, UNKNOWN_API " %d, and stepwind knows %d to %d\n", info->version.cur,
                  OLDEST_API, NEWEST_API);
    return false;
}

static void on_translation_4(qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
    (void)id;
    callbacks->translation(block);
}

static void on_translation_7(struct qemu_plugin_tb *block, void *unused)
{
    (void)unused;
    callbacks->translation(block);
}

static void on_syscall_7(unsigned cpu, int64_t number, uint64_t a1, uint64_t a2, uint64_t a3,
                         uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8,
                         void *unused)
{
    (void)cpu, (void)unused;
    callbacks->syscall(number, (const uint64_t[]){a1, a2, a3, a4, a5, a6, a7, a8});
}

static void on_syscall_4(qemu_plugin_id_t id, unsigned cpu, int64_t number, uint64_t a1,
                         uint64_t a2, uint64_t a3, uint64_t a4, uint64_t a5, uint64_t a6,
                         uint64_t a7, uint64_t a8)
{
    (void)id;
    on_syscall_7(cpu, number, a1, a2, a3, a4, a5, a6, a7, a8, NULL);
}

static void on_return_7(unsigned cpu, int64_t number, int64_t result, void *unused)
{
    (void)cpu, (void)unused;
    callbacks->syscall_return(number, result);
}

static void on_return_4(qemu_plugin_id_t id, unsigned cpu, int64_t number, int64_t result)
{
    (void)id;
    on_return_7(cpu, number, result, NULL);
}

/*
 * Version 7 added a last parameter to each function that registers a callback. On every host of
 * QEMU's, a function may be passed more arguments than it takes. That also suits the callbacks that
 * take none.
 */
static void add_callback(any_function *function, qemu_plugin_id_t id, any_function *callback)
{
    ((void (*)(qemu_plugin_id_t, any_function *, void *))function)(id, callback, NULL);
}

#define REGISTER(event, id, callback) \
    add_callback((any_function *)qemu_plugin_register_##event##_cb, id, callback)
#define EITHER(name) \
    (qemu_plugin_version == NEWEST_API ? (any_function *)name##_7 : (any_function *)name##_4)

void api_register(qemu_plugin_id_t id, const struct api_callbacks *own)
{
    callbacks = own;
    REGISTER(vcpu_tb_trans, id, EITHER(on_translation));
    REGISTER(vcpu_syscall, id, EITHER(on_syscall));
    REGISTER(vcpu_syscall_ret, id, EITHER(on_return));
    REGISTER(flush, id, own->flush);
    REGISTER(vcpu_exit, id, own->thread_exit);
    REGISTER(atexit, id, own->process_exit);
}
