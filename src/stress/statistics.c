#include "stress/statistics.h"

#include <glib.h>
#include <math.h>

enum {
    HALVINGS = 50
};

static double log_factorial(uint64_t n) {
    int sign;
    return lgamma_r((double)n + 1, &sign);
}

static double log_choose(uint64_t n, uint64_t k) {
    return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

/* Of at most this many failures. The terms fall away on both sides of the mean, so the tail that
 * does not hold the mean is summed, for as long as it matters. */
static double chance_of_at_most(failure_rate seen, double rate) {
    int step = (double)seen.failures < rate * (double)seen.runs ? -1 : 1;
    double sum = 0, term = 1;
    for (uint64_t k = seen.failures + (step > 0); k <= seen.runs && term > sum * 1e-17; k += step) {
        term = exp(log_choose(seen.runs, k) + (double)k * log(rate) +
                   (double)(seen.runs - k) * log1p(-rate));
        sum += term;
    }
    return step < 0 ? sum : 1 - sum;
}

double rate_at_most(failure_rate seen, double risk) {
    if (seen.failures == seen.runs)
        return 1;
    double low = 0, high = 1;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(chance_of_at_most(seen, middle) > risk ? &low : &high) = middle;
    }
    return high;
}

double rate_at_least(failure_rate seen, double risk) {
    return 1 - rate_at_most((failure_rate){seen.runs - seen.failures, seen.runs}, risk);
}

rate_interval rate_confidence(failure_rate seen) {
    double risk = seen.failures == 0 || seen.failures == seen.runs ? 0.05 : 0.025;
    return (rate_interval){rate_at_least(seen, risk), rate_at_most(seen, risk)};
}

/* To about two significant digits of the rate, or of what it lacks of 100%. */
static char *percent(double rate) {
    double nearer = 100 * MIN(rate, 1 - rate);
    int decimals = nearer > 0 ? (rate < 0.99) - (int)floor(log10(nearer)) : 0;
    return g_strdup_printf("%.*f%%", MAX(decimals, 0), 100 * rate);
}

char *rate_describe(failure_rate seen) {
    if (!seen.runs)
        return g_strdup("unknown");
    rate_interval bounds = rate_confidence(seen);
    g_autofree char *low = percent(bounds.low), *high = percent(bounds.high);
    return seen.failures == 0           ? g_strconcat("below ", high, NULL)
           : seen.failures == seen.runs ? g_strconcat("above ", low, NULL)
                                        : g_strconcat(low, " to ", high, NULL);
}

double rate_chance_of_lead(failure_rate higher, failure_rate lower) {
    uint64_t failures = higher.failures + lower.failures;
    double all = log_choose(higher.runs + lower.runs, failures), sum = 0;
    for (uint64_t k = higher.failures; k <= MIN(failures, higher.runs); k++)
        sum += exp(log_choose(higher.runs, k) + log_choose(lower.runs, failures - k) - all);
    return MIN(sum, 1);
}

uint64_t rate_clean_runs_needed(double rate, double risk) {
    return rate >= 1 ? 1 : rate < 1e-15 ? UINT64_MAX : (uint64_t)ceil(log(risk) / log1p(-rate));
}
