/*
 * A leak rises steadily, to new heights, until the program ends. Each of its lookalikes fails one
 * of those:
 *
 *     a leak        a table, or    a cache that   work in        young
 *                   a full cache   levels off     batches        garbage
 *          /          ______          __--        /|  /|  /|
 *        /           /             _-            / | / | / |     /\/\/\/\/
 *      /            /             /             /  |/  |/  |
 *
 * Growth is measured on the *floor*, the least amount from a stage onwards, so that whatever comes
 * and goes on top of it does not count.
 */
#include "leaks/trend.h"

#include <glib.h>

enum {
    PARTS = 4,
    SHORTEST = STAGE_COUNT / 16,
    SHORTEST_IF_RELEASED = STAGE_COUNT / 6,
    FEWEST_STEPS = 4,
};

static int64_t highest(const int64_t *amounts, int from, int to) {
    int64_t most = 0;
    for (int stage = from; stage <= to; stage++)
        most = MAX(most, amounts[stage]);
    return most;
}

static void find_floor(const int64_t *amounts, int to, int64_t floor[STAGE_COUNT + 1]) {
    floor[to] = amounts[to];
    for (int stage = to; stage-- > 0;)
        floor[stage] = MIN(floor[stage + 1], amounts[stage]);
}

static void gains_by_part(const int64_t *floor, int from, int to, double gains[PARTS]) {
    for (int part = 0; part < PARTS; part++) {
        int start = from + (to - from) * part / PARTS;
        int end = from + (to - from) * (part + 1) / PARTS;
        gains[part] = (double)(floor[end] - floor[start]) / (end - start);
    }
}

static bool is_steady(const int64_t *floor, int from, int to) {
    double gains[PARTS], mean = (double)(floor[to] - floor[from]) / (to - from);
    gains_by_part(floor, from, to, gains);
    for (int part = 0; part < PARTS; part++) {
        if (gains[part] <= mean / 4 || gains[part] > mean * 2)
            return false;
    }
    return true;
}

/* The first part is left out: it may hold a table that the same line built. */
static bool levels_off(const int64_t *floor, int to) {
    int from = 0;
    while (from + PARTS < to && floor[from + 1] == floor[0])
        from++;
    double gains[PARTS];
    gains_by_part(floor, from, to, gains);
    return gains[2] < gains[1] * 0.85 && gains[3] < gains[2] * 0.85 && gains[3] < gains[1] / 2;
}

trend trend_of_count(const int64_t amounts[STAGE_COUNT + 1]) {
    int64_t peak = highest(amounts, TREND_ENDING, STAGE_COUNT);
    int to = TREND_ENDING;
    while (amounts[to] < peak)
        to++;
    int64_t floor[STAGE_COUNT + 1];
    find_floor(amounts, to, floor);
    if (floor[TREND_ENDING - SHORTEST / 2] == peak || levels_off(floor, to))
        return (trend){0};

    for (int from = 0; from + SHORTEST <= to; from++) {
        int64_t gain = peak - floor[from];
        if (floor[from + 1] == floor[from] || !is_steady(floor, from, to))
            continue;
        bool is_released = amounts[STAGE_COUNT] < peak - gain / 2;
        bool is_new_height = peak - highest(amounts, 0, from) > gain / 2;
        if (is_new_height && (!is_released || to - from >= SHORTEST_IF_RELEASED))
            return (trend){from, to, gain, is_released};
    }
    return (trend){0};
}

/* At an even pace, the last doubling falls in the second half. */
trend trend_of_capacity(const int64_t amounts[STAGE_COUNT + 1]) {
    int64_t floor[STAGE_COUNT + 1];
    find_floor(amounts, STAGE_COUNT, floor);
    trend found = {.to = STAGE_COUNT};
    int steps = 0, last_step = 0;
    for (int stage = 1; stage <= STAGE_COUNT; stage++) {
        if (floor[stage] <= found.gain + found.gain / 4)
            continue;
        found.from = steps++ ? found.from : stage - 1;
        found.gain = floor[stage];
        last_step = stage;
    }
    bool is_recent = last_step - found.from >= (TREND_ENDING - found.from) / 2;
    bool is_long = last_step - found.from >= SHORTEST_IF_RELEASED;
    return steps >= FEWEST_STEPS && is_recent && is_long ? found : (trend){0};
}
