#include "asmdiff/measure.h"

enum {
    NEAR = 8 /* instructions */
};

static bool is_atomic_helper(const place *to) {
    static const char *const helpers[] = {"__aarch64_cas", "__aarch64_swp", "__aarch64_ld",
                                          "__atomic_", "__sync_"};
    /* Such as aarch64's out-of-line atomics, whatever their name. */
    if (to->routine && to->routine->has_atomic && to->routine->instruction_count <= 2 * NEAR)
        return true;
    bool is_reserved = to->name && to->name[0] == '_' && to->name[1] == '_';
    for (size_t i = 0; is_reserved && i < G_N_ELEMENTS(helpers); i++) {
        if (g_str_has_prefix(to->name, helpers[i]))
            return true;
    }
    return false;
}

static bool is_atomic(const line *each) {
    const place *to = each->places[0];
    return each->code->traits & TRAIT_ATOMIC || (to && !to->offset && is_atomic_helper(to));
}

/* Lines before `*unseen` have been looked at. */
static bool has_atomic_near(const aligned_side *code, uint32_t start, uint32_t end,
                            uint32_t *unseen) {
    for (*unseen = MAX(*unseen, start - MIN(start, NEAR)); *unseen < MIN(code->count, end + NEAR);
         ++*unseen) {
        if (is_atomic(&code->lines[*unseen]))
            return true;
    }
    return false;
}

static bool is_in_constants(const alignment *pair, stretch gap) {
    for (uint32_t i = gap.before_start; !pair->opcodes_differ && i < gap.before_end; i++) {
        const line *before = &pair->before.lines[i], *after = &pair->after.lines[i];
        if (!before->places[0] || !after->places[0] ||
            !place_is_same_constant(before->places[0], after->places[0]) ||
            memcmp(before->code->bytes, after->code->bytes, sizeof after->code->bytes) != 0)
            return false;
    }
    return !pair->opcodes_differ;
}

asmdiff_change measure_change(const alignment *pair) {
    const aligned_side *before = &pair->before, *after = &pair->after;
    asmdiff_change change = {.before = before->routine->code,
                             .after = after->routine->code,
                             .compared = {before->routine, after->routine},
                             .instructions = after->count,
                             .opcodes_differ = pair->opcodes_differ,
                             .is_in_constants = true};
    uint32_t unseen_before = 0, unseen_after = 0;
    for (stretch gap = {0}; alignment_next_gap(pair, &gap);) {
        if (!change.gaps) {
            change.gaps = g_array_new(FALSE, FALSE, sizeof gap);
            change.address =
                change.after->address +
                (after->count ? after->lines[MIN(gap.after_start, after->count - 1)].code->offset
                              : 0);
        }
        g_array_append_val(change.gaps, gap);
        size_t removed = gap.before_end - gap.before_start, added = gap.after_end - gap.after_start;
        change.is_in_constants = change.is_in_constants && is_in_constants(pair, gap);
        change.removed += removed;
        change.added += added;
        change.distance += MAX(removed, added);
        change.is_near_atomic =
            !after->routine->is_table &&
            (change.is_near_atomic ||
             has_atomic_near(before, gap.before_start, gap.before_end, &unseen_before) ||
             has_atomic_near(after, gap.after_start, gap.after_end, &unseen_after));
    }
    return change;
}
