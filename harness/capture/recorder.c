#include "harness/capture/recorder.h"

/* Unwinders start every batch with cold caches, so changing this can change verdicts. */
#define BATCH_SNAPSHOTS 16384
#define MAX_BATCH_BYTES (16 << 20)
#define GROWTH_STEP 256
/* The upper bits of a frame's id are the number of the thread that first recorded it. */
#define THREAD_ID_SHIFT 40

void recorder_init(struct recorder *recorder, struct shadow_stack *shadow,
                   const struct module_view *view, uint32_t thread)
{
    *recorder = (struct recorder){
        .guest = shadow->guest,
        .shadow = shadow,
        .view = view,
        .next_id = MAX(recorder->next_id, ((uint64_t)thread << THREAD_ID_SHIFT) + 1),
        .areas = areas_new(),
        .code_pages = g_array_new(false, false, sizeof(uint64_t)),
    };
    encoder_init(&recorder->encoder, shadow->guest->arch);
}

void recorder_clear(struct recorder *recorder)
{
    encoder_clear(&recorder->encoder);
    g_array_unref(recorder->areas);
    g_array_unref(recorder->code_pages);
}

void recorder_note_store(struct recorder *recorder, uint64_t address, uint64_t size)
{
    for (unsigned i = 0; i < recorder->areas->len; i++) {
        const struct area *area = &g_array_index(recorder->areas, struct area, i);
        if (address >= area->end || address + size <= area->start)
            continue;
        if (recorder->store_count == MAX_PENDING_STORES) {
            recorder->bytes_stale = true;
        } else {
            recorder->stores[recorder->store_count].address = address;
            recorder->stores[recorder->store_count++].size = size;
        }
        return;
    }
}

/* Compares part of an area with the guest's memory, a word at a time. */
static void refresh(struct recorder *recorder, const struct area *area, uint64_t start,
                    uint64_t end)
{
    uint8_t fresh[GUEST_PAGE_SIZE];
    size_t word = recorder->guest->arch->word_size;
    start = MAX(start & -word, area->start);
    end = MIN((end + word - 1) & -word, area->end);
    for (size_t size; start < end; start += size) {
        const uint8_t *held = area->bytes + (start - area->start);
        size = MIN(end - start, sizeof(fresh));
        if (!recorder->guest->read_memory(recorder->guest->source, start, fresh, size) ||
            memcmp(held, fresh, size) == 0)
            continue;
        for (size_t from = 0, to; from < size; from = to + word) {
            for (to = from; to < size && memcmp(held + to, fresh + to, word) != 0; to += word)
                shadow_stack_note_write(recorder->shadow, start + to,
                                        arch_integer(recorder->guest->arch, fresh + to, word));
            if (to > from) {
                encode_write(&recorder->encoder, start + from, fresh + from, to - from);
                areas_write(recorder->areas, start + from, fresh + from, to - from);
            }
        }
    }
}

static void refresh_areas(struct recorder *recorder, uint64_t start, uint64_t end)
{
    for (unsigned i = 0; i < recorder->areas->len; i++)
        refresh(recorder, &g_array_index(recorder->areas, struct area, i), start, end);
}

void recorder_apply_stores(struct recorder *recorder)
{
    for (unsigned i = 0; i < recorder->store_count; i++)
        refresh_areas(recorder, recorder->stores[i].address,
                      recorder->stores[i].address + recorder->stores[i].size);
    recorder->store_count = 0;
}

void recorder_note_code(struct recorder *recorder, uint64_t address)
{
    uint64_t page = address & -GUEST_PAGE_SIZE;
    for (unsigned i = 0; i < recorder->code_pages->len; i++)
        if (g_array_index(recorder->code_pages, uint64_t, i) == page)
            return;
    g_array_append_val(recorder->code_pages, page);
    recorder->areas_stale = true;
}

