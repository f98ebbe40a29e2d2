/*
 * Each point c stands for a hypothesis: c and its descendants are bad, and all else is good. A
 * failure at x refutes every c but x's ancestors. A pass at x weighs against those ancestors, since
 * under them it was luck; how much luck depends on the failure's rate, which odds.h sums over:
 *
 *     weight(c) = prior(c) * likelihood(failures, passes of all that c makes bad)
 *
 * The next run goes where it is expected to tell most for its cost. For a reliable test that is the
 * middle, as ever. For a flaky one it is earlier than the middle, and no verdict is ever final: a
 * point that passed by luck is tried again once the search has crept up to it. The search ends when
 * the earliest failing point has the stated share of the weight.
 *
 * Points with equal keys are the same program, so no hypothesis may tell them apart.
 */
#include "bisect/boundary.h"

#include <math.h>

enum {
    LONGEST_STAY = 64 /* the most runs in a row that a choice reckons with */
};

typedef struct point {
    const bisect_evidence *evidence; /* NULL until it has been described */
    double weight;
    double bad; /* the chance that it is bad: the weight of its ancestors and itself */
    unsigned lucky_passes;
    unsigned reached, visit; /* scratch: how many walks came here, and the latest */
    bool is_refuted;
} point;

typedef struct finder {
    bisect_search *search;
    const bisect_history *history;
    point *points;
    GArray *described, *walked; /* of points' numbers */
    unsigned visit;
    unsigned earliest_failure;
    bisect_trial trial;
    unsigned current; /* the point that `trial` describes */
    gint64 setup_micros;
} finder;

#define NUMBER(array, i) g_array_index(array, unsigned, i)

static unsigned parent_count(const bisect_history *history, unsigned child) {
    return history->parents ? history->first_parent[child + 1] - history->first_parent[child]
                            : child > 0;
}

static unsigned parent_of(const bisect_history *history, unsigned child, unsigned nth) {
    return history->parents ? history->parents[history->first_parent[child] + nth] : child - 1;
}

/* Leaves the point and its ancestors in `walked`. */
static void walk_from(finder *self, unsigned start) {
    g_array_set_size(self->walked, 0);
    g_array_append_val(self->walked, start);
    self->points[start].visit = ++self->visit;
    for (guint i = 0; i < self->walked->len; i++) {
        unsigned child = NUMBER(self->walked, i);
        for (unsigned nth = parent_count(self->history, child); nth--;) {
            unsigned parent = parent_of(self->history, child, nth);
            if (self->points[parent].visit != self->visit)
                g_array_append_val(self->walked, parent);
            self->points[parent].visit = self->visit;
        }
    }
}

static bool is_skipped(const point *at) {
    return at->evidence && at->evidence->is_skipped;
}

/* Weighs all points that share this evidence. */
static void weigh_evidence(finder *self, const bisect_evidence *evidence) {
    unsigned twins = 0;
    for (guint i = 0; i < self->described->len; i++) {
        unsigned twin = NUMBER(self->described, i);
        if (self->points[twin].evidence != evidence)
            continue;
        twins++;
        walk_from(self, twin);
        for (guint j = 0; j < self->walked->len; j++)
            self->points[NUMBER(self->walked, j)].reached++;
    }
    for (unsigned i = 0; i < self->history->count; i++) {
        point *each = &self->points[i];
        each->is_refuted |= each->reached < twins && (each->reached || evidence->failures);
        if (each->reached && !evidence->failures)
            each->lucky_passes += evidence->passes;
        each->reached = 0;
    }
}

static void weigh_all_evidence(finder *self) {
    for (unsigned i = 0; i < self->history->count; i++)
        self->points[i].lucky_passes = 0;
    g_autoptr(GHashTable) weighed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < self->described->len; i++) {
        unsigned at = NUMBER(self->described, i);
        const bisect_evidence *evidence = self->points[at].evidence;
        if (!evidence->is_skipped && g_hash_table_add(weighed, (void *)evidence))
            weigh_evidence(self, evidence);
        if (evidence->failures)
            self->earliest_failure = MIN(self->earliest_failure, at);
    }
}

static void weigh_hypotheses(finder *self) {
    unsigned count = self->history->count;
    bisect_tally known = bisect_known_bad(self->search);
    double total = 0;
    double odds = 1;
    for (unsigned i = 0, passes = 0; i < count; i++) {
        point *each = &self->points[i];
        if (!each->is_refuted && each->lucky_passes != passes)
            odds = odds_of_passing(known, passes = each->lucky_passes);
        /* Users are wrong about the good end more often than any one point is to blame. */
        double prior = i == 0 ? 0.5 + count / 20.0 : 1;
        total += each->weight = each->is_refuted ? 0 : prior * odds;
    }
    for (unsigned i = 0; i < count; i++) {
        point *each = &self->points[i];
        each->bad = each->weight /= total;
        unsigned parents = parent_count(self->history, i);
        if (parents == 1) {
            each->bad += self->points[parent_of(self->history, i, 0)].bad;
        } else if (parents > 1 && i < self->earliest_failure) {
            walk_from(self, i);
            for (guint j = 1; j < self->walked->len; j++)
                each->bad += self->points[NUMBER(self->walked, j)].weight;
        }
    }
}

/* The earliest failure, and the points that only skipped ones could tell from it. Afterwards
 * `visit` marks its ancestors. */
