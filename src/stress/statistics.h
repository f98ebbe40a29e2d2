/* What counts of failures do and do not show. All of it is exact, so it holds for few runs too. */
#ifndef INQUEST_STRESS_STATISTICS_H
#define INQUEST_STRESS_STATISTICS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct failure_rate {
    uint64_t failures, runs;
} failure_rate;

static inline void rate_count(failure_rate *self, bool has_failed) {
    self->runs++;
    self->failures += has_failed;
}

typedef struct rate_interval {
    double low, high;
} rate_interval;

/* One-sided Clopper-Pearson bounds: the true rate is beyond each with a chance of `risk`. */
double rate_at_least(failure_rate seen, double risk);
double rate_at_most(failure_rate seen, double risk);

/* With 95% confidence. It is one-sided if no run failed, or all did: 0 of 30 is below 9.5%. */
rate_interval rate_confidence(failure_rate seen);

/* "below 9.5%", "2.1% to 27%". The caller frees it. */
char *rate_describe(failure_rate seen);

/* Fisher's exact test, one-sided: how often `higher` would lead by this much if both were alike. */
double rate_chance_of_lead(failure_rate higher, failure_rate lower);

/* The clean runs in a row that a failure of this rate gives with a chance of `risk` at most. */
uint64_t rate_clean_runs_needed(double rate, double risk);

#endif
