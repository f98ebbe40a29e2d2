/* Loops over GLib's arrays. An empty one may have no data, and C lets nothing be added to NULL. */
#ifndef INQUEST_PROCESS_EACH_H
#define INQUEST_PROCESS_EACH_H

#include <glib.h>

/* for (EACH_ITEM(type, each, array)), over a GArray. */
#define EACH_ITEM(type, each, array)                                                               \
    const type *each = (const type *)(array)->data;                                                \
    each != NULL &&each < (const type *)(array)->data + (array)->len;                              \
    each++

/* for (EACH_OF(type, item, array)), over a GPtrArray. */
#define EACH_OF(type, item, array)                                                                 \
    type **item##_at = (type **)(array)->pdata, *item;                                             \
    item##_at - (type **)(array)->pdata < (array)->len && (item = *item##_at);                     \
    item##_at++

#endif