static bisect_boundary suspects_so_far(finder *self, bool gives_up) {
    bisect_boundary found = {g_array_new(FALSE, FALSE, sizeof(unsigned)), 0};
    g_autofree bool *is_testable = g_new0(bool, self->history->count);
    walk_from(self, self->earliest_failure);
    for (unsigned i = self->earliest_failure + 1; i--;) {
        const point *each = &self->points[i];
        if (each->visit != self->visit)
            continue;
        if (i < self->earliest_failure && !is_skipped(each))
            is_testable[i] |= !gives_up || each->evidence;
        for (unsigned nth = parent_count(self->history, i); is_testable[i] && nth--;)
            is_testable[parent_of(self->history, i, nth)] = true;
        if (!is_testable[i] && !each->is_refuted) {
            g_array_append_val(found.suspects, i);
            found.probability += each->weight;
        }
    }
    return found;
}

static double entropy(double chance) {
    return chance <= 0 || chance >= 1 ? 0 : -chance * log(chance) - (1 - chance) * log1p(-chance);
}

/* What is learnt for each run's worth of time, by the best number of runs in a row.
 * `catches[i]` is the chance that 2^i runs of a bad point show the failure. */
static double yield_at(double bad, double switching_cost, const double *catches) {
    double best = 0;
    for (unsigned runs = 1; runs <= LONGEST_STAY; runs *= 2, catches++) {
        double learnt = entropy(bad * *catches) - bad * entropy(*catches);
        double yield = learnt / (switching_cost + runs);
        if (yield <= best)
            break;
        best = yield;
    }
    return best;
}

/* What does not build tends to lie in stretches, so this goes by the nearest on each side. */
static double chance_of_skip(const finder *self, unsigned at, unsigned below, unsigned above) {
    double share = (double)(at - below) / (above - below);
    return 0.9 * ((1 - share) * is_skipped(&self->points[below]) +
                  share * is_skipped(&self->points[above]));
}

/* Among the marked points. Returns earliest_failure if there is nothing to learn. */
static unsigned choose(const finder *self) {
    double catches[8];
    for (unsigned i = 0; 1U << i <= LONGEST_STAY; i++)
        catches[i] = 1 - odds_of_passing(bisect_known_bad(self->search), 1U << i);
    double switching_cost = bisect_switching_cost(self->search);
    unsigned best = self->earliest_failure;
    double best_yield = 0;
    for (unsigned i = 0, below = 0, above = 0; i < self->earliest_failure; i++) {
        const point *each = &self->points[i];
        below = each->evidence ? i : below;
        while (above <= i || (above < self->earliest_failure && !self->points[above].evidence))
            above++;
        if (each->visit != self->visit || is_skipped(each))
            continue;
        double yield = yield_at(each->bad, i == self->current ? 0 : switching_cost, catches) *
                       (1 - chance_of_skip(self, i, below, above));
        if (yield > best_yield) {
            best_yield = yield;
            best = i;
        }
    }
    return best;
}

static void describe(finder *self, unsigned at) {
    bisect_trial_clear(&self->trial);
    gint64 start = g_get_monotonic_time();
    self->history->describe(at, &self->trial, self->history->context);
    self->setup_micros = g_get_monotonic_time() - start;
    self->current = at;
    if (!self->points[at].evidence)
        g_array_append_val(self->described, at);
    self->points[at].evidence = bisect_evidence_of(self->search, self->trial.key);
}

/* What is known of a new point under its key may be enough to choose again. */
static void try_point(finder *self, unsigned at) {
    bool is_new = !self->points[at].evidence;
    if (is_new || at != self->current)
        describe(self, at);
    const bisect_evidence *known = self->points[at].evidence;
    if (known->is_skipped || known->failures || (is_new && known->passes))
        return;
    bisect_step(self->search, &self->trial, self->setup_micros);
    self->setup_micros = -1;
}

static void show_progress(finder *self) {
    double doubt = 0;
    for (unsigned i = 0; i < self->history->count; i++)
        doubt -=
            self->points[i].weight > 0 ? self->points[i].weight * log(self->points[i].weight) : 0;
    g_autofree char *stage = g_strdup_printf("About %.0f of %u %s left", ceil(exp(doubt) - 0.5),
                                             self->history->count - 1, self->history->noun);
    bisect_stage(self->search, stage);
}

static bisect_boundary find(finder *self) {
    describe(self, self->history->count - 1);
    describe(self, 0);
    unsigned skips = 0;
    while (!bisect_is_stopped(self->search)) {
        weigh_all_evidence(self);
        weigh_hypotheses(self);
        bool gives_up = self->history->skip_limit && skips >= self->history->skip_limit;
        bisect_boundary found = suspects_so_far(self, gives_up);
        bool is_sure = 1 - found.probability <= (1 - bisect_confidence(self->search)) / 2;
        if (found.suspects->len && (is_sure || gives_up))
            return found;
        g_array_unref(found.suspects);
        unsigned next = choose(self);
        if (next == self->earliest_failure)
            break;
        if (self->history->noun)
            show_progress(self);
        try_point(self, next);
        skips = is_skipped(&self->points[next]) ? skips + 1 : 0;
    }
    return (bisect_boundary){0};
}

bisect_boundary bisect_find_boundary(bisect_search *search, const bisect_history *history) {
    g_autofree point *points = g_new0(point, history->count);
    g_autoptr(GArray) described = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_autoptr(GArray) walked = g_array_new(FALSE, FALSE, sizeof(unsigned));
    finder self = {search,    history, points,
                   described, walked,  .earliest_failure = history->count - 1};
    bisect_boundary found = find(&self);
    bisect_trial_clear(&self.trial);
    return found;
}
