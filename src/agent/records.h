/* What the hooks append to a lane. InquestLane.java has the kinds. */
#ifndef INQUEST_AGENT_RECORDS_H
#define INQUEST_AGENT_RECORDS_H

#include "agent/sites.h"

#include <java_lang_InquestLane.h>

#define RECORD_KIND(name) java_lang_InquestLane_##name

/* A frame's record has only the first two words of this, and then its hashes. */
typedef struct record {
    uint32_t detail; /* a class, a field or an index */
    uint32_t site : 24, kind : 8;
    uint32_t context;
    uint32_t object, value; /* hashes. AFTER and THREAD use the two as one number */
} record;

static inline uint32_t context_of(const record *r) {
    uint32_t is_own = -(uint32_t)(r->site >= APPLICATION_SITE);
    return ((r->site & is_own) | (r->context & ~is_own)) % SITE_LIMIT;
}

static inline bool is_of_frame(const record *r) {
    return r->kind >= RECORD_KIND(ENTER);
}

static inline uint32_t hash_count(const record *r) {
    return r->kind % 4;
}

static inline const uint32_t *hashes_of(const record *r) {
    return (const uint32_t *)((const uint8_t *)r + RECORD_KIND(HEAD));
}

static inline size_t size_of(const record *r) {
    if (is_of_frame(r))
        return RECORD_KIND(HEAD) + hash_count(r) * sizeof(uint32_t);
    if (r->kind == RECORD_KIND(COPY) || r->kind == RECORD_KIND(OBSERVE_ELEMENTS))
        return sizeof *r + r->value * sizeof(uint32_t);
    return sizeof *r + (r->kind == RECORD_KIND(EVENT) ? r->detail : 0);
}

#endif
