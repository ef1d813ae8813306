/*
 * Holds an architecture's decoder against objdump.
 *
 *   objdump -d -w ELF | check-decoder ARCH RULES ELF
 *
 * The rules say what each line of disassembly means; tests/e2e/arch/README.md has their syntax.
 * Prints each kind of disagreement once, then a count, and exits with 1 if there was any.
 */
#include "unwind/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct rule {
    GRegex *pattern;
    char *expansion;
    bool rewrites;
};

/* A sum in a form that can be compared. */
struct linear {
    int destination;
    int coefficients[MAX_REGISTERS];
    uint64_t constant;
};

struct meaning {
    struct instruction instruction;
    struct linear sum;
    bool sum_optional, skipped;
};

static const struct arch *arch;
static bool extended;

static G_NORETURN void refuse(const char *what, const char *text)
{
    (void)fprintf(stderr, "check-decoder: %s: %s\n", what, text);
    exit(2);
}

static GArray *read_rules(const char *path)
{
    g_autofree char *content = NULL;
    if (!g_file_get_contents(path, &content, NULL, NULL))
        refuse("can't read", path);
    GArray *rules = g_array_new(false, false, sizeof(struct rule));
    g_auto(GStrv) lines = g_strsplit(content, "\n", 0);
    for (char **line = lines; *line; line++) {
        if (**line == '#' || **line == '\0')
            continue;
        g_auto(GStrv) parts = g_regex_split_simple(" +([=-]>) *", *line, 0, 0);
        struct rule rule = {.pattern = g_regex_new(parts[0], G_REGEX_OPTIMIZE, 0, NULL)};
        if (!rule.pattern || !parts[1])
            refuse("bad rule", *line);
        rule.rewrites = parts[1][0] == '-';
        rule.expansion = g_strdup(parts[2] ? parts[2] : "");
        g_array_append_val(rules, rule);
    }
    return rules;
}

/* Scratch floating-point, vector and zero registers are not in the table. */
static int register_named(const char *name)
{
    for (int i = 0; i < arch->register_count; i++)
        if (g_str_equal(name, arch->registers[i].name) ||
            g_strcmp0(name, arch->registers[i].gdb_name) == 0)
            return i;
    return NO_REGISTER;
}

static int register_after(int index)
{
    return arch_register_by_dwarf(arch, arch->registers[index].dwarf + 1);
}

/* A list such as "r4-r6,lr" or "r4,next". */
static void parse_registers(const char *text, struct transfer *out)
{
    g_auto(GStrv) items = g_strsplit(text, ",", 0);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) ends = g_strsplit(*item, "-", 2);
        if (!ends[0])
            continue;
        int index = g_str_equal(ends[0], "next") ? register_after(out->registers[out->count - 1])
                                                 : register_named(ends[0]);
        int last = ends[1] ? register_named(ends[1]) : index;
        while (out->count < MAX_TRANSFERRED) {
            out->registers[out->count++] = (int8_t)index;
            if (index == last || index == NO_REGISTER)
                break;
            index = register_after(index);
        }
    }
}

static uint64_t parse_number(const char *text, int count)
{
    char *rest;
    uint64_t value = g_ascii_strtoull(text, &rest, 0);
    if (g_str_has_prefix(rest, "<<"))
        value <<= g_ascii_strtoull(rest + 2, &rest, 0);
    if (*rest == '@') {
        uint64_t sign = UINT64_C(1) << (g_ascii_strtoull(rest + 1, &rest, 0) - 1);
        value = ((value & (2 * sign - 1)) ^ sign) - sign;
    }
    return g_str_equal(rest, "n") ? value * count : value;
}

static struct linear parse_terms(const char *text, int count)
{
    struct linear sum = {0};
    g_auto(GStrv) terms = g_strsplit(text, "+", 0);
    for (char **term = terms; *term; term++) {
        size_t minuses = strspn(*term, "-");
        int sign = minuses % 2 ? -1 : 1, index = register_named(*term + minuses);
        if (index != NO_REGISTER)
            sum.coefficients[index] += sign;
        else if (g_ascii_isdigit((*term)[minuses]))
            sum.constant += sign * parse_number(*term + minuses, count);
    }
    sum.constant = arch_wrap(arch, sum.constant);
    return sum;
}

static void parse_transfer(char **words, struct transfer *out)
{
    parse_registers(words[1], out);
    struct linear address = parse_terms(words[2], out->count);
    out->store = g_str_equal(words[0], "store");
    out->offset = (int32_t)address.constant;
    out->base = NO_REGISTER;
    for (int i = 0; i < arch->register_count; i++)
        if (address.coefficients[i])
            out->base = (int8_t)i;
}

