#include "harness/audit/inputs.h"
#include "harness/command/baseline_flags.h"
#include "harness/command/guest_flags.h"
#include "harness/command/input.h"
#include "harness/command/outputs.h"
#include "harness/explain/disassembly.h"
#include "harness/names/functions.h"
#include "harness/report/audit_text.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/names.h"
#include "harness/support/process.h"
#include "harness/toolchain/build.h"

/* Each takes a run of objdump. The rest are named, and --at shows any. */
#define MAX_SHOWN_IN_FULL 3
#define MAX_EXCERPTS 100

static char *json_path, *wanted_function;
static gboolean whole_function;

static const GOptionEntry entries[] = {
    {"arch", 'a', 0, G_OPTION_ARG_FILENAME_ARRAY, &guest_flags.architectures,
     "Compile sources for these, and take only their files", "A,.."},
    {"cc", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.compiler, "Compile with this command",
     "COMMAND"},
    {"cflags", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.cflags,
     "Flags after those of the O2 profile", "FLAGS"},
    {"debug-dir", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.debug_directory,
     "Where separate debug files are", "DIR"},
    {"at", 0, 0, G_OPTION_ARG_FILENAME, &wanted_function, "Show this function's verdict in full",
     "FUNC"},
    {"whole-function", 0, 0, G_OPTION_ARG_NONE, &whole_function,
     "Show every instruction, however many", NULL},
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Write the results as JSON", "FILE"},
    {0},
};

struct auditing {
    struct tools *tools;
    struct results *results;
    struct expectations *expectations; /* NULL if there is no baseline to hold against */
    GHashTable *titles;                /* those of the cells */
    GString *in_full;
    unsigned shown, excerpts, refused, setting_status;
    bool found_function;
    GError *failure; /* the first that is no file's fault */
};

static bool prints(void)
{
    return g_strcmp0(json_path, "-") != 0;
}

static void refuse(struct auditing *auditing, const char *path, const GError *refusal)
{
    LIST_ADD(&auditing->results->files, struct audited_file, intern_text(path),
             .error = intern_text(refusal->message));
    auditing->refused++;
    if (error_status(refusal) != STATUS_BAD_INPUT && !auditing->failure)
        auditing->failure = g_error_copy(refusal);
    else
        say("%s: %s", path, refusal->message);
}

/* Two files may have one name, but two cells may not. */
static struct cell *add_cell(struct auditing *auditing, struct results *own,
                             const struct audited_file *file, const char *name, const char *module)
{
    bool sets_status = !chosen_modules() || matches_any(chosen_modules(), module);
    struct cell *cell = list_add(&own->cells, audited_cell(file, name, sets_status));
    for (int copy = 2; !g_hash_table_add(auditing->titles, (char *)cell_title(cell)); copy++)
        cell->test_case = intern_printf("%s (%d)", name, copy);
    auditing->setting_status += sets_status && cell_is_judged(cell);
    if (auditing->expectations && !auditing->failure)
        expectations_apply(auditing->expectations, own, &auditing->failure);
    return cell;
}

static bool is_news(const struct cell *cell, const struct mismatch *mismatch)
{
    g_autofree char *entry = baseline_entry_key(mismatch);
    FOR_EACH (const struct change, change, cell->changes)
        if (g_str_equal(change->entry, entry))
            return change->found > change->expected;
    return cell->status == CELL_FAIL && !cell->changes;
}

static void show_faults(struct auditing *auditing, struct audit *audit,
                        const struct audited_file *file, const struct cell *cell)
{
    g_autofree char *objdump =
        file->faults ? find_objdump(auditing->tools, audit->lone.file->arch) : NULL;
    struct screen screen = {auditing->in_full, colour_is_wanted()};
    FOR_EACH (struct mismatch, mismatch, cell->mismatches) {
        struct fault fault = {mismatch->key.function, mismatch->address, mismatch->instructions,
                              mismatch->key.cause, mismatch->key.name};
        bool news = is_news(cell, mismatch) && !baseline_flags.update;
        if (news && json_path && auditing->excerpts++ < MAX_EXCERPTS) {
            g_autoptr(GString) text = g_string_new(NULL);
            render_fault(&(struct screen){text, false}, audit, &fault, objdump, false);
            mismatch->excerpt = intern_text(text->str);
        }
        if (news && !wanted_function && prints() && auditing->shown++ < MAX_SHOWN_IN_FULL) {
            screen_newline(&screen);
            render_fault(&screen, audit, &fault, objdump, whole_function);
        }
    }
    FOR_EACH (const struct fault, fault, wanted_function ? file->faults : NULL) {
        if (!is_called(fault->function, fault->name, wanted_function))
            continue;
        auditing->found_function = true;
        screen_newline(&screen);
        render_fault(&screen, audit, fault, objdump, whole_function);
    }
}

