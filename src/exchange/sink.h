/* Output for exports, which write billions of tiny pieces: a call into stdio for each is too slow.
 */
#ifndef INQUEST_EXCHANGE_SINK_H
#define INQUEST_EXCHANGE_SINK_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct sink {
    FILE *out;
    int error; /* the errno of the first failed write, after which all is discarded */
    size_t used;
    char buffer[1 << 16];
} sink;

void sink_flush(sink *to);
void sink_spill(sink *to, const char *bytes, size_t length);
void sink_number(sink *to, uint64_t number);
void sink_hex(sink *to, uint64_t number);

static inline void sink_bytes(sink *to, const char *bytes, size_t length) {
    if (length > sizeof to->buffer - to->used) {
        sink_spill(to, bytes, length);
        return;
    }
    memcpy(to->buffer + to->used, bytes, length);
    to->used += length;
}

static inline void sink_text(sink *to, const char *text) {
    sink_bytes(to, text, strlen(text));
}

#endif
