/* What the reader of a dump's records shares with that of the heap's items. */
#ifndef INQUEST_EXCHANGE_HPROF_HPROF_PARSER_H
#define INQUEST_EXCHANGE_HPROF_HPROF_PARSER_H

#include "exchange/hprof/hprof_bytes.h"
#include "exchange/hprof/hprof_threads.h"

typedef struct hprof_parser {
    hprof_bytes *in;
    unsigned id_size;
    bool keeps_values;
    uint64_t start; /* of the record or item being read */
    uint64_t left;  /* of the record */
    char *damage;   /* the cause. A function that fails without one has met the end of the file */

    dumped_classes classes;
    dumped_nodes nodes;
    dumped_threads threads;
    GPtrArray *early; /* instances that came before their classes */
} hprof_parser;

/* Returns false. */
bool hprof_damaged(hprof_parser *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline bool hprof_claim(hprof_parser *self, uint64_t size) {
    if (G_UNLIKELY(size > self->left))
        return hprof_damaged(self, "this runs past the end of its record");
    self->left -= size;
    return true;
}

/* The next bytes of the record, or NULL. */
static inline const uint8_t *hprof_take(hprof_parser *self, uint32_t size) {
    return hprof_claim(self, size) ? hprof_bytes_take(self->in, size) : NULL;
}

/* All that is left of the record. */
bool hprof_read_items(hprof_parser *self);
/* Once all classes are known. Those that still have none are left out, and counted. */
size_t hprof_add_early_instances(hprof_parser *self);

#endif