static uint64_t mask_of(const struct transfer *list)
{
    uint64_t mask = 0;
    for (int i = 0; i < list->count; i++)
        if (list->registers[i] != NO_REGISTER)
            mask |= REGISTER_BIT(list->registers[i]);
    return mask;
}

static bool parse_flag(const char *word, struct meaning *out)
{
    static const char *const classes[] = {"plain",  "branch",  "jump", "call",
                                          "return", "syscall", "trap"};
    for (unsigned i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (g_str_equal(word, classes[i])) {
            out->instruction.class = i;
            return true;
        }
    }
    bool *flag = g_str_equal(word, "conditional") ? &out->instruction.conditional
                 : g_str_equal(word, "reserves")  ? &out->instruction.load_exclusive
                 : g_str_equal(word, "commits")   ? &out->instruction.store_exclusive
                 : g_str_equal(word, "skip")      ? &out->skipped
                                                  : NULL;
    if (flag)
        *flag = true;
    return flag;
}

static void parse_fact(const char *fact, struct meaning *out)
{
    struct instruction *instruction = &out->instruction;
    g_auto(GStrv) words = g_strsplit(fact, ":", 0);
    unsigned count = g_strv_length(words);

    if (count == 2 && g_str_equal(words[0], "to")) {
        instruction->direct = true;
        instruction->target = g_ascii_strtoull(words[1], NULL, 16);
    } else if (count == 2 && g_str_equal(words[0], "link")) {
        instruction->link = (int8_t)register_named(words[1]);
    } else if (count == 2 && g_str_equal(words[0], "writes")) {
        struct transfer list = {0};
        parse_registers(words[1], &list);
        instruction->writes |= mask_of(&list);
    } else if (count == 3 && g_str_has_prefix(words[0], "sum")) {
        out->sum = parse_terms(words[2], instruction->transfer.count);
        out->sum.destination = register_named(words[1]);
        out->sum_optional = g_str_has_suffix(words[0], "?");
    } else if (count == 3) {
        parse_transfer(words, &instruction->transfer);
    } else if (count != 1 || !parse_flag(fact, out)) {
        refuse("bad fact", fact);
    }
}

static struct meaning parse_meaning(const char *facts)
{
    struct meaning meaning = {.instruction.link = NO_REGISTER, .sum.destination = NO_REGISTER};
    struct instruction *instruction = &meaning.instruction;
    g_auto(GStrv) words = g_strsplit(facts, " ", 0);
    for (char **word = words; *word; word++)
        parse_fact(*word, &meaning);
    if (!instruction->transfer.store)
        instruction->writes |= mask_of(&instruction->transfer);
    if (meaning.sum.destination != NO_REGISTER)
        instruction->writes |= REGISTER_BIT(meaning.sum.destination);
    if (instruction->class == INSTRUCTION_CALL && instruction->link != NO_REGISTER)
        instruction->writes |= REGISTER_BIT(instruction->link);
    return meaning;
}

static struct meaning meaning_of(const GArray *rules, const char *disassembly)
{
    g_autofree char *text = g_strdup(disassembly);
    for (unsigned i = 0; i < rules->len; i++) {
        const struct rule *rule = &g_array_index(rules, struct rule, i);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(rule->pattern, text, 0, &match))
            continue;
        if (!rule->rewrites) {
            g_autofree char *facts = g_match_info_expand_references(match, rule->expansion, NULL);
            return parse_meaning(facts);
        }
        char *rewritten = g_regex_replace(rule->pattern, text, -1, 0, rule->expansion, 0, NULL);
        g_free(text);
        text = rewritten;
    }
    refuse("no rule for", text);
}

static bool same_sum(const struct sum *sum, const struct meaning *expected)
{
    if (sum->destination == NO_REGISTER)
        return expected->sum.destination == NO_REGISTER || expected->sum_optional;
    int coefficients[MAX_REGISTERS] = {0};
    if (sum->source != NO_REGISTER)
        coefficients[sum->source]++;
    if (sum->index != NO_REGISTER)
        coefficients[sum->index] += sum->scale;
    return sum->destination == expected->sum.destination &&
           arch_wrap(arch, sum->addend) == expected->sum.constant &&
           memcmp(coefficients, expected->sum.coefficients, sizeof(coefficients)) == 0;
}

