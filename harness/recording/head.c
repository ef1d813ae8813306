#include "harness/recording/head.h"

#include "harness/support/json.h"

#define DUMP_FLAGS (JSON_COMPACT | JSON_SORT_KEYS)

static json_t *parse(GBytes *json)
{
    return json_loadb(g_bytes_get_data(json, NULL), g_bytes_get_size(json), 0, NULL);
}

static void parse_tools(struct versions *tools, const json_t *object)
{
    json_t *ports = json_object_get(object, "ports"), *value;
    const char *name;
    size_t i;
    json_object_foreach (json_object_get(object, "tools"), name, value)
        versions_set(tools, name, json_string_value(value));
    json_array_foreach (ports, i, value)
        if (json_is_string(value))
            versions_mark_port(tools, json_string_value(value));
    if (!ports)
        versions_migrate_ports(tools);
}

bool head_parse(struct head *head, const struct arch **arch, GBytes *json)
{
    json_t *object = parse(json), *excerpt = json_object_get(object, "excerpt"), *value;
    const char *name = json_text_at(object, "arch");
    *arch = arch_by_name(name ? name : "");
    *head = (struct head){
        .program = json_text_at(object, "program"),
        .test_case = json_text_at(object, "case"),
        .profile = json_text_at(object, "profile"),
        .capture = json_text_at(object, "capture"),
        .cpu = json_text_at(object, "cpu"),
        .stride = MAX(json_integer_at(object, "stride"), 0),
        .emulated = json_is_true(json_object_get(object, "emulated")),
        .has_seed = json_is_integer(json_object_get(object, "seed")),
        .seed = json_integer_at(object, "seed"),
        .lacks_truth = json_is_false(json_object_get(object, "truth")),
        .imported_from = json_text_at(object, "imported_from"),
        .damage = json_text_at(object, "damage"),
        .excerpt = excerpt ? g_array_new(false, false, sizeof(uint64_t)) : NULL,
        .parsed = object,
    };
    parse_tools(&head->tools, object);
    size_t i;
    json_array_foreach (excerpt, i, value) {
        uint64_t number = json_integer_value(value);
        g_array_append_val(head->excerpt, number);
    }
    return json_is_object(object);
}

/* stepwind reads only the name back. The rest is for other programs. */
static json_t *describe_arch(const struct arch *arch)
{
    json_t *registers = json_array();
    for (int i = 0; i < arch->register_count; i++) {
        const struct arch_register *own = &arch->registers[i];
        json_array_append_new(registers, json_pack("{ss si sb}", "name", own->name, "dwarf",
                                                   own->dwarf, "in_perf", own->perf != NO_NUMBER));
    }
    return json_pack("{ss so ss si}", "arch", arch->name, "registers", registers, "signal_frame",
                     arch->signal_frame.layout, "red_zone", arch->red_zone);
}

char *head_json(const struct head *head, const struct arch *arch)
{
    json_auto_t *object = describe_arch(arch), *tools = json_object();
    json_set_text(object, "program", head->program);
    json_set_text(object, "case", head->test_case);
    json_set_text(object, "profile", head->profile);
    json_set_text(object, "capture", head->capture);
    json_set_text(object, "cpu", head->cpu);
    json_set_text(object, "imported_from", head->imported_from);
    json_set_text(object, "damage", head->damage);
    FOR_EACH_VERSION (tool, &head->tools)
        json_set_text(tools, tool->name, tool->version);
    if (head->tools.tools || head->capture)
        json_object_set(object, "tools", tools);
    FOR_EACH (const char, port, head->tools.ports)
        json_append_at(object, "ports", json_string(port));
    if (head->stride)
        json_object_set_new(object, "stride", json_integer((json_int_t)head->stride));
    if (head->emulated || head->capture)
        json_object_set_new(object, "emulated", json_boolean(head->emulated));
    if (head->has_seed)
        json_object_set_new(object, "seed", json_integer(head->seed));
    if (head->lacks_truth)
        json_object_set_new(object, "truth", json_false());
    for (unsigned i = 0; head->excerpt && i < head->excerpt->len; i++)
        json_append_at(object, "excerpt",
                       json_integer(g_array_index(head->excerpt, json_int_t, i)));
    json_object_update_missing(object, head->parsed);
    return json_dumps(object, DUMP_FLAGS);
}

void head_clear(struct head *head)
{
    versions_clear(&head->tools);
    g_clear_pointer(&head->excerpt, g_array_unref);
    json_decref(head->parsed);
}

const char *head_signer(const struct head *head, const struct arch *arch)
{
    bool (*signs_as_usual)(const char *cpu) = arch->in_process.signs_as_usual;
    bool usual = signs_as_usual && head->cpu &&
                 (g_str_equal(head->cpu, DEFAULT_CPU) || signs_as_usual(head->cpu));
    return usual ? g_intern_string(versions_get(&head->tools, "qemu")) : NULL;
}

char *tail_parse_ending(GBytes *json)
{
    json_auto_t *object = parse(json);
    const char *ending = json_text_at(object, "ending");
    return json_is_object(object) ? g_strdup(ending ? ending : "") : NULL;
}

struct guest_ending *tail_parse_guest(GBytes *json)
{
    json_auto_t *object = parse(json);
    g_autofree char *text = json_dumps(json_object_get(object, "guest"), DUMP_FLAGS);
    g_auto(guest_ending) guest = {0};
    return text && fields_parse(&guest, guest_ending_fields, text, strlen(text), "", NULL)
               ? guest_ending_copy(&guest)
               : NULL;
}

char *tail_json(const char *ending, uint64_t snapshots, const struct guest_ending *guest)
{
    json_auto_t *tail = json_pack("{ss sI}", "ending", ending, "snapshots", (json_int_t)snapshots);
    g_autofree char *text = guest ? fields_format(guest, guest_ending_fields, false) : NULL;
    if (text)
        json_object_set_new(tail, "guest", json_loads(text, 0, NULL));
    return json_dumps(tail, DUMP_FLAGS);
}
