/* The buffers of a snapshot barrier: one for each thread, which the marker gets when it is full. */
#ifndef INQUEST_GC_QUEUES_H
#define INQUEST_GC_QUEUES_H

#include "gc/refs.h"

enum {
    QUEUE_BUFFER_ENTRIES = 1024
};

typedef struct queues {
    GHashTable *buffers; /* ref_list by thread */
    ref_list *current;
    inq_thread_id thread; /* whose that is */
    ref_list handed_over;
} queues;

void queues_init(queues *self);
void queues_clear(queues *self);
/* True if that filled the buffer. */
bool queues_add(queues *self, inq_thread_id thread, heap_ref ref);
void queues_end_thread(queues *self, inq_thread_id thread);
void queues_hand_over_all(queues *self);

#endif
