#include "harness/report/explanation_text.h"

struct arrow {
    size_t from, to;
    int lane; /* 0 is nearest to the text */
};

enum direction {
    UP = 1,
    DOWN = 2,
    LEFT = 4,
    RIGHT = 8,
};

static size_t top_of(const struct arrow *arrow)
{
    return MIN(arrow->from, arrow->to);
}

static size_t bottom_of(const struct arrow *arrow)
{
    return MAX(arrow->from, arrow->to);
}

DEFINE_ORDER(shortest_first, struct arrow, bottom_of(item) - top_of(item))

/* Branches to one target may share a lane. */
static int free_lane(const GArray *placed, const struct arrow *arrow)
{
    unsigned taken = 0;
    FOR_EACH (const struct arrow, other, placed)
        if (other->to != arrow->to && top_of(other) <= bottom_of(arrow) &&
            top_of(arrow) <= bottom_of(other))
            taken |= 1U << other->lane;
    return __builtin_ctz(~taken);
}

void arrows_init(struct arrows *arrows, const struct disassembly *code, const bool *shown,
                 bool unicode)
{
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(struct arrow));
    *arrows = (struct arrows){g_array_new(false, false, sizeof(struct arrow)), 0, unicode};
    for (size_t i = 0; i < code->lines->len; i++) {
        const struct instruction *instruction = &disassembly_at(code, i)->instruction;
        const struct line *target = instruction->class == INSTRUCTION_BRANCH
                                        ? disassembly_line(code, instruction->target)
                                        : NULL;
        struct arrow arrow = {i, target ? (size_t)(target - disassembly_at(code, 0)) : i, 0};
        if (arrow.to != i && (shown[i] || shown[arrow.to]))
            g_array_append_val(wanted, arrow);
    }
    g_array_sort(wanted, shortest_first);
    FOR_EACH (struct arrow, arrow, wanted) {
        if ((arrow->lane = free_lane(arrows->all, arrow)) < MAX_LANES) {
            g_array_append_val(arrows->all, *arrow);
            arrows->lanes = MAX(arrows->lanes, arrow->lane + 1);
        }
    }
}

static const char *junction_text(unsigned directions, bool unicode)
{
    static const char *const texts[][2] = {
        [0] = {" ", " "},
        [UP | DOWN] = {"|", "│"},
        [DOWN | RIGHT] = {",", "┌"},
        [UP | RIGHT] = {"`", "└"},
        [UP | DOWN | RIGHT] = {"+", "├"},
        [LEFT | RIGHT] = {"-", "─"},
        [DOWN | LEFT | RIGHT] = {"+", "┬"},
        [UP | LEFT | RIGHT] = {"+", "┴"},
        [UP | DOWN | LEFT | RIGHT] = {"+", "┼"},
    };
    return texts[directions][unicode];
}

char *arrows_margin(const struct arrows *arrows, size_t index, bool after)
{
    unsigned directions[MAX_LANES] = {0};
    bool arrives = false;
    FOR_EACH (const struct arrow, arrow, arrows->all) {
        bool down = top_of(arrow) <= index && index < bottom_of(arrow);
        bool up = after ? down : top_of(arrow) < index && index <= bottom_of(arrow);
        directions[arrow->lane] |= (up ? UP : 0) | (down ? DOWN : 0) | (up != down ? RIGHT : 0);
        for (int lane = 0; up != down && lane < arrow->lane; lane++)
            directions[lane] |= LEFT | RIGHT;
        arrives |= !after && arrow->to == index;
    }
    GString *margin = g_string_new(NULL);
    for (int lane = arrows->lanes; lane-- > 0;)
        g_string_append(margin, junction_text(directions[lane], arrows->unicode));
    if (arrives)
        g_string_append(margin, arrows->unicode ? "▶" : ">");
    else if (arrows->lanes)
        g_string_append(margin,
                        junction_text(directions[0] & RIGHT ? LEFT | RIGHT : 0, arrows->unicode));
    return g_string_free(margin, false);
}

const char *arrows_sign(const struct arrows *arrows, const struct instruction *instruction)
{
    bool unicode = arrows->unicode;
    if (instruction->class == INSTRUCTION_CALL)
        return unicode ? "→" : ">";
    if (instruction->class == INSTRUCTION_RETURN)
        return unicode ? "←" : "<";
    if (instruction->class != INSTRUCTION_BRANCH)
        return " ";
    if (instruction->target <= instruction->address)
        return unicode ? "↑" : "^";
    return unicode ? "↓" : "v";
}
