/* What is really alive at this moment, whatever a collector makes of it. */
#ifndef INQUEST_GC_REACH_H
#define INQUEST_GC_REACH_H

#include "gc/refs.h"

typedef enum reach_level {
    REACH_NONE,
    REACH_WEAK, /* only through a weak reference, for all that the trace tells */
    REACH_STRONG,
    REACH_CANDIDATE, /* only while it works */
} reach_level;

typedef struct reach {
    uint8_t *levels;   /* by heap_ref */
    ref_list inferred; /* the fewest roots that, with the recorded ones, explain the future */
    ref_list queue, referents;
    const live_heap *heap;
    uint64_t now;
    bool is_known; /* as of then */
} reach;

typedef void root_visitor(void *data, const live_root *root);
/* The recorded roots that are known to be roots still. */
void reach_each_root(const live_heap *heap, root_visitor *visit, void *data);

/* Costs nothing if no event has come since the last call. */
void reach_update(reach *self, const live_heap *heap);
/* Before the heap is swept of an object that is only weakly held. Garbage needs no such notice. */
void reach_forget(reach *self, heap_ref ref, const uint8_t *keeps);
void reach_clear(reach *self);

#endif
