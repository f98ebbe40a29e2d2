/* An instruction's text, with a gap for each address. Each encoding is disassembled once. */
#ifndef INQUEST_ASMDIFF_SPELLING_H
#define INQUEST_ASMDIFF_SPELLING_H

#include "asmdiff/scan.h"

#define SPELLING_GAP "\1"

typedef struct spelling {
    uint64_t hash, opcode_hash;
    char text[];
} spelling;

/* It owns the spellings of one CPU's instructions. */
typedef struct spellings spellings;

spellings *spellings_new(void);
void spellings_free(spellings *self);
const spelling *spelling_of(spellings *self, isa set, const instruction *each);

#endif
