/* The bytes of a file or a pipe, once and in order, whether it is plain, gzip or zstd. */
#ifndef INQUEST_INPUT_UNPACKER_H
#define INQUEST_INPUT_UNPACKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct unpacker unpacker;

/* "-" is standard input. NULL, with errno set, if it cannot be opened. */
unpacker *unpacker_open(const char *path);
void unpacker_close(unpacker *self);

/* Returns how many bytes it gave: none at the end, or once it has given all before a failure. */
size_t unpacker_read(unpacker *self, void *to, size_t room);
/* NULL, or why the bytes end early. */
const char *unpacker_failure(const unpacker *self);
/* Whether the failure is only that a compressed file was cut short. */
bool unpacker_is_cut(const unpacker *self);

/* From now on, fails if the file unpacks to more than any real text does. That is not for heap
 * dumps, in which an array of zeros packs as tightly as any bomb. */
void unpacker_expect_text(unpacker *self);

/* How many of the file's own bytes have been used. */
uint64_t unpacker_offset(const unpacker *self);
/* Of the file's own bytes, or 0 for a pipe. Any thread may ask. */
double unpacker_fraction_read(const unpacker *self);

#endif
