#include "harness/capture/gdb/description.h"

#include "harness/capture/guest.h"

#define MAX_DOCUMENTS 64
#define MAX_REGISTER_NUMBER 65535
#define MAX_REGISTER_BITS (1 << 20)

struct parser {
    struct description *description;
    const struct arch *arch;
    document_reader *read_document;
    void *source;
    unsigned documents, next_number;
    GArray *sizes; /* unsigned, by number */
};

static bool parse_document(struct parser *parser, const char *name, GError **error);

static const char *attribute(const char **names, const char **values, const char *wanted)
{
    for (; *names; names++, values++)
        if (g_str_equal(*names, wanted))
            return *values;
    return NULL;
}

static bool add_register(struct parser *parser, const char **names, const char **values,
                         GError **error)
{
    const char *name = attribute(names, values, "name"),
               *given = attribute(names, values, "regnum");
    const char *bitsize = attribute(names, values, "bitsize");
    guint64 bits, number = parser->next_number;
    if (!name || !bitsize ||
        !g_ascii_string_to_unsigned(bitsize, 10, 0, MAX_REGISTER_BITS, &bits, NULL) ||
        (given && !g_ascii_string_to_unsigned(given, 10, 0, G_MAXUINT, &number, NULL)) ||
        number > MAX_REGISTER_NUMBER)
        return fail(error, STATUS_BAD_INPUT, "a register has a bad name, size or number");
    parser->next_number = (unsigned)number + 1;
    g_array_set_size(parser->sizes, MAX(parser->sizes->len, parser->next_number));
    g_array_index(parser->sizes, unsigned, number) = (unsigned)bits / 8;

    struct description *description = parser->description;
    int index = arch_register_by_gdb_name(parser->arch, name);
    if (index != NO_REGISTER && parser->arch->saved_floats >> index & 1)
        bits = MIN(bits, 64);
    if (index != NO_REGISTER && (bits == 32 || bits == 64) &&
        !(description->present >> index & 1)) {
        description->present |= REGISTER_BIT(index);
        description->places[index] =
            (struct register_place){(unsigned)number, 0, (unsigned)bits / 8};
    }
    return true;
}

static void start_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          const char **names, const char **values, void *parser, GError **error)
{
    const char *included = attribute(names, values, "href");
    if (g_str_equal(element, "reg"))
        add_register(parser, names, values, error);
    else if (g_str_equal(element, "xi:include") && included)
        parse_document(parser, included, error);
}

static bool parse_document(struct parser *parser, const char *name, GError **error)
{
    static const GMarkupParser callbacks = {.start_element = start_element};
    if (++parser->documents > MAX_DOCUMENTS)
        return fail(error, STATUS_BAD_INPUT, "it includes too many documents");
    g_autoptr(GString) text =
        strpbrk(name, "$#:}*") ? NULL : parser->read_document(parser->source, name);
    if (!text)
        return fail(error, STATUS_BAD_INPUT, "%s can't be read", name);
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&callbacks, 0, parser, NULL);
    g_autoptr(GError) cause = NULL;
    return (g_markup_parse_context_parse(context, text->str, (gssize)text->len, &cause) &&
            g_markup_parse_context_end_parse(context, &cause)) ||
           fail(error, STATUS_BAD_INPUT, "%s", cause->message);
}

bool description_read(struct description *description, const struct arch *arch,
                      document_reader *read_document, void *source, GError **error)
{
    g_autoptr(GArray) sizes = g_array_new(false, true, sizeof(unsigned));
    struct parser parser = {description, arch, read_document, source, .sizes = sizes};
    *description = (struct description){0};
    if (!parse_document(&parser, "target.xml", error))
        return fail_in(error, "the stub's target description: ");
    FOR_EACH_REGISTER (index, description->present) {
        struct register_place *place = &description->places[index];
        for (unsigned number = 0; number < place->number; number++)
            place->offset = MIN(place->offset + g_array_index(sizes, unsigned, number), G_MAXINT);
    }
    FOR_EACH_REGISTER (index, reported_registers(arch))
        if (!(description->present >> index & 1) ||
            description->places[index].size != arch->word_size)
            return fail(error, STATUS_BAD_INPUT,
                        "the stub's target isn't %s: it has no %d-bit register named %s",
                        arch->name, 8 * arch->word_size, arch->registers[index].gdb_name);
    return true;
}
