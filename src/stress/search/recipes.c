#include "stress/search/recipes.h"

enum {
    SAFE_HOLD = 10000 /* microseconds in which a busy machine still runs the other thread */
};

stall_plan recipe_plan(const recipe *self) {
    stall_plan plan = self->probe.plan;
    for (unsigned i = 0; i < plan.count; i++) {
        if (self->probe.spots[i]->place)
            site_name_by_line(self->probe.spots[i]->place, &plan.stalls[i]);
        if (self->is_whole_line)
            plan.stalls[i].nth = 0;
    }
    return plan;
}

failure_rate recipe_rate(const recipe *self) {
    return self->confirming.runs >= SCREENING_RUNS ? self->confirming : self->all;
}

double recipe_value(const recipe *self) {
    /* One miss in many is forgiven, or each newcomer with a short clean record would lead. */
    uint64_t failures = MIN(self->all.failures + (self->all.runs > SCREENING_RUNS), self->all.runs);
    double value = (double)failures / (double)MAX(self->all.runs, SCREENING_RUNS);
    for (unsigned i = 0; i < self->probe.plan.count; i++) {
        const stall *each = &self->probe.plan.stalls[i];
        const site *place = self->probe.spots[i]->place;
        value *= (i ? 0.95 : 1) *
                 (!place        ? 0.8
                  : place->file ? 1
                                : 0.9) *
                 (each->from_micros ? 0.98 : 1) * (each->skip ? 0.995 : 1) *
                 (each->times > 1 ? 0.999 : 1) * (each->hold_micros < SAFE_HOLD ? 0.99 : 1);
    }
    return value * (self->is_whole_line ? 1 : 0.998);
}

static bool share_a_line(const spot *one, const spot *other) {
    return one == other ||
           (one->place && other->place && one->place->file &&
            one->place->file == other->place->file && one->place->line == other->place->line);
}

static void blame(GArray *suspects, const spot *at, const recipe *evidence) {
    for (guint i = 0; i < suspects->len; i++) {
        suspect *each = &g_array_index(suspects, suspect, i);
        if (!share_a_line(each->at, at))
            continue;
        if (recipe_value(evidence) > recipe_value(each->best))
            *each = (suspect){at, .best = evidence};
        return;
    }
    g_array_append_vals(suspects, &(suspect){at, .best = evidence}, 1);
}

/* A stall anywhere in a race's window brings the failure. The window ends at the access that comes
 * too late, so among equals the last to run is the line to look at. */
static int compare_suspects(const void *a, const void *b) {
    const suspect *first = a, *second = b;
    if (first->is_strong != second->is_strong)
        return second->is_strong - first->is_strong;
    if (!first->at->place != !second->at->place)
        return !first->at->place - !second->at->place;
    double lead = first->is_strong && first->at->place
                      ? first->at->order - second->at->order
                      : recipe_value(first->best) - recipe_value(second->best);
    return (lead < 0) - (lead > 0);
}

GArray *recipes_rank(const GPtrArray *recipes) {
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(suspect));
    const recipe *best = NULL;
    for (guint i = 0; i < recipes->len; i++) {
        const recipe *each = recipes->pdata[i];
        best = !best || recipe_value(each) > recipe_value(best) ? each : best;
        if (each->probe.plan.count == 1)
            blame(suspects, each->probe.spots[0], each);
    }
    if (!best)
        return suspects;
    /* Several stalls share the blame only if none does about as well alone. */
    double alone = 0, top = recipe_value(best);
    for (guint i = 0; i < suspects->len; i++)
        alone = MAX(alone, recipe_value(g_array_index(suspects, suspect, i).best));
    if (alone >= 0.7 * top)
        top = alone;
    for (unsigned i = 0; top > alone && i < best->probe.plan.count; i++)
        blame(suspects, best->probe.spots[i], best);
    for (guint i = suspects->len; i-- > 0;) {
        suspect *each = &g_array_index(suspects, suspect, i);
        each->is_strong = recipe_value(each->best) >= 0.7 * top;
        if (recipe_value(each->best) < 0.2 * top)
            g_array_remove_index_fast(suspects, i);
    }
    g_array_sort(suspects, compare_suspects);
    return suspects;
}