/* Forgets the pages of code that no frame is in any more. */
static void choose_code_pages(struct recorder *recorder, const struct frame *frame)
{
    const struct chain *chain = recorder->shadow->chain;
    int pc = recorder->guest->arch->pc;
    g_array_set_size(recorder->code_pages, 0);
    for (size_t i = chain->window_depth; i <= chain->depth; i++) {
        uint64_t address =
            (i < chain->depth ? &chain->activations[i].caller : frame)->registers[pc];
        if (!module_at(recorder->view->modules, address))
            recorder_note_code(recorder, address);
    }
}

void recorder_resume(struct recorder *recorder, const struct frame *frame)
{
    choose_code_pages(recorder, frame);
    recorder->bytes_stale = true;
}

static bool is_mapped(const struct guest *guest, uint64_t address)
{
    uint8_t probe;
    return guest->read_memory(guest->source, address, &probe, 1);
}

/* Leaves out pages at either end that aren't mapped. */
static void add_area(struct recorder *recorder, enum area_kind kind, uint64_t start, uint64_t end)
{
    const struct guest *guest = recorder->guest;
    /* A stack that is still empty may start where its mapping ends, and must grow from there. */
    if (kind == AREA_STACK && !is_mapped(guest, start) && is_mapped(guest, start - 1))
        end = start;
    while (start < end && !is_mapped(guest, start))
        start = MIN((start & -GUEST_PAGE_SIZE) + GUEST_PAGE_SIZE, end);
    uint8_t *bytes = areas_add(recorder->areas, kind, start, end - start);
    g_array_index(recorder->areas, struct area, recorder->areas->len - 1).end =
        start + guest_read_some(guest, start, bytes, end - start);
}

static uint64_t lowest_needed(const struct recorder *recorder, uint64_t sp)
{
    return sp - MIN(sp, recorder->guest->arch->red_zone);
}

static void choose_areas(struct recorder *recorder)
{
    struct chain *chain = recorder->shadow->chain;
    uint64_t word = recorder->guest->arch->word_size;
    g_array_set_size(recorder->areas, 0);
    for (unsigned i = chain->stacks->len; i-- > 0;) {
        const struct stack *stack = &g_array_index(chain->stacks, struct stack, i);
        uint64_t start = lowest_needed(recorder, stack->sp) & -word;
        add_area(recorder, recorder->areas->len ? AREA_CROSSED_STACK : AREA_STACK, start,
                 MAX(start, stack->top & -word));
    }
    for (unsigned i = 0; i < recorder->code_pages->len; i++) {
        uint64_t page = g_array_index(recorder->code_pages, uint64_t, i);
        add_area(recorder, AREA_CODE, page, page + GUEST_PAGE_SIZE);
    }
    encode_areas(&recorder->encoder, recorder->areas);
    chain->stacks_changed = recorder->areas_stale = recorder->bytes_stale = false;
}

/* A page at a time, since a stack that overflows ends somewhere on the way. */
static void grow_stack(struct recorder *recorder, uint64_t needed)
{
    struct area *area = &g_array_index(recorder->areas, struct area, 0);
    uint8_t fresh[GUEST_PAGE_SIZE];
    while (area->start > needed) {
        uint64_t start = MAX(needed & -(uint64_t)GROWTH_STEP, (area->start - 1) & -GUEST_PAGE_SIZE);
        size_t size = area->start - start;
        if (!recorder->guest->read_memory(recorder->guest->source, start, fresh, size))
            return;
        memcpy(area_grow(area, size), fresh, size);
        encode_growth(&recorder->encoder, fresh, size);
    }
}

