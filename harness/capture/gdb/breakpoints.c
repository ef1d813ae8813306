#include "harness/capture/gdb/breakpoints.h"

#include <inttypes.h>

static bool is_readable(struct remote *remote, uint64_t address)
{
    uint8_t byte;
    return remote_read(remote, address, &byte, 1);
}

static const char *ask_stub(struct remote *remote, char verb, uint64_t address)
{
    return connection_ask(&remote->connection, "%c0,%" PRIx64 ",%x", verb, address,
                          remote->arch->instruction_alignment);
}

static bool write_breakpoint(struct remote *remote, struct breakpoint *breakpoint)
{
    const struct arch *arch = remote->arch;
    uint8_t trap[sizeof(breakpoint->replaced)];
    if (!arch->breakpoint)
        return connection_fail(&remote->connection, STATUS_BAD_INPUT,
                               "this gdb stub has no breakpoints");
    arch_put_integer(arch, trap, arch->instruction_alignment, arch->breakpoint);
    return remote_read(remote, breakpoint->address, breakpoint->replaced,
                       arch->instruction_alignment) &&
           remote_try_write(remote, breakpoint->address, trap, arch->instruction_alignment);
}

static bool set(struct remote *remote, struct breakpoint *breakpoint)
{
    if (!remote->writes_breakpoints) {
        const char *reply = ask_stub(remote, 'Z', breakpoint->address);
        if (reply[0])
            return g_str_equal(reply, "OK");
        remote->writes_breakpoints = true;
    }
    return write_breakpoint(remote, breakpoint);
}

static bool unset(struct remote *remote, const struct breakpoint *breakpoint)
{
    if (remote->writes_breakpoints)
        return remote_try_write(remote, breakpoint->address, breakpoint->replaced,
                                remote->arch->instruction_alignment);
    return g_str_equal(ask_stub(remote, 'z', breakpoint->address), "OK");
}

static bool is_inserted(const struct remote *remote, uint64_t address)
{
    for (unsigned i = 0; i < remote->breakpoints->len; i++)
        if (g_array_index(remote->breakpoints, struct breakpoint, i).address == address)
            return true;
    return false;
}

void breakpoints_insert(struct remote *remote, const uint64_t *addresses, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct breakpoint breakpoint = {.address = addresses[i]};
        if (is_inserted(remote, breakpoint.address))
            continue;
        if (set(remote, &breakpoint))
            g_array_append_val(remote->breakpoints, breakpoint);
        else if (is_readable(remote, breakpoint.address))
            connection_fail(&remote->connection, STATUS_BROKEN_TOOLS,
                            "the gdb stub can't set a breakpoint at %#" PRIx64, breakpoint.address);
    }
}

/* The guest may have unmapped the code meanwhile. */
void breakpoints_remove_copies(struct remote *remote)
{
    for (unsigned i = 0; i < remote->breakpoints->len; i++) {
        const struct breakpoint *one = &g_array_index(remote->breakpoints, struct breakpoint, i);
        if (!unset(remote, one) && is_readable(remote, one->address))
            connection_fail(&remote->connection, STATUS_BROKEN_TOOLS,
                            "the gdb stub can't remove a breakpoint at %#" PRIx64, one->address);
    }
}

void breakpoints_remove(struct remote *remote)
{
    breakpoints_remove_copies(remote);
    if (!remote_failed(remote))
        breakpoints_forget(remote);
}

void breakpoints_forget(struct remote *remote)
{
    g_array_set_size(remote->breakpoints, 0);
}
