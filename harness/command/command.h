/* The commands, and the parsing that they share. */
#pragma once

#include "harness/toolchain/tools.h"

struct invocation {
    const struct command *command;
    char **arguments;       /* from the command's name up to any `--` */
    char **guest_arguments; /* after it */
    bool as_runner;         /* the operand came after it too, as from a test runner */
    bool lends_output;      /* the command leaves standard output to the guest */
    struct tools *tools;
};

/* One returns its exit status, which is ignored if it sets the error. */
struct command {
    const char *name, *operands, *summary, *examples;
    enum status (*run)(struct invocation *invocation, GError **error);
};

/*
 * Parses the options of a list of tables that ends with NULL. Operands are refused unless there is
 * somewhere to put them. Text options are G_OPTION_ARG_FILENAME, so that no locale can refuse them.
 */
bool parse_options(struct invocation *invocation, const GOptionEntry *const *tables,
                   char ***operands, GError **error);