bool recorder_follow(struct recorder *recorder, const struct frame *frame, GError **error)
{
    const struct chain *chain = recorder->shadow->chain;
    const struct stack *stack = chain_stack(chain);
    if (stack->top - stack->sp > MAX_STACK_SIZE || chain->depth > MAX_DEPTH ||
        chain->stacks->len + recorder->code_pages->len > MAX_AREAS)
        return fail(error, STATUS_BAD_INPUT,
                    "the guest's stack is beyond stepwind's limits of %d MiB, %d frames and %d "
                    "separate ranges of memory",
                    (int)(MAX_STACK_SIZE >> 20), MAX_DEPTH, MAX_AREAS);
    if (!recorder->encoder.has_areas) {
        choose_code_pages(recorder, frame);
        recorder->areas_stale = true;
    }
    if (recorder->areas_stale || chain->stacks_changed)
        choose_areas(recorder);
    if (recorder->bytes_stale)
        refresh_areas(recorder, 0, INT64_MAX);
    recorder->bytes_stale = false;
    grow_stack(recorder, lowest_needed(recorder, stack->sp));
    return true;
}

static void record_frame(struct recorder *recorder, struct activation *activation)
{
    struct amendment *amendment = &activation->amendment;
    if (!amendment->id)
        amendment->id = recorder->next_id++;
    activation->shared |= (amendment->id ^ recorder->next_id) >> THREAD_ID_SHIFT != 0;
    encode_frame(&recorder->encoder, &activation->caller, amendment);
}

void recorder_amend(struct recorder *recorder, uint64_t stride)
{
    struct shadow_stack *shadow = recorder->shadow;
    struct encoder *encoder = &recorder->encoder;
    uint64_t since_snapshot = shadow->now - recorder->snapshot_at;
    if (shadow->switch_length > since_snapshot) {
        uint64_t back = (shadow->switch_length - since_snapshot - 1) / stride + 1;
        encode_unjudged(encoder, encoder->count - MIN(back, encoder->count));
    }
    shadow->switch_length = 0;
    for (unsigned i = 0; i < shadow->amendments->len; i++) {
        const struct late_amendment *late =
            &g_array_index(shadow->amendments, struct late_amendment, i);
        bool own = encoder->count && !late->shared && late->amendment.id >= recorder->first_id &&
                   late->amendment.id < recorder->next_id;
        put_amendment(own ? encoder->amendments : encoder->far_amendments, &late->amendment);
    }
    g_array_set_size(shadow->amendments, 0);
}

void recorder_snapshot(struct recorder *recorder, const struct frame *frame, uint64_t changed)
{
    struct encoder *encoder = &recorder->encoder;
    struct chain *chain = recorder->shadow->chain;
    const struct module_view *view = recorder->view;
    bool first = encoder->count == 0;
    if (first || recorder->generation != view->generation)
        encode_modules(encoder, (struct mapped_file *)view->numbers->data, view->numbers->len);
    recorder->generation = view->generation;
    recorder->snapshot_at = recorder->shadow->now + 1;
    if (first)
        recorder->first_id = recorder->next_id;
    encode_snapshot(encoder, frame, changed);

    size_t kept = first ? 0 : chain->unchanged;
    size_t outside = MAX(chain->window_depth, 1) - 1;
    if (!first && kept == chain->depth && kept == recorder->depth && outside == recorder->outside)
        return;
    encode_chain(encoder, kept, chain->depth - kept, outside, chain->whole);
    recorder->outside = outside;
    for (size_t i = kept; i < chain->depth; i++)
        record_frame(recorder, &chain->activations[i]);
    chain->unchanged = recorder->depth = chain->depth;
}

bool recorder_is_full(const struct recorder *recorder)
{
    const struct encoder *encoder = &recorder->encoder;
    if (encoder->count >= BATCH_SNAPSHOTS)
        return encoder->count == MAX_BATCH_SNAPSHOTS || shadow_stack_settled(recorder->shadow);
    if (encoder->snapshots->len < MAX_BATCH_BYTES)
        return false;
    const struct area *stack = &g_array_index(recorder->areas, struct area, 0);
    return encoder->snapshots->len > 2 * (stack->end - stack->start) &&
           shadow_stack_settled(recorder->shadow);
}
