#include "harness/support/json_fields.h"

#include "harness/support/files.h"

#include <jansson.h>

#define MEMBER(type) G_STRUCT_MEMBER(type, object, field->offset)

static bool read_object(void *object, const struct field *fields, const json_t *json,
                        GError **error);
static bool read_value(void *object, const struct field *field, json_t *json, GError **error);

static bool is_a(bool holds, const struct field *field, const char *what, GError **error)
{
    return holds || fail(error, STATUS_BAD_INPUT, "\"%s\" is not %s", field->key, what);
}

static bool read_enum(void *object, const struct field *field, const char *name, GError **error)
{
    for (MEMBER(unsigned) = 0; field->names[MEMBER(unsigned)]; MEMBER(unsigned)++)
        if (g_str_equal(field->names[MEMBER(unsigned)], name))
            return true;
    return fail(error, STATUS_BAD_INPUT, "no such %s: '%s'", field->key, name);
}

static bool read_list(GPtrArray **list, const struct field *field, const json_t *json,
                      GError **error)
{
    const json_t *value;
    size_t i;
    json_array_foreach (json, i, value) {
        if (!is_a(field->fields || json_is_string(value), field, "a list of strings", error))
            return false;
        if (!field->fields)
            list_add(list, (char *)g_intern_string(json_string_value(value)));
        else if (!read_object(list_add(list, g_malloc0(field->size)), field->fields, value, error))
            return fail_in(error, "%s %zu: ", field->noun ? field->noun : field->key, i + 1);
    }
    return true;
}

static bool read_map(GPtrArray **list, const struct field *field, json_t *json, GError **error)
{
    struct field entry = *field->fields;
    json_t *value;
    json_object_foreach (json, entry.key, value) {
        const char **item = list_add(list, g_malloc0(field->size));
        *item = g_intern_string(entry.key);
        if (!read_value(item, &entry, value, error))
            return fail_in(error, "\"%s\": ", field->key);
    }
    return true;
}

static bool read_value(void *object, const struct field *field, json_t *json, GError **error)
{
    const char *text = json_string_value(json);
    switch (field->type) {
    case FIELD_COUNT:
        MEMBER(uint64_t) = json_integer_value(json);
        return is_a(json_is_integer(json) && MEMBER(int64_t) >= 0, field, "a count", error);
    case FIELD_ADDRESS:
        return is_a(
            text && g_str_has_prefix(text, "0x") &&
                g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, &MEMBER(guint64), NULL),
            field, "an address", error);
    case FIELD_REAL:
        MEMBER(double) = json_number_value(json);
        return is_a(json_is_number(json), field, "a number", error);
    case FIELD_FLAG:
        MEMBER(bool) = json_is_true(json);
        return is_a(json_is_boolean(json), field, "true or false", error);
    case FIELD_TEXT:
        MEMBER(const char *) = g_intern_string(text);
        return is_a(text, field, "a string", error);
    case FIELD_ENUM:
        return is_a(text, field, "a string", error) && read_enum(object, field, text, error);
    case FIELD_POINTER:
        object = MEMBER(void *) = g_malloc0(field->size);
        G_GNUC_FALLTHROUGH;
    case FIELD_OBJECT:
        return read_object(object, field->fields, json, error) ||
               fail_in(error, "\"%s\": ", field->key);
    case FIELD_LIST:
        return is_a(json_is_array(json), field, "a list", error) &&
               read_list(&MEMBER(GPtrArray *), field, json, error);
    default:
        return is_a(json_is_object(json), field, "an object", error) &&
               read_map(&MEMBER(GPtrArray *), field, json, error);
    }
}

static bool read_object(void *object, const struct field *fields, const json_t *json,
                        GError **error)
{
    if (!json_is_object(json))
        return fail(error, STATUS_BAD_INPUT, "not a JSON object");
    for (const struct field *field = fields; field->key; field++) {
        json_t *value = json_object_get(json, field->key);
        if (!value && field->presence == REQUIRED &&
            (!field->flag || G_STRUCT_MEMBER(bool, object, field->flag - 1)))
            return fail(error, STATUS_BAD_INPUT, "\"%s\" is missing", field->key);
        if (value && !read_value(object, field, value, error))
            return false;
        if (value && field->flag)
            G_STRUCT_MEMBER(bool, object, field->flag - 1) = true;
    }
    return true;
}

