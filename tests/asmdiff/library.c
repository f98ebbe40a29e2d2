#include "library.h"

#include <stdio.h>

#ifdef MOVED
long added_data[700] = {1}, added_zeros[900];
#endif

long total = 5, hits, misses, samples[16];

long twice(long value) {
    return 2 * value + hits;
}

long thrice(long value) {
    return 3 * value + misses + samples[3] + samples[4] * total;
}

void give_up(const char *why) {
    fputs(why, stderr);
}
