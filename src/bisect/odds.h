/*
 * How much a passing run is worth. A good configuration never shows the failure, and a bad one
 * shows it at a rate that nobody knows. So one failure is proof, and a pass is only evidence.
 *
 * Before any run it is an even bet that the rate is 1; otherwise low rates are the likelier.
 * The first half makes a reliable test cheap, and a single pass of a bad configuration removes it.
 */
#ifndef INQUEST_BISECT_ODDS_H
#define INQUEST_BISECT_ODDS_H

/* The runs of configurations that are bad, or are supposed to be. */
typedef struct bisect_tally {
    unsigned failures, passes;
} bisect_tally;

/* The chance that a bad configuration passes this many more runs in a row. */
double odds_of_passing(bisect_tally bad, unsigned runs);

#endif
