#include "stress/search/spots.h"

#include <math.h>

enum {
    SHORTEST_HOLD = 100,
    LONGEST_HOLD = 6400,      /* before it is stretched */
    HOLDS_OF_A_STALL = 30000, /* microseconds in all, where it holds several times */
    HOLDS_OF_A_PLAN = 150000, /* more might trip the program's own timeouts */
    SKIP_MICROS = 20,         /* what it costs to let a hit pass */
    FEW_HITS = 128,
    MANY_HITS = 2048,
    MOST_HITS = 100000,
};

spots *spots_new(void) {
    spots *self = g_new(spots, 1);
    *self = (spots){g_ptr_array_new_with_free_func(g_free),
                    g_hash_table_new(NULL, NULL),
                    g_ptr_array_new(),
                    g_ptr_array_new(),
                    g_ptr_array_new(),
                    .random = g_rand_new()};
    return self;
}

void spots_free(spots *self) {
    g_ptr_array_unref(self->all);
    g_hash_table_unref(self->by_key);
    g_ptr_array_unref(self->own);
    g_ptr_array_unref(self->lesser);
    g_ptr_array_unref(self->calls);
    g_rand_free(self->random);
    g_free(self);
}

static spot *spot_with_key(spots *self, void *key) {
    spot *found = g_hash_table_lookup(self->by_key, key);
    if (!found) {
        found = g_new0(spot, 1);
        g_hash_table_insert(self->by_key, key, found);
        g_ptr_array_add(self->all, found);
    }
    return found;
}

static bool is_in_same_function(const site *one, const site *other) {
    return one->owner == other->owner && one->function == other->function;
}

/* Of the first `count` spots, the one whose site is nearest before this one, in its function. */
static const spot *known_before(const spots *self, guint count, const site *place) {
    const spot *nearest = NULL;
    for (guint i = 0; i < count; i++) {
        const spot *each = self->all->pdata[i];
        if (each->is_concurrent && each->place && is_in_same_function(each->place, place) &&
            each->place->address < place->address &&
            (!nearest || each->place->address > nearest->place->address))
            nearest = each;
    }
    return nearest;
}

/* A later survey sees only new sites, which are fitted in among the known by their addresses. */
static void add_visits(spots *self, const GArray *visits) {
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    guint known = self->all->len;
    for (guint i = 0; i < visits->len; i++) {
        const visit *seen = &g_array_index(visits, visit, i);
        spot *at = spot_with_key(self, seen->place);
        modules_describe(seen->place);
        if (!at->place || (seen->is_concurrent && !at->is_concurrent)) {
            const spot *previous = g_hash_table_lookup(latest, GINT_TO_POINTER(seen->thread));
            if (known && (!previous || !is_in_same_function(previous->place, seen->place)))
                previous = known_before(self, known, seen->place);
            at->place = seen->place;
            at->name = (stall){STALL_ADDRESS, at->place->owner->name, .number = at->place->address};
            at->thread = previous ? previous->thread : seen->thread;
            at->order = previous ? previous->order + (known ? 1e-4 : 1)
                                 : (double)self->all->len * MOST_HITS;
            g_hash_table_insert(latest, GINT_TO_POINTER(seen->thread), at);
        }
        *(seen->is_concurrent ? &at->is_concurrent : &at->is_early) = true;
        at->name.awaits_threads = at->is_concurrent && at->is_early;
    }
}

GHashTable *spots_known_sites(const spots *self) {
    GHashTable *known = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < self->all->len; i++) {
        const spot *each = self->all->pdata[i];
        if (each->place && each->is_concurrent)
            g_hash_table_add(known, each->place);
    }
    return known;
}

static void add_calls(spots *self, const survey *found) {
    for (unsigned number = 0; number < SURVEYED_CALLS; number++) {
        const char *name = found->calls[number] ? stall_call_name(number) : NULL;
        for (stall_kind kind = STALL_CALL; name && kind <= STALL_RETURN; kind++) {
            if (kind == STALL_RETURN && g_str_has_prefix(name, "exit"))
                continue;
            spot *at = spot_with_key(self, GUINT_TO_POINTER(number * 4 + kind));
            at->name = (stall){kind, name, .number = number, .awaits_threads = true};
            at->most_hits = MAX(at->most_hits, found->calls[number]);
            at->is_counted = at->is_concurrent = true;
        }
    }
}

static int compare_orders(const void *a, const void *b) {
    const spot *const *first = a, *const *second = b;
    return ((*first)->order > (*second)->order) - ((*first)->order < (*second)->order);
}