static bool same_transfer(const struct transfer *a, const struct transfer *b)
{
    return a->count == b->count &&
           (a->count == 0 || (a->store == b->store && a->base == b->base &&
                              arch_wrap(arch, a->offset) == arch_wrap(arch, b->offset) &&
                              memcmp(a->registers, b->registers, a->count) == 0));
}

/* Names the first thing that the decoder got wrong, or returns NULL. */
static const char *fault_in(const struct instruction *decoded, const struct meaning *meaning)
{
    const struct instruction *expected = &meaning->instruction;
    if (decoded->size != expected->size)
        return "size";
    if (decoded->class != expected->class || decoded->conditional != expected->conditional)
        return "class";
    if (decoded->direct != expected->direct ||
        (decoded->direct && decoded->target != expected->target))
        return "target";
    if (decoded->class != INSTRUCTION_BRANCH && decoded->class != INSTRUCTION_SYSCALL &&
        decoded->link != expected->link)
        return "link";
    /* The rules take any first operand for a destination, even that of a floating-point store. */
    uint64_t stored = decoded->transfer.store ? arch->saved_floats : 0;
    if (expected->writes & ~decoded->writes & ~stored)
        return "writes";
    /* Code analysis would take such a register for lost, and accuse its row. */
    if (!decoded->vague && decoded->class != INSTRUCTION_TRAP &&
        decoded->writes & ~expected->writes & (arch->callee_saved | REGISTER_BIT(arch->link)))
        return "surplus writes";
    if (decoded->load_exclusive != expected->load_exclusive ||
        decoded->store_exclusive != expected->store_exclusive)
        return "exclusive";
    if (!same_transfer(&decoded->transfer, &expected->transfer))
        return "transfer";
    return same_sum(&decoded->sum, meaning) ? NULL : "sum";
}

static bool decode_at(Elf *elf, uint64_t address, struct instruction *out)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        uint64_t offset = address - header.sh_addr;
        if (offset < header.sh_size)
            return arch_decode_as(arch, extended, address,
                                  (uint8_t *)elf_rawdata(section, NULL)->d_buf + offset,
                                  header.sh_size - offset, out);
    }
    return false;
}

struct checker {
    Elf *elf;
    GArray *rules;
    GHashTable *meanings; /* by text, since most instructions are repeats */
    GHashTable *reported;
    unsigned long checked, wrong;
};

/* A line of objdump's is the address, the bytes and the text, with tabs between them. */
static void check_line(struct checker *checker, char *line)
{
    g_auto(GStrv) columns = g_strsplit(g_strchomp(line), "\t", 3);
    if (g_strv_length(columns) != 3 || !g_str_has_suffix(columns[0], ":"))
        return;
    struct meaning *meaning = g_hash_table_lookup(checker->meanings, columns[2]);
    if (!meaning) {
        meaning = g_new(struct meaning, 1);
        *meaning = meaning_of(checker->rules, columns[2]);
        g_hash_table_insert(checker->meanings, g_strdup(columns[2]), meaning);
    }
    if (meaning->skipped)
        return;
    unsigned digits = 0;
    for (const char *c = columns[1]; *c; c++)
        digits += g_ascii_isxdigit(*c);
    meaning->instruction.size = digits / 2;

    struct instruction decoded;
    uint64_t address = g_ascii_strtoull(columns[0], NULL, 16);
    const char *fault =
        decode_at(checker->elf, address, &decoded) ? fault_in(&decoded, meaning) : "size";
    checker->checked++;
    checker->wrong += fault != NULL;
    int mnemonic = (int)strcspn(columns[2], " \t");
    if (fault && g_hash_table_add(checker->reported,
                                  g_strdup_printf("%s %.*s", fault, mnemonic, columns[2])))
        printf("wrong %s: %s\n", fault, line);
}

int main(int argc, char **argv)
{
    if (argc != 4 || !(arch = arch_by_name(argv[1])))
        refuse("usage", "objdump -d -w ELF | check-decoder ARCH RULES ELF");
    elf_version(EV_CURRENT);
    static struct checker checker;
    checker.elf = elf_begin(open(argv[3], O_RDONLY), ELF_C_READ_MMAP, NULL);
    if (!checker.elf)
        refuse("can't read", argv[3]);
    g_autoptr(elf_file) file = elf_file_open(argv[3], NULL);
    extended = file && file->extended;
    checker.rules = read_rules(argv[2]);
    checker.meanings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    checker.reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    g_autofree char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;)
        check_line(&checker, line);
    printf("%lu instructions, %lu wrong\n", checker.checked, checker.wrong);
    return checker.wrong > 0;
}