/* One that is neither wrong nor left open is right. */
static void print_function(struct auditing *auditing, const struct audited_file *file,
                           struct elf_file *elf, bool has_fault)
{
    const GArray *places = function_entries(elf, wanted_function);
    uint64_t entry = places->len ? g_array_index(places, uint64_t, 0) : 0;
    const char *name = places->len ? function_at(elf, entry).name : NULL;
    bool is_open = print_open_function(file, wanted_function);
    auditing->found_function |= is_open || has_fault || name;
    if (is_open || has_fault || !name)
        return;
    const struct symbol *symbol = symbol_at(elf, entry);
    if (!is_called(symbol ? symbol->name : name, name, wanted_function))
        print_line(COLOUR_NONE, "%s goes by the name %s here.", wanted_function, name);
    else
        print_line(COLOUR_NONE, "%s is right.", name);
}

static void audit_input(void *argument, const struct audit_input *input)
{
    struct auditing *auditing = argument;
    g_autoptr(GError) refusal = NULL;
    progress_show("auditing: %s", input->name);
    g_autoptr(audit) audit = input->file ? audit_new(input->file, &refusal) : NULL;
    if (!audit)
        return refuse(auditing, input->path, refusal ? refusal : input->refusal);
    g_autoptr(results) own = results_new();
    struct audited_file *file =
        LIST_ADD(&own->files, struct audited_file, .path = intern_text(input->path));
    audit_describe(audit, input->names, file);
    struct cell *cell = add_cell(auditing, own, file, input->name, input->file->name);
    size_t length = auditing->in_full->len;
    if (baseline_flags.update && cell->status == CELL_FAIL)
        cell->status = CELL_XFAIL;
    show_faults(auditing, audit, file, cell);
    progress_clear();
    if (prints())
        print_audited(file, cell);
    if (prints() && wanted_function)
        print_function(auditing, file, input->file, auditing->in_full->len > length);
    results_append(auditing->results, own);
}

static char *compile(struct tools *tools, const struct arch *arch, char *source,
                     const char *directory, GError **error)
{
    g_autoptr(catalogue) catalogue = catalogue_load(NULL, error);
    g_autoptr(GPtrArray) components = arguments_new();
    struct recipe recipe = {tools,
                            arch,
                            catalogue ? catalogue_profile(catalogue, "O2", error) : NULL,
                            "source.o",
                            (char *[]){source, NULL},
                            .cflags = guest_flags.cflags,
                            .compiler = guest_flags.compiler,
                            .object = true};
    components_add(components, "gcc", arch);
    if (!recipe.profile || !tools_set_up(tools, components, error))
        return NULL;
    char *object = build_guest(&recipe, directory, error);
    if (!object)
        g_prefix_error(error, "doesn't compile for %s: ", arch->name);
    return object;
}

/* A compiler of the user's has one architecture, whatever it is. */
static void audit_source(struct auditing *auditing, struct input_search *search, char *source)
{
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GPtrArray) arches =
        input_architectures(search->tools, (char *[]){source, NULL}, &refusal);
    g_autofree char *directory = arches ? scratch_directory(&refusal) : NULL;
    for (unsigned i = 0; directory && !refusal && i < arches->len; i++) {
        g_autofree char *object =
            compile(search->tools, arches->pdata[i], source, directory, &refusal);
        if (object)
            search_input(search, object, source);
    }
    if (refusal)
        refuse(auditing, source, refusal);
}

