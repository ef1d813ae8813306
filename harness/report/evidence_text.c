#include "harness/report/explanation_text.h"

#define NAME_WIDTH 16
#define RULE_WIDTH 24
#define REALLY_WIDTH 32

/* A text too wide for its column pushes the rest to a line of its own. */
static void render_line(struct screen *screen, enum colour colour, const char *name,
                        const char *rule, const char *really)
{
    screen_print(screen, COLOUR_NONE, "  ");
    screen_padded(screen, colour, name, NAME_WIDTH);
    if (!really || text_width(rule) >= RULE_WIDTH)
        screen_print(screen, COLOUR_NONE, "%s\n%*s", shortened(rule, SCREEN_WIDTH - NAME_WIDTH - 2),
                     really ? 2 + NAME_WIDTH + RULE_WIDTH : 0, "");
    else
        screen_padded(screen, colour, rule, RULE_WIDTH);
    screen_print(screen, colour, "%s", shortened(really ? really : "", REALLY_WIDTH - 1));
}

static void render_register(struct screen *screen, const struct register_evidence *entry)
{
    static const struct {
        const char *word;
        enum colour colour;
    } checks[] = {[CHECK_RIGHT] = {"right", COLOUR_GREEN},
                  [CHECK_WRONG] = {"WRONG", COLOUR_RED},
                  [CHECK_RIGHT_BUT_FOR_CFA] = {"(CFA)", COLOUR_YELLOW}};
    if (!entry->really)
        return render_line(screen, COLOUR_NONE, entry->name, entry->rule, NULL);
    const char *really = entry->also ? intern_printf("%s or %s", entry->really, entry->also) : NULL;
    if (!really || entry->check == CHECK_RIGHT_BUT_FOR_CFA || text_width(really) >= REALLY_WIDTH)
        really = entry->really;
    render_line(screen, COLOUR_NONE, entry->name, entry->rule, really);
    if (entry->check) {
        screen_print(screen, COLOUR_NONE, "%*s", MAX(REALLY_WIDTH - text_width(really), 1), "");
        screen_print(screen, checks[entry->check].colour, "%s", checks[entry->check].word);
    }
    screen_newline(screen);
}

/* Why an FDE that covers the instruction gives no row, or NULL if there is no such FDE. */
static const char *unreadable_entry(const struct evidence *evidence)
{
    const struct module *module = evidence->place.module;
    uint8_t opcode;
    enum cfi_status status = cfi_status_at(module->file, evidence->address - module->bias, &opcode);
    if (status == CFI_UNKNOWN_OPCODE)
        return intern_printf("has the unknown opcode 0x%02x", opcode);
    return status == CFI_MALFORMED ? intern_printf("is malformed at %s", cfi_opcode_name(opcode))
                                   : NULL;
}

static void render_heading(struct screen *screen, const struct evidence *evidence)
{
    const struct cfi_row *row = evidence->row;
    struct place place = evidence->place;
    struct named_function function = function_in(place.module, evidence->address);
    const char *title = evidence->level == NO_LEVEL
                            ? "CFI row"
                            : intern_printf("CFI row of frame %zu", evidence->level);
    if (row)
        screen_paragraph(screen, COLOUR_BOLD, 0, "%s: from %s of %s, until %s0x%" PRIx64 "%s",
                         title, row->debug_frame ? ".debug_frame" : ".eh_frame",
                         place_module_name(place), function.name ? "+" : "",
                         row->end - function.start, row->signal_frame ? ", a signal frame" : "");
    else if (!place.module)
        screen_paragraph(screen, COLOUR_BOLD, 0, "%s: none, since the code is in no file", title);
    else if (unreadable_entry(evidence))
        screen_paragraph(screen, COLOUR_BOLD, 0, "%s: its FDE in %s %s", title,
                         place_module_name(place), unreadable_entry(evidence));
    else if (cfi_row_at(place.module->file, evidence->address - place.module->bias))
        screen_paragraph(screen, COLOUR_BOLD, 0,
                         "%s: none at pc - 1, where a return address is looked up", title);
    else
        screen_paragraph(screen, COLOUR_BOLD, 0, "%s: none in %s%s covers this instruction", title,
                         place_module_name(place),
                         place.module->file->debug_image ? " or its debug file" : "");
}

void render_evidence(struct screen *screen, const struct evidence *evidence)
{
    render_heading(screen, evidence);
    if (evidence->level != NO_LEVEL || evidence->from_code) {
        render_line(screen, COLOUR_DIM, "", "the row says", "where it really is");
        screen_newline(screen);
    }
    FOR_EACH (const struct register_evidence, entry, evidence->registers)
        render_register(screen, entry);
    if (evidence->more_right || evidence->more_wrong)
        screen_print(screen, COLOUR_NONE,
                     "  and of the other saved registers, %d right and %d wrong\n",
                     evidence->more_right, evidence->more_wrong);
    if (evidence->cfa_spoils_rule)
        screen_paragraph(screen, COLOUR_DIM, 2,
                         "(CFA): the rule is right, but it counts from the wrong CFA");
    FOR_EACH (const char, remark, evidence->remarks)
        screen_paragraph(screen, COLOUR_NONE, 2, "%s", remark);
}
