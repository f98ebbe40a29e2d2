#include "exchange/sink.h"

#include <errno.h>

enum {
    MOST_DIGITS = 20
};

static void write_out(sink *to, const char *bytes, size_t length) {
    if (!to->error && fwrite(bytes, 1, length, to->out) != length)
        to->error = errno;
}

void sink_flush(sink *to) {
    write_out(to, to->buffer, to->used);
    to->used = 0;
}

void sink_spill(sink *to, const char *bytes, size_t length) {
    sink_flush(to);
    write_out(to, bytes, length);
}

void sink_number(sink *to, uint64_t number) {
    if (sizeof to->buffer - to->used < MOST_DIGITS)
        sink_flush(to);
    to->used++;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        to->used++;
    char *digit = to->buffer + to->used;
    do {
        *--digit = (char)('0' + number % 10);
        number /= 10;
    } while (number);
}

void sink_hex(sink *to, uint64_t number) {
    if (sizeof to->buffer - to->used < MOST_DIGITS)
        sink_flush(to);
    for (int shift = (63 - __builtin_clzll(number | 1)) & ~3; shift >= 0; shift -= 4)
        to->buffer[to->used++] = "0123456789abcdef"[number >> shift & 15];
}
