/* What program.c uses. */
#ifndef TESTS_ASMDIFF_LIBRARY_H
#define TESTS_ASMDIFF_LIBRARY_H

extern long total, hits, misses, samples[16];

long twice(long value);
long thrice(long value);
void give_up(const char *why) __attribute__((cold));

#endif
