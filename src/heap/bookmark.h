/* A replayed heap's state, put aside so that the replay can go back to it. */
#ifndef INQUEST_HEAP_BOOKMARK_H
#define INQUEST_HEAP_BOOKMARK_H

#include "heap/lifetimes.h"

typedef struct bookmark bookmark;

/* Nearly all of it goes to a temporary file. */
bookmark *bookmark_new(const lifetimes *replay);
void bookmark_free(bookmark *mark);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bookmark, bookmark_free)

/* `replay` is the one that it was made of. If the file could not be written, this returns false,
 * and the replay has a new heap, at the start of the trace. */
bool bookmark_return(const bookmark *mark, lifetimes *replay);

#endif
