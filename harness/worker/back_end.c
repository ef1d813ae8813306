#include "harness/worker/back_end.h"

#include "unwind/assist/assist.h"
#include "unwind/cached/cached.h"
#include "unwind/walk.h"

#include <dlfcn.h>

static const struct sw_unwinder *load_object(const char *path, GError **error)
{
    void *object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct sw_unwinder *unwinder = object ? dlsym(object, "stepwind_unwinder") : NULL;
    if (!unwinder)
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT, "%s", dlerror());
    else if (unwinder->abi != SW_UNWINDER_ABI)
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT,
                    "%s is written for version %u of the interface, and this is version %d", path,
                    unwinder->abi, SW_UNWINDER_ABI);
    else if (!unwinder->version || !unwinder->create || !unwinder->destroy || !unwinder->walk)
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT,
                    "%s leaves a function of stepwind_unwinder unset", path);
    else
        return unwinder;
    return NULL;
}

const struct sw_unwinder *back_end_load(const char *name, bool assisted, GError **error)
{
    static GSList *assists; /* kept for the life of the process, as the objects are */
    if (g_str_equal(name, "cached"))
        return &cached_unwinder;
    bool records = g_str_equal(name, "fp");
    const struct sw_unwinder *back_end =
        records ? &frame_pointer_unwinder : load_object(name, error);
    if (!back_end || !assisted)
        return back_end;
    struct assist assist = assist_back_end(back_end, !records);
    assists = g_slist_prepend(assists, g_memdup2(&assist, sizeof(assist)));
    return assists->data;
}
