/*
 * Hyyrö, "Bit-parallel LCS-length computation revisited" (2004). A row of the usual table rises by
 * at most 1 from cell to cell, so it fits in a bit a cell, and one addition advances 64 of them.
 * The table is filled from the lists' ends, and then walked from their starts, so that what is
 * equal is matched at once. Long lists go through a window, of which only the first half is
 * trusted.
 */
#include "asmdiff/sequences.h"

#include <glib.h>

enum {
    WINDOW = 4096
};

/* For each distinct hash in a list, the places where it stands, as bits from the list's end on. */
typedef struct occurrences {
    size_t words, slot_count;
    struct slot {
        uint64_t hash, *bits;
    } * slots;
    uint64_t *bits;
} occurrences;

static struct slot *slot_of(const occurrences *self, uint64_t hash) {
    size_t index = hash & (self->slot_count - 1);
    while (self->slots[index].bits && self->slots[index].hash != hash)
        index = (index + 1) & (self->slot_count - 1);
    return &self->slots[index];
}

static occurrences occurrences_in(const uint64_t *list, size_t count) {
    occurrences self = {.words = (count + 63) / 64, .slot_count = 2u << g_bit_storage(count)};
    self.slots = g_new0(struct slot, self.slot_count);
    uint64_t *unused = self.bits = g_new(uint64_t, count * self.words);
    for (size_t bit = 0; bit < count; bit++) {
        struct slot *found = slot_of(&self, list[count - 1 - bit]);
        if (!found->bits) {
            *found = (struct slot){list[count - 1 - bit],
                                   memset(unused, 0, self.words * sizeof *unused)};
            unused += self.words;
        }
        found->bits[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    return self;
}

/* In row y, x's bit is set if before[x..] has no more in common with after[y..] than before[x+1..]
 * has. The caller frees the rows. */
static uint64_t *fill_rows(const uint64_t *before, size_t width, const uint64_t *after,
                           size_t height) {
    occurrences known = occurrences_in(before, width);
    size_t words = known.words;
    uint64_t *rows = g_new(uint64_t, (height + 1) * words);
    memset(rows + height * words, 0xff, words * sizeof *rows);
    for (size_t y = height; y-- > 0;) {
        uint64_t *row = rows + y * words;
        const uint64_t *last = row + words, *equal = slot_of(&known, after[y])->bits;
        if (!equal)
            memcpy(row, last, words * sizeof *row);
        unsigned __int128 sum = 0;
        for (size_t i = 0; equal && i < words; i++) {
            sum = (sum >> 64) + last[i] + (last[i] & equal[i]);
            row[i] = (uint64_t)sum | (last[i] & ~equal[i]);
        }
    }
    g_free(known.slots);
    g_free(known.bits);
    return rows;
}

/* Moves the stretch's starts past what it has settled. */
static void match_window(const uint64_t *before, const uint64_t *after, stretch *left,
                         uint32_t *matches) {
    size_t width = left->before_end - left->before_start;
    size_t height = left->after_end - left->after_start;
    size_t trusted = MAX(width, height) > WINDOW ? WINDOW / 2 : WINDOW;
    width = MIN(width, WINDOW);
    height = MIN(height, WINDOW);
    before += left->before_start;
    after += left->after_start;
    g_autofree uint64_t *rows = fill_rows(before, width, after, height);
    uint32_t x = 0, y = 0;
    while (x < MIN(width, trusted) && y < MIN(height, trusted)) {
        size_t bit = width - 1 - x;
        if (before[x] == after[y])
            matches[left->before_start + x++] = left->after_start + y++;
        else if (rows[y * ((width + 63) / 64) + bit / 64] >> bit % 64 & 1)
            x++;
        else
            y++;
    }
    left->before_start += x;
    left->after_start += y;
}

void sequences_match(const uint64_t *before, const uint64_t *after, stretch within,
                     uint32_t *matches) {
    while (within.before_start < within.before_end && within.after_start < within.after_end) {
        if (before[within.before_start] == after[within.after_start])
            matches[within.before_start++] = within.after_start++;
        else if (before[within.before_end - 1] == after[within.after_end - 1])
            matches[--within.before_end] = --within.after_end;
        else
            match_window(before, after, &within, matches);
    }
}

bool sequences_next_gap(const uint32_t *matches, uint32_t before_count, uint32_t after_count,
                        stretch *gap) {
    uint32_t i = gap->before_end, j = gap->after_end;
    for (; i < before_count && matches[i] == j; i++)
        j++;
    *gap = (stretch){i, i, j, j};
    while (gap->before_end < before_count && matches[gap->before_end] == UNMATCHED)
        gap->before_end++;
    gap->after_end = gap->before_end < before_count ? matches[gap->before_end] : after_count;
    return gap->before_end > i || gap->after_end > j;
}
