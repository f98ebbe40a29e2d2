/* Where an exception goes on in a function, from .eh_frame and .gcc_except_table. */
#ifndef INQUEST_LINT_LANDING_PADS_H
#define INQUEST_LINT_LANDING_PADS_H

#include "binary/code_file.h"

/* A call between `start` and `end` may come back at `pad`. */
typedef struct call_site {
    uint64_t start, end, pad;
} call_site;

/* Of call_site, in order. */
GArray *call_sites_of(const code_member *member);

/* 0 if the call has none. */
uint64_t landing_pad_of(const GArray *call_sites, uint64_t call);

#endif
