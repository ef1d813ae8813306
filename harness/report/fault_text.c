/* A fault that `audit` has proved: the row beside the truth, the code, a path, and the mend. */
#include "harness/report/audit_text.h"

#include "harness/audit/account.h"
#include "harness/explain/cfi_text.h"
#include "harness/report/explanation_text.h"

#define MAX_LEGS_SHOWN 12
#define MAX_REGISTERS_SHOWN 6

static const char *sum_text(const struct arch *arch, const char *base, struct value sum)
{
    const char *text = offset_text(base, sum.offset);
    return sum.vectors ? intern_printf("%s * %s", offset_text(text, sum.vectors),
                                       arch->registers[arch->vector_length].name)
                       : text;
}

static const char *place_text(const struct arch *arch, const struct finding *finding, int index)
{
    struct value value = finding->layout->registers[index],
                 cfa = finding->layout->registers[arch->sp];
    if (value.origin != ORIGIN_REGISTER && value.origin != ORIGIN_SLOT)
        return index == arch->sp || !(finding->wrong >> index & 1) ? "not known" : "nowhere";
    const char *own = sum_text(arch, arch->registers[value.root].name, value);
    struct value from_cfa = value_add(arch, value_address(value), cfa, -1);
    if (index == arch->sp)
        return own;
    if (value.origin == ORIGIN_REGISTER)
        return intern_printf(
            "in %s%s", own, finding->only_in_callee && index == arch->pc ? ", until the call" : "");
    return from_cfa.origin == ORIGIN_CONSTANT
               ? intern_printf("at %s (%s)", sum_text(arch, "CFA", from_cfa), own)
               : intern_printf("at %s", own);
}

static void add_register(struct evidence *evidence, const struct account *account, int index)
{
    const struct arch *arch = evidence->place.module->file->arch;
    const struct cfi_row *row = evidence->row;
    bool is_cfa = index == arch->sp && rule_is_cfa(&row->rules[index]);
    bool wrong = account->finding->wrong >> index & 1;
    bool spoilt = wrong && index != arch->sp && !account_mends(account, arch, index);
    struct register_evidence entry = {is_cfa              ? "CFA"
                                      : index == arch->pc ? "return address"
                                                          : arch->registers[index].name,
                                      is_cfa ? expression_text(arch, &row->cfa)
                                             : rule_text(arch, row, index),
                                      place_text(arch, account->finding, index),
                                      .check = spoilt  ? CHECK_RIGHT_BUT_FOR_CFA
                                               : wrong ? CHECK_WRONG
                                               : account->finding->open >> index & 1 ? CHECK_NONE
                                                                                     : CHECK_RIGHT};
    evidence->cfa_spoils_rule |= spoilt;
    g_array_append_val(evidence->registers, entry);
}

static void render_row(struct screen *screen, const struct snapshot *snapshot,
                       const struct account *account)
{
    const struct arch *arch = snapshot->arch;
    const struct finding *finding = account->finding;
    struct evidence *evidence = evidence_of_row(snapshot, finding->address);
    if (evidence->row && account->claim) {
        evidence->from_code = true;
        g_array_set_size(evidence->registers, 0);
        add_register(evidence, account, arch->sp);
        add_register(evidence, account, arch->pc);
        FOR_EACH_REGISTER (index,
                           finding->wrong & ~REGISTER_BIT(arch->sp) & ~REGISTER_BIT(arch->pc))
            if (evidence->registers->len < MAX_REGISTERS_SHOWN)
                add_register(evidence, account, (int)index);
            else
                ++*(account_mends(account, arch, (int)index) ? &evidence->more_wrong
                                                             : &evidence->more_right);
    }
    if (finding->wrong_signing && account->claim)
        list_add(&evidence->remarks,
                 account->claim->signing == SAYS_SIGNED
                     ? "The row says that the return address is signed, but it isn't."
                     : "The return address is signed, but the row says that it isn't.");
    render_evidence(screen, evidence);
    evidence_free(evidence);
}

static void render_marked_code(struct screen *screen, const struct audit *audit,
                               struct disassembly *code, const char *objdump, bool whole)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GHashTable) texts = objdump ? disassemble(objdump, code, &failure) : NULL;
    disassembly_decode(code, texts);
    FOR_EACH (struct line, line, code->lines) {
        enum conclusion conclusion = audit_conclusion(audit, line->instruction.address);
        line->exact = conclusion == FOUND_RIGHT;
        line->wrong = conclusion == FOUND_WRONG;
    }
    render_disassembly(screen, code, (struct mark_words){"row", "right", "no verdict"}, whole);
    render_lack_of_text(screen, code->snapshot->arch, objdump, failure);
}

static const char *address_text(const struct disassembly *code, uint64_t address)
{
    return code->name && address == code->start ? "+0x0" : disassembly_target(code, address);
}

static void render_path(struct screen *screen, const struct disassembly *code, const GArray *path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < path->len; i++) {
        const struct leg *leg = &g_array_index(path, struct leg, i);
        if (i == MAX_LEGS_SHOWN / 2 && path->len > MAX_LEGS_SHOWN) {
            g_string_append_printf(text, ", %u more jumps", path->len - MAX_LEGS_SHOWN);
            i = path->len - MAX_LEGS_SHOWN / 2 - 1;
            continue;
        }
        g_string_append_printf(text, "%s%s", i ? ", " : "", address_text(code, leg->first));
        if (leg->last != leg->first)
            g_string_append_printf(text, " to %s", address_text(code, leg->last));
    }
    screen_paragraph(screen, COLOUR_NONE, 0, "A path that reaches it: %s.", text->str);
}

void render_fault(struct screen *screen, struct audit *audit, const struct fault *fault,
                  const char *objdump, bool whole)
{
    struct elf_file *file = audit->lone.file;
    g_autoptr(GArray) modules = g_array_new(false, false, sizeof(struct module)),
                      areas = areas_new();
    g_array_append_vals(modules, &(struct module){file, 0}, 1);
    struct snapshot snapshot = {file->arch, .areas = areas, modules};
    g_autoptr(account) account = account_new(audit, fault->address);
    g_autoptr(disassembly) code = disassembly_new(&snapshot, fault->address, FRAME_INTERRUPTED);
    screen_paragraph(screen, COLOUR_BOLD, 0, "%s %s: %s in %s, at %" PRIu64 " instruction%s",
                     file->arch->name, file->name, cause_names[fault->cause],
                     name_within(fault->function, fault->name, MAX_FUNCTION_WIDTH),
                     fault->instructions, fault->instructions == 1 ? "" : "s");
    if (!account || !code)
        return;
    screen_newline(screen);
    render_row(screen, &snapshot, account);
    screen_newline(screen);
    render_marked_code(screen, audit, code, objdump, whole);
    screen_newline(screen);
    render_path(screen, code, account->path);
    if (account->directives)
        screen_paragraph(screen, COLOUR_BOLD, 0,
                         "To mend it, put this before %s:", address_text(code, fault->address));
    FOR_EACH (const char, directive, account->directives)
        screen_print(screen, COLOUR_NONE, "    %s\n", directive);
}