bool fields_parse(void *object, const struct field *fields, const char *text, size_t size,
                  const char *name, GError **error)
{
    json_error_t fault;
    json_auto_t *json = json_loadb(text, size, 0, &fault);
    if (!json)
        return fail(error, STATUS_BAD_INPUT, "%s:%d: not JSON: %s", name, fault.line, fault.text);
    return read_object(object, fields, json, error) || fail_in(error, "%s: ", name);
}

static json_t *object_json(const void *object, const struct field *fields);

static json_t *text_json(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return json_string(valid);
}

/* NULL for a value that isn't written. */
static json_t *value_json(const void *object, const struct field *field)
{
    bool always = field->presence != UNLESS_ZERO;
    switch (field->type) {
    case FIELD_COUNT:
        return always || MEMBER(uint64_t) ? json_integer(MEMBER(json_int_t)) : NULL;
    case FIELD_ADDRESS:
        return always || MEMBER(uint64_t) ? json_sprintf("0x%" PRIx64, MEMBER(uint64_t)) : NULL;
    case FIELD_REAL:
        return always || MEMBER(double) != 0 ? json_real(MEMBER(double)) : NULL;
    case FIELD_FLAG:
        return always || MEMBER(bool) ? json_boolean(MEMBER(bool)) : NULL;
    case FIELD_TEXT:
        return text_json(MEMBER(const char *));
    case FIELD_ENUM:
        return always || MEMBER(unsigned) ? json_string(field->names[MEMBER(unsigned)]) : NULL;
    case FIELD_OBJECT:
        return object_json(object, field->fields);
    case FIELD_POINTER:
        return MEMBER(void *) ? object_json(MEMBER(void *), field->fields) : NULL;
    default:
        if (!always && !list_length(MEMBER(GPtrArray *)))
            return NULL;
    }
    json_t *all = field->type == FIELD_MAP ? json_object() : json_array();
    FOR_EACH (const void, item, MEMBER(GPtrArray *)) {
        if (field->type == FIELD_MAP)
            json_object_set_new(all, intern_text(*(char *const *)item),
                                value_json(item, field->fields));
        else
            json_array_append_new(all, field->fields ? object_json(item, field->fields)
                                                     : text_json(item));
    }
    return all;
}

static json_t *object_json(const void *object, const struct field *fields)
{
    json_t *json = json_object();
    for (const struct field *field = fields; field->key; field++)
        if (!field->flag || G_STRUCT_MEMBER(bool, object, field->flag - 1))
            json_object_set_new(json, field->key, value_json(object, field));
    return json;
}

char *fields_format(const void *object, const struct field *fields, bool indented)
{
    json_auto_t *json = object_json(object, fields);
    return json_dumps(json, indented ? JSON_INDENT(1) : JSON_COMPACT);
}

bool fields_write(const void *object, const struct field *fields, const char *path, GError **error)
{
    g_autofree char *text = fields_format(object, fields, true);
    g_autofree char *ended = g_strconcat(text, "\n", NULL);
    return write_text(path, ended, error);
}

static void clear_value(void *object, const struct field *field)
{
    if (field->type == FIELD_OBJECT) {
        fields_clear(object, field->fields);
    } else if (field->type == FIELD_POINTER && MEMBER(void *)) {
        fields_clear(MEMBER(void *), field->fields);
        g_clear_pointer(&MEMBER(void *), g_free);
    } else if (field->type >= FIELD_LIST && MEMBER(GPtrArray *)) {
        FOR_EACH (void, item, field->fields ? MEMBER(GPtrArray *) : NULL) {
            (field->type == FIELD_MAP ? clear_value : fields_clear)(item, field->fields);
            g_free(item);
        }
        g_free(g_ptr_array_free(g_steal_pointer(&MEMBER(GPtrArray *)), false));
    }
}

void fields_clear(void *object, const struct field *fields)
{
    for (const struct field *field = fields; field->key; field++)
        clear_value(object, field);
}
