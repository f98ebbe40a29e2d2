/* Making text from input fit to show. Callers free what these return. */
#ifndef INQUEST_REPORT_UNICODE_H
#define INQUEST_REPORT_UNICODE_H

#include <stddef.h>

/* Any bytes as valid UTF-8. The surrogate pairs of the JVM's modified UTF-8 become the characters
 * that they stand for, and whatever else is invalid becomes U+FFFD. */
char *unicode_repair(const char *bytes);

/* Valid UTF-8 without the characters that a terminal would act on. */
char *unicode_printable(const char *text);

/* How many terminal columns printable text takes. */
size_t unicode_width(const char *text);

/* The end of the longest start of printable text that fits in `width` columns. */
const char *unicode_fit(const char *text, size_t width);

#endif
