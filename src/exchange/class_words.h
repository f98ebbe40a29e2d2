/* Names as single words, for formats that split their lines at blanks. Callers free them. */
#ifndef INQUEST_EXCHANGE_CLASS_WORDS_H
#define INQUEST_EXCHANGE_CLASS_WORDS_H

#include "inquest/trace.h"

/* The text with an underscore for each blank or control character. */
char *word_of(const char *text);

/* The name that the VM itself uses: java/util/Map$Entry, [B, a/B$$Lambda+0x1. */
char *internal_name(const inq_class *class);

#endif
