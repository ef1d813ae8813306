/* The library's one-time set-up, and address spaces. */
#include "libunwind_i.h"

HIDDEN atomic_bool tdep_init_done;

/* The generic sources compare address spaces with this one, which stays null. */
unw_addr_space_t unw_local_addr_space;

static void init_once(void)
{
    sigfillset(&unwi_full_mask);
    mi_init();
    dwarf_init();
    atomic_store(&tdep_init_done, true);
}

HIDDEN void tdep_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_once);
}

unw_addr_space_t unw_create_addr_space(unw_accessors_t *accessors, int byte_order)
{
    if (byte_order != 0 && byte_order != UNW_LITTLE_ENDIAN)
        return NULL;
    unw_addr_space_t space = calloc(1, sizeof(*space));
    if (space)
        space->acc = *accessors;
    return space;
}