/* Own code with lines outranks own code without, such as a shell from outside /usr/bin. Among
 * equals, what never has company in its process counts only if there is nothing else: it may still
 * race with another program, or with a signal's handler. */
static int standing(const spot *at) {
    if (!at->place || site_is_foreign(at->place))
        return 0;
    return (at->place->owner->kind == MODULE_SYSTEM ? 2
            : at->place->file                       ? 6
                                                    : 4) +
           at->is_concurrent;
}

void spots_sort_out(spots *self) {
    g_ptr_array_sort(self->all, compare_orders);
    g_ptr_array_set_size(self->own, 0);
    g_ptr_array_set_size(self->lesser, 0);
    g_ptr_array_set_size(self->calls, 0);
    int highest = 1;
    for (guint i = 0; i < self->all->len; i++) {
        int its = standing(self->all->pdata[i]);
        highest = MAX(highest, its);
    }
    for (guint i = 0; i < self->all->len; i++) {
        spot *each = self->all->pdata[i];
        int its = self->avoids_traps ? 0 : standing(each);
        if (!each->place)
            g_ptr_array_add(self->calls, each);
        else if (its == highest)
            g_ptr_array_add(self->own, each);
        else if (its && each->is_concurrent)
            g_ptr_array_add(self->lesser, each);
    }
}

void spots_add_survey(spots *self, const survey *found) {
    add_visits(self, found->visits);
    add_calls(self, found);
    self->has_jit |= found->has_jit;
    spots_sort_out(self);
}

unsigned spots_site_count(const spots *self) {
    return self->own->len + self->lesser->len;
}

unsigned spots_held_count(const spots *self) {
    unsigned count = 0;
    for (guint i = 0; i < self->all->len; i++) {
        const spot *each = self->all->pdata[i];
        count += each->place && each->explored.runs;
    }
    return count;
}

static bool chance(spots *self, double share) {
    return g_rand_double(self->random) < share;
}

uint32_t spots_draw(spots *self, uint32_t limit) {
    return g_rand_int_range(self->random, 0, (gint32)MAX(limit, 1));
}

/* Each power of ten is as likely as any other. */
static uint32_t roughly(spots *self, double low, double high) {
    return (uint32_t)(low * pow(MAX(high, low) / low, g_rand_double(self->random)));
}

/* To two digits, for the sake of those who read the command. */
static uint32_t rounded(uint32_t micros) {
    uint32_t unit = 1;
    while (micros / unit >= 100)
        unit *= 10;
    return micros / unit * unit;
}

static void choose_late_hit(spots *self, const spot *at, stall *chosen) {
    uint32_t affordable = CLAMP(self->run_seconds * 1e6 / SKIP_MICROS, MANY_HITS, MOST_HITS);
    if (at->is_counted && chance(self, 0.4))
        chosen->skip = at->most_hits - roughly(self, 1, MIN(at->most_hits, FEW_HITS) + 1);
    else if (at->is_counted)
        chosen->skip = spots_draw(self, at->most_hits);
    else if (at->most_hits < affordable) /* as likely as not, this counts them */
        chosen->skip = CLAMP(at->most_hits * 16, FEW_HITS, affordable);
    else if (chance(self, 0.5))
        chosen->skip = roughly(self, 1, affordable);
    else
        chosen->from_micros = rounded(spots_draw(self, MIN(self->run_seconds, 1000) * 1e6));
}

stall spots_random_stall(spots *self, const spot *at) {
    stall chosen = at->name;
    /* A slow program has slow races, and a long hold adds little to its runs. */
    double run_micros = MIN(self->run_seconds, 1) * 1e6;
    double stretch = chance(self, 0.125) ? 8 : roughly(self, 1, MIN(run_micros / LONGEST_HOLD, 16));
    chosen.hold_micros = rounded(roughly(self, SHORTEST_HOLD, LONGEST_HOLD) * stretch);
    chosen.every = chosen.times = 1;
    if (at->is_counted && at->most_hits <= 1)
        return chosen;
    if (at->is_counted && at->most_hits <= (at->place ? 8U : 16U) && chance(self, 0.4)) {
        chosen.times = at->most_hits;
        return chosen;
    }
    if (chance(self, at->tries ? 0.6 : 0.3))
        choose_late_hit(self, at, &chosen);
    if (chance(self, at->place ? 0.4 : 0.8)) {
        chosen.times = roughly(self, 2, at->place ? 17 : 65);
        chosen.times =
            CLAMP(MAX(HOLDS_OF_A_STALL, run_micros / 4) / chosen.hold_micros, 1, chosen.times);
        uint32_t rest = at->is_counted ? at->most_hits - MIN(chosen.skip, at->most_hits) : 0;
        chosen.every = roughly(self, 1, (double)rest / chosen.times + 1);
    }
    return chosen;
}

