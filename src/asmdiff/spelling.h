/* An instruction's text, with a gap for each address. Each encoding is disassembled once. */
#ifndef INQUEST_ASMDIFF_SPELLING_H
#define INQUEST_ASMDIFF_SPELLING_H

#include "asmdiff/scan.h"

#define SPELLING_GAP "\1"

typedef struct spelling {
    uint64_t hash, opcode_hash;
    bool is_atomic; /* or a fence */
    char text[];
} spelling;

/* It owns the spellings of one CPU's instructions. */
GHashTable *spellings_new(void);
const spelling *spelling_of(GHashTable *spellings, isa set, const instruction *each);

#endif
