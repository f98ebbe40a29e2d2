/* Reading an HPROF heap dump into a snapshot, in one pass. */
#ifndef INQUEST_EXCHANGE_HPROF_HPROF_READER_H
#define INQUEST_EXCHANGE_HPROF_HPROF_READER_H

#include "exchange/hprof/hprof_bytes.h"
#include "exchange/object_layout.h"
#include "snapshot/snapshot.h"

typedef struct heap_dump {
    snapshot *heap;    /* all that precedes any damage; NULL if there is no object there */
    inq_status status; /* INQ_INCOMPLETE if the file is cut short */
    char *problem;     /* unless complete: a sentence with the file, the offset and the cause */
    uint64_t lost_references;  /* to objects that the file does not have */
    uint64_t cut_arrays;       /* that were too long for the format */
    bool lacks_virtual_locals; /* it has the stacks of virtual threads, but not what they hold */
    bool has_roots;            /* in the file; they may come last */
    uint64_t millis;           /* when it was taken, since 1970 */
    object_layout layout;
    const char *main_class; /* or NULL */
} heap_dump;

/* `name` is for messages. With `keeps_values` the snapshot has what values.h shows. */
heap_dump *hprof_read(hprof_bytes *in, const char *name, bool keeps_values);
void heap_dump_free(heap_dump *dump);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heap_dump, heap_dump_free)

#endif