stall spot_stall_like(const spot *at, const stall *model) {
    stall moved = *model;
    moved.kind = at->name.kind;
    moved.name = at->name.name;
    moved.number = at->name.number;
    moved.nth = 0;
    moved.is_alone = false;
    moved.awaits_threads = at->name.awaits_threads;
    return moved;
}

static const GPtrArray *choose_pool(spots *self) {
    const spot *sample = self->own->len ? self->own->pdata[0] : NULL;
    double calls = !sample ? 1 : !self->has_jit ? 0.05 : sample->place->file ? 0.5 : 0.8;
    if (self->calls->len && chance(self, calls))
        return self->calls;
    return self->lesser->len && chance(self, 0.15) ? self->lesser : self->own;
}

/* A call that is made often has more moments to try, and earns more tries. */
static double wear(const spot *at) {
    return (at->tries + 1) / (at->place ? 1 : log2(at->most_hits + 8));
}

static void add_stall_from(spots *self, const GPtrArray *pool, probe *planned) {
    spot *at = pool->pdata[spots_draw(self, pool->len)];
    for (int i = 0; i < 2; i++) {
        spot *other = pool->pdata[spots_draw(self, pool->len)];
        at = wear(other) < wear(at) ? other : at;
    }
    for (unsigned i = 0; i < planned->plan.count; i++) {
        if (planned->spots[i] == at)
            return;
    }
    planned->spots[planned->plan.count] = at;
    planned->plan.stalls[planned->plan.count++] = spots_random_stall(self, at);
    at->tries++;
}

void spots_add_random_stall(spots *self, probe *planned) {
    if (planned->plan.count < MAX_STALLS)
        add_stall_from(self, choose_pool(self), planned);
}

static double holds_of(const stall_plan *plan) {
    double micros = 0;
    for (unsigned i = 0; i < plan->count; i++)
        micros += (double)plan->stalls[i].hold_micros * plan->stalls[i].times;
    return micros;
}

/* Stalls that overlap mostly cancel out, since a race needs one thread to overtake another. So
 * most plans hold one thread at a time. The slower the program, the more stalls a run is worth. */
void spots_plan_randomly(spots *self, probe *planned) {
    const GPtrArray *pool = choose_pool(self);
    bool is_alone = chance(self, 0.75);
    bool is_large = pool->len > 1000 || (is_alone && self->run_seconds > 0.1);
    unsigned most = CLAMP(pool->len / (pool == self->calls ? 2 : 6), 2, is_large ? MAX_STALLS : 8);
    *planned = (probe){0};
    for (unsigned left = most - spots_draw(self, most / 2 + 1); left; left--) {
        add_stall_from(self, pool, planned);
        if (holds_of(&planned->plan) > MAX(HOLDS_OF_A_PLAN, self->run_seconds * 2e6))
            break;
    }
    for (unsigned i = 0; i < planned->plan.count; i++)
        planned->plan.stalls[i].is_alone = is_alone;
}

void spots_learn_hits(const probe *planned, const trial *attempt) {
    for (unsigned i = 0; i < planned->plan.count; i++) {
        spot *at = planned->spots[i];
        const stall_effect *effect = &attempt->effects[i];
        if (planned->plan.stalls[i].from_micros)
            continue;
        bool is_whole = effect->hits && !effect->has_waited &&
                        effect->holds < planned->plan.stalls[i].times &&
                        attempt->result.ending == RUN_PASSED;
        at->is_counted =
            is_whole || (at->is_counted && effect->hits <= at->most_hits) || !at->place;
        at->most_hits = MAX(at->most_hits, effect->hits);
    }
}

spot *spots_neighbour(const spots *self, const spot *from, int distance) {
    guint index;
    GPtrArray *pool = g_ptr_array_find(self->own, from, NULL) ? self->own : self->lesser;
    if (!g_ptr_array_find(pool, from, &index))
        return NULL;
    index += distance;
    spot *found = index < pool->len ? pool->pdata[index] : NULL;
    return found && found->thread == from->thread ? found : NULL;
}
