/*
 * The members found so far, with ever longer prefixes of the other things, make a line from one
 * verdict to the other. The thing at its boundary is needed, and those after it are not. That is
 * repeated until the members have the verdict by themselves.
 *
 * Where skips blur a boundary, all things in the blur become members, and are thinned out at the
 * end as in delta debugging.
 */
#include "bisect/subset.h"
#include "bisect/boundary.h"

enum {
    SKIP_LIMIT = 6,
    ATTEMPTS = 3,
};

typedef struct narrowing {
    bisect_search *search;
    const bisect_things *things;
    bisect_verdict wanted;
    GArray *members, *rest;
} narrowing;

#define NUMBER(array, i) g_array_index(array, unsigned, i)

/* The members but for a stretch of them, and a prefix of the rest. */
typedef struct choice {
    unsigned prefix, spared_from, spared_count;
} choice;

static void describe(const narrowing *self, choice which, bisect_trial *trial) {
    g_autofree bool *chosen = g_new0(bool, self->things->count + 1);
    for (guint i = 0; i < self->members->len; i++)
        chosen[NUMBER(self->members, i)] =
            i < which.spared_from || i >= which.spared_from + which.spared_count;
    for (guint i = 0; i < which.prefix; i++)
        chosen[NUMBER(self->rest, i)] = true;
    self->things->describe(chosen, trial, self->things->context);
}

static bisect_verdict verdict_by(bisect_verdict (*judge)(bisect_search *, bisect_trial *),
                                 const narrowing *self, choice which) {
    if (bisect_is_stopped(self->search))
        return BISECT_STOPPED;
    g_auto(bisect_trial) trial = {0};
    describe(self, which, &trial);
    return judge(self->search, &trial);
}

/* A line starts at its passing end, so a cure's prefixes run backwards. */
static unsigned prefix_at(const narrowing *self, unsigned point) {
    return self->wanted == BISECT_FAILS ? point : self->rest->len - point;
}

static void describe_point(unsigned point, bisect_trial *trial, void *context) {
    describe(context, (choice){.prefix = prefix_at(context, point)}, trial);
}

/* Drops a thing with which the prefixes stop being testable. */
static void drop_a_spoiler(narrowing *self) {
    unsigned testable = 0;
    unsigned skipped = self->rest->len;
    while (skipped - testable > 1) {
        unsigned middle = (testable + skipped) / 2;
        bool is_skipped =
            verdict_by(bisect_glance, self, (choice){.prefix = middle}) == BISECT_SKIPPED;
        *(is_skipped ? &skipped : &testable) = middle;
    }
    g_array_remove_index(self->rest, testable);
}

/* A cure is only glanced at here, since the search keeps doubting its passing end. */
static bool holds_with_all(narrowing *self) {
    while (true) {
        bisect_verdict verdict =
            verdict_by(self->wanted == BISECT_FAILS ? bisect_insist : bisect_glance, self,
                       (choice){.prefix = self->rest->len});
        if (verdict != BISECT_SKIPPED || self->rest->len == 0)
            return verdict == self->wanted;
        drop_a_spoiler(self);
    }
}

/* Moves the things from `first` up to `end` to the members, and drops the later ones. */
static void adopt(narrowing *self, unsigned first, unsigned end) {
    g_array_prepend_vals(self->members, &NUMBER(self->rest, first), end - first);
    g_array_set_size(self->rest, first);
}

/* False if the verdict turns out not to hold even with all the rest. */
static bool adopt_the_next(narrowing *self) {
    bisect_history line = {.count = self->rest->len + 1,
                           .describe = describe_point,
                           .context = self,
                           .skip_limit = SKIP_LIMIT};
    g_autoptr(GArray) suspects = bisect_find_boundary(self->search, &line).suspects;
    if (!suspects) { /* leave it to the thinning */
        adopt(self, 0, self->rest->len);
        return true;
    }
    unsigned latest = NUMBER(suspects, 0);
    unsigned earliest = MAX(NUMBER(suspects, suspects->len - 1), 1);
    if (latest == 0)
        return self->wanted == BISECT_FAILS;
    if (self->wanted == BISECT_FAILS)
        adopt(self, earliest - 1, latest);
    else
        adopt(self, prefix_at(self, latest), prefix_at(self, earliest - 1));
    return true;
}

/* Tries to spare ever shorter stretches of the members. Returns whether the rest are all needed. */
static bool thin_out(narrowing *self) {
    for (unsigned length = MAX(self->members->len / 2, 1);; length = (length + 1) / 2) {
        bool is_minimal = true;
        bool has_spared = false;
        for (unsigned from = 0; from < self->members->len && self->members->len > 1;) {
            choice without = {0, from, MIN(length, self->members->len - from)};
            bisect_verdict verdict = verdict_by(bisect_judge, self, without);
            is_minimal &= verdict != BISECT_SKIPPED;
            has_spared |= verdict == self->wanted;
            if (verdict == self->wanted)
                g_array_remove_range(self->members, from, without.spared_count);
            else
                from += length;
        }
        if (length == 1 && !has_spared)
            return is_minimal;
    }
}

/* Things that do not build apart may be dispensable together. */
static bool spare_a_pair(narrowing *self) {
    enum {
        MOST_MEMBERS = 8
    };
    GArray *members = self->members;
    for (unsigned first = 0; members->len <= MOST_MEMBERS && first < members->len; first++) {
        unsigned spared = NUMBER(members, first);
        g_array_remove_index(members, first);
        bool is_tied = verdict_by(bisect_judge, self, (choice){0}) == BISECT_SKIPPED;
        for (unsigned second = first; is_tied && second < members->len; second++) {
            if (verdict_by(bisect_judge, self, (choice){0, second, 1}) == self->wanted) {
                g_array_remove_index(members, second);
                return true;
            }
        }
        g_array_insert_val(members, first, spared);
    }
    return false;
}

static bool narrow(narrowing *self) {
    if (!holds_with_all(self))
        return false;
    /* A pass that is wanted must be sure. One that is not will be doubted by the next search. */
    while (verdict_by(self->wanted == BISECT_FAILS ? bisect_glance : bisect_judge, self,
                      (choice){0}) != self->wanted) {
        if (bisect_is_stopped(self->search) || self->rest->len == 0 || !adopt_the_next(self))
            return false;
    }
    return true;
}

static bisect_subset attempt(bisect_search *search, const bisect_things *things,
                             bisect_verdict wanted) {
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_autoptr(GArray) rest = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned i = 0; i < things->count; i++)
        g_array_append_val(rest, i);
    narrowing self = {search, things, wanted, members, rest};
    if (!narrow(&self))
        return (bisect_subset){0};
    bool is_minimal = thin_out(&self);
    while (!is_minimal && spare_a_pair(&self))
        is_minimal = thin_out(&self);
    if (verdict_by(bisect_insist, &self, (choice){0}) != wanted)
        return (bisect_subset){0};
    return (bisect_subset){g_steal_pointer(&members), is_minimal};
}

/* An attempt that luck has led astray ends in a failure where it had counted on a pass. The next
 * knows that, and gets the other verdicts for nothing. */
bisect_subset bisect_find_subset(bisect_search *search, const bisect_things *things,
                                 bisect_verdict wanted) {
    bisect_subset found = attempt(search, things, wanted);
    for (unsigned i = 1; i < ATTEMPTS && !found.members && bisect_known_bad(search).passes; i++)
        found = attempt(search, things, wanted);
    return found;
}
