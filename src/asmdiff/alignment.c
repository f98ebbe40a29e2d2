#include "asmdiff/alignment.h"

/* How many no-ops from `first` on are there to align what follows, or can never run. */
static size_t count_padding(const scan *code, size_t first) {
    size_t end = first;
    while (end < code->count && code->all[end].traits & TRAIT_NOP)
        end++;
    bool is_dead = first && code->all[first - 1].traits & TRAIT_LEAVES;
    bool aligns = end < code->count && code->all[end].traits & TRAIT_TARGET &&
                  (code->function->address + code->all[end].offset) % 8 == 0;
    return is_dead || aligns || end == code->count ? end - first : 0;
}

static aligned_side read_side(routine *owner, GHashTable *spellings) {
    g_auto(scan) code = {0};
    scan_function(&code, owner->code, owner->unit->global_pointer);
    scan_mark_targets(&code);
    isa set = owner->code->member->set;
    aligned_side side = {owner, g_new0(line, code.count), 0,
                         g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    for (size_t i = 0; i < code.count; i++) {
        bool starts_run =
            code.all[i].traits & TRAIT_NOP && !(i && code.all[i - 1].traits & TRAIT_NOP);
        if (starts_run && (i += count_padding(&code, i)) == code.count)
            break;
        const instruction *each = &code.all[i];
        if (set == ISA_RISCV64 && each->traits & TRAIT_HIGH)
            continue; /* the linker drops those that it can */
        line *added = &side.lines[side.count++];
        added->spelling = spelling_of(spellings, set, each);
        added->offset = each->offset;
        for (size_t j = 0; j < each->reference_count; j++)
            added->places[j] = place_used_by(owner, each, &each->references[j]);
    }
    return side;
}

typedef enum strictness {
    BY_TEXT_AND_PLACES,
    BY_TEXT,
    BY_OPCODE
} strictness;

static uint64_t *hash_lines(const aligned_side *side, strictness by) {
    uint64_t *hashes = g_new(uint64_t, side->count);
    for (uint32_t i = 0; i < side->count; i++) {
        const line *each = &side->lines[i];
        hashes[i] = by == BY_OPCODE ? each->spelling->opcode_hash : each->spelling->hash;
        if (by == BY_TEXT_AND_PLACES && each->places[0])
            hashes[i] += each->places[0]->hint;
    }
    return hashes;
}

static void match_gaps(alignment *self, strictness by) {
    g_autofree uint64_t *before = hash_lines(&self->before, by);
    g_autofree uint64_t *after = hash_lines(&self->after, by);
    for (stretch gap = {0}; alignment_next_gap(self, &gap);)
        sequences_match(before, after, gap, self->matches);
}

static bool has_same_text(const alignment *self) {
    bool is_same = self->before.count == self->after.count;
    for (uint32_t i = 0; is_same && i < self->before.count; i++)
        is_same = self->before.lines[i].spelling->hash == self->after.lines[i].spelling->hash;
    return is_same;
}

alignment alignment_of(routine *before, routine *after, GHashTable *spellings, bool opcodes_only) {
    alignment self = {read_side(before, spellings), read_side(after, spellings), NULL};
    self.matches = g_new(uint32_t, self.before.count);
    for (uint32_t i = 0; i < self.before.count; i++)
        self.matches[i] = UNMATCHED;
    /* By text alone one call looks like another, so their places come first. */
    if (!opcodes_only && !has_same_text(&self))
        match_gaps(&self, BY_TEXT_AND_PLACES);
    match_gaps(&self, opcodes_only ? BY_OPCODE : BY_TEXT);
    for (uint32_t i = 0; i < self.before.count; i++) {
        if (self.matches[i] == UNMATCHED)
            continue;
        uint64_t offsets[] = {self.before.lines[i].offset,
                              self.after.lines[self.matches[i]].offset};
        g_array_append_val(self.before.anchors, offsets[0]);
        g_array_append_val(self.after.anchors, offsets[1]);
    }
    return self;
}

void alignment_clear(alignment *self) {
    g_free(self->before.lines);
    g_free(self->after.lines);
    g_array_unref(self->before.anchors);
    g_array_unref(self->after.anchors);
    g_free(self->matches);
}
