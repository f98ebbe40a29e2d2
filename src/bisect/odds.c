#include "bisect/odds.h"

#include <math.h>

/* The logarithm of the chance of just these runs, over all rates. */
static double log_likelihood(bisect_tally bad) {
    /* The prior is Beta(1/2, 1), and its normalising constant is 2. */
    double flaky = lgamma(bad.failures + 0.5) + lgamma(bad.passes + 1.0) -
                   lgamma(bad.failures + bad.passes + 1.5) - M_LN2;
    return (bad.passes ? flaky : log1p(exp(flaky))) - M_LN2;
}

double odds_of_passing(bisect_tally bad, unsigned runs) {
    bisect_tally then = {bad.failures, bad.passes + runs};
    return exp(log_likelihood(then) - log_likelihood(bad));
}
