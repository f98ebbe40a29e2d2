#include "bisect/odds.h"

#include <math.h>

double odds_log_likelihood(bisect_tally bad) {
    double flaky = lgamma(bad.failures + 1.0) + lgamma(bad.passes + 1.0) -
                   lgamma(bad.failures + bad.passes + 2.0);
    return (bad.passes ? flaky : log1p(exp(flaky))) - M_LN2;
}

double odds_of_passing(bisect_tally bad, unsigned runs) {
    bisect_tally then = {bad.failures, bad.passes + runs};
    return exp(odds_log_likelihood(then) - odds_log_likelihood(bad));
}
