#include "asmdiff/alignment.h"

/* How many no-ops from `first` on align a loop, or can never run. */
static size_t count_padding(const scan *code, size_t first) {
    size_t end = first;
    while (end < code->count && (code->all[end].traits & (TRAIT_NOP | TRAIT_TARGET)) == TRAIT_NOP)
        end++;
    bool is_dead = end == code->count || (first && code->all[first - 1].traits & TRAIT_LEAVES);
    return is_dead || (code->all[end].traits & TRAIT_LOOP &&
                       (code->function->address + code->all[end].offset) % 8 == 0)
               ? end - first
               : 0;
}

aligned_side aligned_side_of(routine *owner, spellings *known) {
    aligned_side side = {.routine = owner, .spellings = known};
    scan *code = &side.code;
    code->all = g_new(instruction, code->capacity = owner->instruction_count);
    routine_scan(owner, code);

    scan_mark_targets(code);
    side.lines = g_new(line, code->count);
    side.own_places = g_new(place, owner->own_place_count);
    place *const *outer = routine_places(owner);
    place *own = side.own_places;
    for (size_t i = 0, padding_end = 0; i < code->count; i++) {
        bool starts_run = !i || (code->all[i - 1].traits & (TRAIT_NOP | TRAIT_TARGET)) != TRAIT_NOP;
        const instruction *each = &code->all[i];
        if (starts_run && each->traits & TRAIT_NOP)
            padding_end = i + count_padding(code, i);
        /* RISC-V's linker drops the upper parts that it can. */
        bool is_layout = i < padding_end ||
                         (owner->code->member->set == ISA_RISCV64 && each->traits & TRAIT_HIGH);
        line *added = &side.lines[side.count];
        side.count += !is_layout;
        *added = (line){.code = each};
        for (size_t j = 0; j < each->reference_count; j++) {
            const reference *to = &each->references[j];
            bool is_within = scan_is_within(code, to);
            if (is_within)
                *own = place_in_code(owner, to->address, to->is_unsure);
            added->places[j] = is_within ? own++ : *outer++;
            __builtin_prefetch(added->places[j]);
        }
    }
    return side;
}

void aligned_side_clear(aligned_side *self) {
    scan_clear(&self->code);
    g_free(self->lines);
    g_free(self->own_places);
    g_clear_pointer(&self->anchors, g_array_unref);
}

typedef enum strictness {
    BY_BYTES_AND_PLACES,
    BY_TEXT,
    BY_OPCODE
} strictness;

/* A function without a name goes by its pair's. */
static uint64_t hint_of(const place *at) {
    const routine *own = at->name || at->offset ? NULL : at->routine;
    if (!own || !own->partner)
        return at->hint;
    return own->partner->name ? own->partner->name : hash_mix(0, routine_pair_id(own));
}

static uint64_t hash_line(const aligned_side *side, uint32_t index, strictness by) {
    if (by != BY_BYTES_AND_PLACES)
        return by == BY_TEXT ? line_spelling(side, index)->hash
                             : line_spelling(side, index)->opcode_hash;
    const line *each = &side->lines[index];
    return hash_instruction(each->places[0] ? hint_of(each->places[0]) : 0, each->code);
}

static bool is_same_line(const alignment *self, uint32_t index, strictness by) {
    const instruction *before = self->before.lines[index].code,
                      *after = self->after.lines[index].code;
    return memcmp(before->bytes, after->bytes, sizeof before->bytes) == 0 ||
           hash_line(&self->before, index, by) == hash_line(&self->after, index, by);
}

static bool have_same_opcodes(const alignment *self) {
    bool is_same = self->before.count == self->after.count;
    for (uint32_t i = 0; is_same && i < self->before.count; i++)
        is_same = is_same_line(self, i, BY_OPCODE);
    return is_same;
}

static void match_gaps(alignment *self, strictness by) {
    g_autofree uint64_t *before = g_new(uint64_t, self->before.count);
    g_autofree uint64_t *after = g_new(uint64_t, self->after.count);
    for (stretch gap = {0}; alignment_next_gap(self, &gap);) {
        if (gap.before_start == gap.before_end || gap.after_start == gap.after_end)
            continue;
        for (uint32_t i = gap.before_start; i < gap.before_end; i++)
            before[i] = hash_line(&self->before, i, by);
        for (uint32_t i = gap.after_start; i < gap.after_end; i++)
            after[i] = hash_line(&self->after, i, by);
        sequences_match(before, after, gap, self->matches);
    }
}

static void match_in_step(alignment *self, bool opcodes_only) {
    for (uint32_t i = 0; i < self->before.count; i++) {
        if (opcodes_only || is_same_line(self, i, BY_TEXT))
            self->matches[i] = i;
    }
}

static void set_anchors(alignment *self) {
    aligned_side *before = &self->before, *after = &self->after;
    before->anchors = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(uint64_t)), before->count);
    after->anchors = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(uint64_t)), before->count);
    guint count = 0;
    for (uint32_t i = 0; i < before->count; i++) {
        uint32_t match = self->opcodes_differ ? self->matches[i] : i;
        if (match == UNMATCHED)
            continue;
        g_array_index(before->anchors, uint64_t, count) = before->lines[i].code->offset;
        g_array_index(after->anchors, uint64_t, count++) = after->lines[match].code->offset;
    }
    g_array_set_size(before->anchors, count);
    g_array_set_size(after->anchors, count);
}

alignment alignment_of(routine *before, routine *after, spellings *known, bool opcodes_only) {
    alignment self = {.before = aligned_side_of(before, known),
                      .after = aligned_side_of(after, known)};
    self.matches = g_new(uint32_t, self.before.count);
    for (uint32_t i = 0; i < self.before.count; i++)
        self.matches[i] = UNMATCHED;
    self.opcodes_differ = !have_same_opcodes(&self);
    if (!self.opcodes_differ) {
        match_in_step(&self, opcodes_only);
    } else if (opcodes_only) {
        match_gaps(&self, BY_OPCODE);
    } else {
        /* By text alone one call looks like another, so their places come first. */
        match_gaps(&self, BY_BYTES_AND_PLACES);
        match_gaps(&self, BY_TEXT);
    }
    set_anchors(&self);
    return self;
}

void alignment_clear(alignment *self) {
    aligned_side_clear(&self->before);
    aligned_side_clear(&self->after);
    g_free(self->matches);
}
