/* Audits an ELF file, and gives an account of each of its faults; or reads an archive's objects. */
#include "harness/report/audit_text.h"
#include "harness/toolchain/objects.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) image = g_bytes_new(data, size);
    g_auto(objects) objects = {0};
    objects_read(&objects, image, NULL);
    g_autoptr(elf_file) file = elf_file_new("input", image, NULL);
    g_autoptr(audit) audit = file ? audit_new(file, NULL) : NULL;
    if (!audit)
        return 0;
    struct audited_file found = {0};
    audit_describe(audit, NULL, &found);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(list_length(found.faults), 3); i++)
        render_fault(&(struct screen){text, false}, audit, found.faults->pdata[i], NULL, false);
    fields_clear(&found, audited_fields);
    return 0;
}
