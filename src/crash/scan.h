/* Numbers as HotSpot prints them. Each function takes one off the front of `rest`, after any
 * spaces, and leaves `rest` alone if there is none. */
#ifndef INQUEST_CRASH_SCAN_H
#define INQUEST_CRASH_SCAN_H

#include "crash/log.h"
#include "input/slice.h"

bool scan_digits(slice *rest, unsigned base, uint64_t *value);
/* With its 0x. */
bool scan_address(slice *rest, uint64_t *value);
/* Decimal, or hexadecimal after 0x. */
bool scan_number(slice *rest, uint64_t *value);
/* 4028328 kB, 8192k, 7502M, 65530. "unlimited" and its synonyms give CRASH_UNLIMITED. */
bool scan_size(slice *rest, uint64_t *bytes);
bool scan_seconds(slice *rest, double *seconds);
/* The first and last of a list of addresses: 0x1000, 0x1800, 0x2000. */
bool scan_range(slice *rest, crash_range *range);

/* Letters, digits and underscores, perhaps none. */
slice scan_word(slice *rest);

/* What follows the first `label`; empty if there is no such label. */
slice scan_after(slice text, const char *label);

#endif
