/* A dump's roots, and the threads and stacks that they belong to. */
#ifndef INQUEST_EXCHANGE_HPROF_HPROF_THREADS_H
#define INQUEST_EXCHANGE_HPROF_HPROF_THREADS_H

#include "exchange/hprof/hprof_classes.h"
#include "exchange/hprof/hprof_nodes.h"

typedef struct dumped_root {
    uint64_t id;
    inq_root_kind kind;
    uint32_t thread; /* a serial number, or 0 */
    uint32_t depth;  /* in that thread's stack, or UINT32_MAX */
} dumped_root;

typedef struct dumped_frame {
    uint64_t method; /* a symbol */
    uint32_t class_serial;
    int32_t line;
} dumped_frame;

typedef struct dumped_threads {
    GArray *roots, *frames;
    id_map frame_numbers; /* id -> its index + 1 */
    GHashTable *stacks;   /* a thread's serial number -> GArray of frames' ids, the top first */
} dumped_threads;

void dumped_threads_init(dumped_threads *self);
void dumped_threads_clear(dumped_threads *self);
void dumped_threads_add_frame(dumped_threads *self, uint64_t id, dumped_frame frame);

/* Whether these characters, each `width` bytes, are a name that the JDK or a common server gives
 * its threads. Any other name is a string of the program's, and may hold a user or a request. */
bool is_stock_thread_name(const uint8_t *text, uint32_t size, unsigned width);

/* Gives the linked snapshot its roots. A thread is named if the snapshot's values have its name. */
void dumped_threads_root(const dumped_threads *self, const dumped_classes *classes,
                         const dumped_nodes *nodes);
/* The class whose main method is at the bottom of a stack, or NULL. */
const char *dumped_threads_main_class(const dumped_threads *self, const dumped_classes *classes);

#endif
