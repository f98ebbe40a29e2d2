/* Large arrays that are read all over. On huge pages, the analyses take a tenth less time. */
#ifndef INQUEST_SNAPSHOT_TABLES_H
#define INQUEST_SNAPSHOT_TABLES_H

#include "heap/huge_pages.h"

#include <glib.h>
#include <malloc.h>

/* Returns the block, which malloc gave. */
static inline void *on_huge_pages(void *block) {
    prefer_huge_pages(block, malloc_usable_size(block));
    return block;
}

#define NEW_TABLE(type, count) ((type *)on_huge_pages(g_new0(type, count)))

#endif
