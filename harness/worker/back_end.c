#include "harness/worker/back_end.h"

#include "unwind/walk.h"

#include <dlfcn.h>

static const struct sw_unwinder *load_object(const char *path, GError **error)
{
    void *object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct sw_unwinder *unwinder = object ? dlsym(object, "stepwind_unwinder") : NULL;
    if (!unwinder)
        return fail_null(error, STATUS_BAD_INPUT, "%s", dlerror());
    if (unwinder->abi != SW_UNWINDER_ABI)
        return fail_null(error, STATUS_BAD_INPUT,
                         "%s is written for version %u of the interface, and this is version %d",
                         path, unwinder->abi, SW_UNWINDER_ABI);
    if (!unwinder->version || !unwinder->create || !unwinder->destroy || !unwinder->walk)
        return fail_null(error, STATUS_BAD_INPUT, "%s leaves a function of stepwind_unwinder unset",
                         path);
    return unwinder;
}

const struct sw_unwinder *back_end_load(const char *name, bool assisted, GError **error)
{
    static struct assist assist; /* a worker has one unwinder, for all its life */
    if (g_str_equal(name, "cached"))
        return &cached_unwinder;
    bool records = g_str_equal(name, "fp");
    const struct sw_unwinder *back_end =
        records ? &frame_pointer_unwinder : load_object(name, error);
    if (!back_end || !assisted)
        return back_end;
    assist = assist_back_end(back_end, !records);
    return &assist.unwinder;
}
