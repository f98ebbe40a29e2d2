/* For guessing what a mistyped name was meant to be. */
#ifndef INQUEST_INPUT_SPELLING_H
#define INQUEST_INPUT_SPELLING_H

/* How many bytes must be added, dropped, replaced, or swapped with the next, to turn one word into
 * the other. Only the first 128 of each count. */
unsigned spelling_distance(const char *one, const char *other);

#endif