static bool check_operands(char *const *operands, GError **error)
{
    bool has_source = false;
    for (char *const *operand = operands; *operand; operand++)
        has_source |= is_source_name(*operand);
    if (!operands[0])
        return fail(error, STATUS_BAD_INPUT,
                    "name a source, a program, a library, an object, an archive, a .deb or a "
                    "directory");
    return has_source || (!guest_flags.cflags && !guest_flags.compiler) ||
           fail(error, STATUS_BAD_INPUT, "--%s applies only to sources, and none is given",
                guest_flags.cflags ? "cflags" : "cc");
}

static void print_ending(const struct auditing *auditing, const struct input_search *search)
{
    print_audit_totals(auditing->results->files);
    if (search->foreign || search->empty)
        printf("Passed over: %u for other architectures, %u with no machine code\n",
               search->foreign, search->empty);
    printf("%s", auditing->in_full->str);
    if (auditing->shown > MAX_SHOWN_IN_FULL)
        printf("\n--at FUNC shows any of the other %u in full.\n",
               auditing->shown - MAX_SHOWN_IN_FULL);
}

static enum status conclude(struct auditing *auditing, GError **error)
{
    struct results *results = auditing->results;
    if (!pass_on(error, g_steal_pointer(&auditing->failure)))
        return STATUS_BAD_INPUT;
    g_autoptr(expectations) updated = baseline_flags.update ? chosen_expectations() : NULL;
    if (updated && !expectations_update(updated, results, COVERS_CHOSEN_CASES, error))
        return STATUS_BAD_INPUT;
    if (updated)
        say("the baselines in %s are updated", baseline_flags.directory);
    if (json_path && !results_write(results, json_path, error))
        return STATUS_BAD_INPUT;
    if (auditing->refused)
        return STATUS_BAD_INPUT;
    if (!auditing->setting_status)
        return fail(error, STATUS_BAD_INPUT, "nothing could be judged: %s",
                    !results->cells    ? "there is no code for stepwind's architectures"
                    : chosen_modules() ? "no file that --module matches has a row to decide"
                                       : "there is no row of CFI to decide");
    if (wanted_function && !auditing->found_function && prints())
        return fail(error, STATUS_BAD_INPUT, "no function is named '%s'", wanted_function);
    return results_status(results);
}

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {entries, module_options, baseline_options, NULL};
    char **operands;
    if (!parse_options(invocation, tables, &operands, error) || !check_operands(operands, error) ||
        !check_guest_flags(error) || !CHECK_OUTPUTS(operands, error, json_path) ||
        !check_own_baseline_flags(error))
        return STATUS_BAD_INPUT;
    if (*invocation->guest_arguments)
        return fail(error, STATUS_BAD_INPUT, "audit runs nothing, so nothing may follow --");
    g_autoptr(GPtrArray) arches = choose_architectures(guest_flags.architectures, error);
    if (!arches)
        return STATUS_BAD_INPUT;
    g_autoptr(results) results = results_new();
    g_autoptr(expectations) expectations =
        baseline_flags.directory && !baseline_flags.update ? chosen_expectations() : NULL;
    g_autoptr(GHashTable) titles = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) in_full = g_string_new(NULL);
    struct auditing auditing = {invocation->tools, results, expectations, titles,
                                .in_full = in_full};
    struct input_search search = {invocation->tools, arches, guest_flags.debug_directory,
                                  audit_input, .data = &auditing};
    for (char **operand = operands; *operand && !auditing.failure; operand++) {
        if (is_source_name(*operand) && g_file_test(*operand, G_FILE_TEST_IS_REGULAR))
            audit_source(&auditing, &search, *operand);
        else
            search_input(&search, *operand, *operand);
    }
    if (prints())
        print_ending(&auditing, &search);
    return conclude(&auditing, error);
}

const struct command audit_command = {
    "audit",
    "SOURCE|ELF|OBJECT|ARCHIVE|DEB|DIR..",
    "Check the CFI of every instruction, without running anything.\n"
    "A function is right, wrong, undecided or without CFI. The status is 1 if one is wrong.",
    "  stepwind audit memcpy.S --arch arm64\n"
    "  stepwind audit libz.so.1 --at inflate\n"
    "  stepwind audit libssl3t64_3.5.1-1_riscv64.deb --json ssl.json\n"
    "  stepwind audit build --module 'libmine*' --baseline known\n",
    run,
};
