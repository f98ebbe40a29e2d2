/*
 * The objects of a text trace, each with an id of its own.
 *
 * The text names an object by its identity hash, which repeats, and nearly always gives its class
 * too. So a mention means the latest object with that hash *and* that class. If there is none, the
 * log never allocated it, and it is adopted there and then.
 */
#ifndef INQUEST_EXCHANGE_TEXT_IMPORTED_OBJECTS_H
#define INQUEST_EXCHANGE_TEXT_IMPORTED_OBJECTS_H

#include "exchange/text/hash_bindings.h"
#include "exchange/text/imported_classes.h"
#include "exchange/text/text_line.h"

/* What later lines tell of an adopted object. */
typedef struct afterthought {
    inq_class_id class_id; /* 0 if it was known at once */
    uint32_t length;       /* enough for each element that is stored */
} afterthought;

typedef struct imported_objects {
    imported_classes *classes;
    hash_bindings bindings;
    GHashTable *afterthoughts; /* by object */
    inq_object_id newest;
    uint64_t adopted, repeated;
} imported_objects;

void imported_objects_init(imported_objects *all, imported_classes *classes);
void imported_objects_clear(imported_objects *all);

/* Binds the hash to a new object, which the caller introduces. */
binding imported_objects_bind(imported_objects *all, text_object object);
/* All zero for null. `size` is in bytes, or 0 if the line does not say. */
binding imported_objects_mention(imported_objects *all, text_object object, uint64_t size);
void imported_objects_use_element(imported_objects *all, binding array, uint32_t index);

/* NULL if there is none. */
const afterthought *imported_objects_afterthought(const imported_objects *all, inq_object_id id);

#endif
