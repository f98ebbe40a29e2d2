/* What .eh_frame and .gcc_except_table say: where functions lie, and where exceptions go on. */
#ifndef INQUEST_BINARY_CODE_UNWOUND_H
#define INQUEST_BINARY_CODE_UNWOUND_H

#include "binary/code_file.h"

typedef struct code_range {
    uint64_t start, end;
} code_range;

/* Of code_range, in order: the functions. */
GArray *code_unwound_ranges(const code_member *member);

/* For code_landing_pad(). */
GArray *code_call_sites(const code_member *member);

/* Where the call at this address comes back if it throws; 0 if it does not. */
uint64_t code_landing_pad(const GArray *call_sites, uint64_t call);

#endif
