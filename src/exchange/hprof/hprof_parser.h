/* What the reader of a dump's records shares with that of the heap's items. */
#ifndef INQUEST_EXCHANGE_HPROF_HPROF_PARSER_H
#define INQUEST_EXCHANGE_HPROF_HPROF_PARSER_H

#include "exchange/hprof/hprof_bytes.h"
#include "exchange/hprof/hprof_threads.h"

typedef struct hprof_parser {
    hprof_bytes *in;
    unsigned id_size;
    bool keeps_values;
    uint64_t start;            /* of the record or item being read */
    uint64_t left;             /* of the record */
    uint64_t spent, allowance; /* bytes of memory, roughly */
    uint64_t cut_arrays;
    char *damage; /* the cause. A function that fails without one has met the end of the file */

    dumped_classes classes;
    dumped_nodes nodes;
    dumped_threads threads;
    GPtrArray *early; /* instances that came before their classes */
} hprof_parser;

/* Returns false. */
bool hprof_damaged(hprof_parser *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

enum {
    HPROF_ITEM_COST = 80, /* or a record's, apart from its contents */
    HPROF_SLOT_COST = 8
};

bool hprof_raise_allowance(hprof_parser *self);

/* Before memory is taken. False if it is more than a file of this size can need. */
static inline bool hprof_spend(hprof_parser *self, uint64_t bytes) {
    self->spent += bytes;
    return G_LIKELY(self->spent <= self->allowance) || hprof_raise_allowance(self);
}

static inline bool hprof_claim(hprof_parser *self, uint64_t size) {
    if (G_UNLIKELY(size > self->left))
        return hprof_damaged(self, "this runs past the end of its record");
    self->left -= size;
    return true;
}

/* The next bytes of the record, or NULL. They count as spent, since many are kept. */
static inline const uint8_t *hprof_take(hprof_parser *self, uint32_t size) {
    return hprof_claim(self, size) && hprof_spend(self, size) ? hprof_bytes_take(self->in, size)
                                                              : NULL;
}

/* All that is left of the record. */
bool hprof_read_items(hprof_parser *self);
/* Once all classes are known. Those that still have none are left out, and counted. */
size_t hprof_add_early_instances(hprof_parser *self);

#endif
