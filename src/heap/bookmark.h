/* A replayed heap's state, put aside so that the replay can go back to it. */
#ifndef INQUEST_HEAP_BOOKMARK_H
#define INQUEST_HEAP_BOOKMARK_H

#include "heap/live.h"

typedef struct bookmark bookmark;

/* Nearly all of it goes to a temporary file. NULL if that fails. */
bookmark *bookmark_new(const live_heap *heap);
void bookmark_free(bookmark *mark);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bookmark, bookmark_free)

/* `heap` is the one that it was made of. */
void bookmark_return(const bookmark *mark, live_heap *heap);

#endif
