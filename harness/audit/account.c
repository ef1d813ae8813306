#include "harness/audit/account.h"

static GArray *find_path(const struct proof *proof, const struct finding *finding)
{
    GArray *path = g_array_new(false, false, sizeof(struct leg));
    struct leg leg = {finding->address, finding->address};
    for (unsigned steps = proof->findings->len;
         steps && finding->from && (finding = proof_finding(proof, finding->from)); steps--) {
        if (finding->address + finding->size != leg.first) {
            g_array_append_val(path, leg);
            leg.last = finding->address;
        }
        leg.first = finding->address;
    }
    g_array_append_val(path, leg);
    struct leg *legs = (struct leg *)path->data;
    for (unsigned low = 0, high = path->len - 1; low < high; low++, high--)
        leg = legs[low], legs[low] = legs[high], legs[high] = leg;
    return path;
}

/* Assemblers differ in the names that they take, but all take DWARF's numbers. */
static void add_directive(struct account *account, const char *name, const char *text)
{
    list_add(&account->directives,
             (char *)(name ? intern_printf("%-28s /* %s */", text, name) : intern_text(text)));
}

static void mend_cfa(struct account *account, const struct arch *arch)
{
    struct value said = account->claim->layout.registers[arch->sp];
    struct value real = account->finding->layout->registers[arch->sp];
    const struct arch_register *base = &arch->registers[real.root];
    if (real.vectors)
        add_directive(account, "DW_CFA_def_cfa_expression, for the CFA above",
                      ".cfi_escape 0x0f, ...");
    else if (value_is_from(said, real.root) && !said.vectors)
        add_directive(account, NULL, intern_printf(".cfi_def_cfa_offset %" PRId64, real.offset));
    else
        add_directive(account, base->name,
                      intern_printf(".cfi_def_cfa %d, %" PRId64, base->dwarf, real.offset));
}

static struct value from_cfa(const struct arch *arch, const struct layout *layout, int index)
{
    return value_add(arch, value_address(layout->registers[index]), layout->registers[arch->sp],
                     -1);
}

/* A slot that counts from a wrong CFA may be right once that is mended, or may only then be wrong.
 */
bool account_mends(const struct account *account, const struct arch *arch, int index)
{
    const struct layout *said = &account->claim->layout, *real = account->finding->layout;
    if (account->finding->wrong >> arch->sp & 1 && said->registers[index].origin == ORIGIN_SLOT)
        return real->registers[index].origin != ORIGIN_SLOT ||
               !value_equals(from_cfa(arch, said, index), from_cfa(arch, real, index));
    return account->finding->wrong >> index & 1;
}

static void mend_register(struct account *account, const struct arch *arch, int index)
{
    const struct layout *layout = account->finding->layout;
    int own = index == arch->pc ? account->claim->return_column : index;
    struct value real = layout->registers[index], slot = from_cfa(arch, layout, index);
    if (own == NO_REGISTER)
        return;
    const char *name = arch->registers[own].name;
    int number = arch->registers[own].dwarf;
    if (real.origin == ORIGIN_SLOT && value_is_number(slot))
        add_directive(account, name,
                      intern_printf(".cfi_offset %d, %" PRId64, number, slot.offset));
    else if (real.origin == ORIGIN_SLOT)
        add_directive(account, intern_printf("DW_CFA_expression, for %s", name),
                      ".cfi_escape 0x10, ...");
    else if (value_is_initial(real, own) && !account->finding->only_in_callee)
        add_directive(account, name, intern_printf(".cfi_same_value %d", number));
    else if (real.origin == ORIGIN_REGISTER && real.root != own)
        add_directive(
            account, intern_printf("%s in %s", name, arch->registers[real.root].name),
            intern_printf(".cfi_register %d, %d", number, arch->registers[real.root].dwarf));
    else if (index == arch->pc)
        add_directive(account, intern_printf("%s is lost, so end the chain here", name),
                      intern_printf(".cfi_undefined %d", number));
}

static void mend(struct account *account, const struct arch *arch)
{
    const struct finding *finding = account->finding;
    if (finding->layout->registers[arch->sp].origin != ORIGIN_REGISTER &&
        finding->wrong >> arch->sp & 1)
        return;
    if (finding->wrong >> arch->sp & 1)
        mend_cfa(account, arch);
    FOR_EACH_REGISTER (index, layout_registers(arch) & ~REGISTER_BIT(arch->sp))
        if (account_mends(account, arch, (int)index))
            mend_register(account, arch, (int)index);
    if (finding->wrong_signing)
        add_directive(account, NULL, ".cfi_negate_ra_state");
}

struct account *account_new(struct audit *audit, uint64_t address)
{
    uint64_t entry = audit_entry(audit, address);
    if (audit_conclusion(audit, address) != FOUND_WRONG)
        return NULL;
    g_autoptr(account) account =
        NEW(struct account, .proof = proof_new(&audit->lone.program, entry, PROVE_ALL));
    if (!(account->finding = proof_finding(account->proof, address)))
        return NULL;
    account->path = find_path(account->proof, account->finding);
    if (account->finding->layout && (account->claim = claim_new(&audit->lone.program, address)))
        mend(account, audit->lone.file->arch);
    return g_steal_pointer(&account);
}

void account_free(struct account *account)
{
    proof_free(account->proof);
    g_free(account->claim);
    g_clear_pointer(&account->path, g_array_unref);
    g_clear_pointer(&account->directives, g_ptr_array_unref);
    g_free(account);
}
