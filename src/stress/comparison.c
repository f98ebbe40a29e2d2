#include "stress/comparison.h"

enum {
    SHARING_INTERVAL = 16,
    TRIES_OF_EACH_SITE = 5, /* in runs, each of which tries several */
    FAILURES_TO_BE_SURE = 30,
};

/* Strict, since the runs are looked at as they come. */
static const double significant = 0.001;

void comparison_share(subject *learner, const subject *teacher) {
    if (learner->lessons && ++learner->turns_since_lesson < SHARING_INTERVAL)
        return;
    const recipe *model = search_best(teacher->search, NULL);
    learner->turns_since_lesson = 0;
    if (model && !search_best(learner->search, NULL)) {
        search_borrow(learner->search, model);
        learner->lessons++;
    }
}

/* The same stalls may miss in a changed program, so its own search has to come up empty too. */
static bool is_searched_enough(const subject *clean, const subject *failing) {
    if (clean->mode != MODE_SEARCH || failing->mode != MODE_SEARCH ||
        !search_has_spots(clean->search))
        return true;
    const search *own = clean->search;
    failure_rate found = failing->search->explored;
    uint64_t thorough =
        TRIES_OF_EACH_SITE * (spots_site_count(own->spots) + own->spots->calls->len);
    uint64_t needed =
        rate_clean_runs_needed((double)found.failures / (double)MAX(found.runs, 1), 0.05);
    return own->explored.runs >= MIN(needed, thorough) && !own->open->len &&
           (clean->lessons || !search_best(failing->search, NULL));
}

static double share_of(failure_rate rate) {
    return (double)rate.failures / (double)MAX(rate.runs, 1);
}

comparison comparison_of(const subject *one, const subject *other) {
    bool is_one_worse = share_of(subject_total(one)) >= share_of(subject_total(other));
    comparison self = {.worse = is_one_worse ? one : other, .better = is_one_worse ? other : one};
    failure_rate worse = subject_total(self.worse), better = subject_total(self.better);
    self.chance = rate_chance_of_lead(worse, better);
    if (better.failures) {
        bool is_plain = subject_undisturbed(one).failures && subject_undisturbed(other).failures;
        self.verdict = is_plain ? COMPARED_NOT_FIXED : COMPARED_HIDDEN;
    } else if (!worse.failures) {
        self.gap = "Neither command failed, so there is nothing to compare.";
    } else if (self.chance > significant) {
        self.gap = "So few failures could have fallen to one side by chance.";
    } else if (self.better->mode != self.worse->mode) {
        self.gap = "Only one of the commands could be stalled.";
    } else if (self.better->mode == MODE_GIVEN_STALLS && !self.better->held_runs) {
        self.gap = "The stalls never took effect in the command that passed: its lines may have "
                   "moved. Leave out --stall, and both are searched.";
    } else if (!is_searched_enough(self.better, self.worse)) {
        self.gap = "The command that passed has not been searched for long enough: the race may "
                   "only have moved.";
    } else {
        self.verdict = COMPARED_FIXED;
    }
    return self;
}

static bool is_done_with(const subject *failing) {
    bool is_rare = failing->mode == MODE_SEARCH && !failing->search->control.failures;
    return is_rare ? failing->search->is_settled
                   : subject_total(failing).failures >= FAILURES_TO_BE_SURE;
}

bool comparison_is_settled(const subject *one, const subject *other) {
    if (!is_done_with(one) && !is_done_with(other))
        return false;
    comparison now = comparison_of(one, other);
    if (now.verdict == COMPARED_FIXED)
        return now.better->lessons > 2 || !search_best(now.worse->search, NULL) ||
               !search_has_spots(now.better->search);
    return now.verdict != COMPARED_UNDECIDED && is_done_with(one) && is_done_with(other);
}
