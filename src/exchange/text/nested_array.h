/* Recognises `new int[5][10]` in a trace, where it is arrays allocated at one site and elements
 * observed there, by holding those events back until they make a whole one or cannot. */
#ifndef INQUEST_EXCHANGE_TEXT_NESTED_ARRAY_H
#define INQUEST_EXCHANGE_TEXT_NESTED_ARRAY_H

#include "inquest/trace.h"

#include <glib.h>

enum {
    NESTED_LEVEL_LIMIT = 255 /* the JVM's own */
};

/* What an alloc, alloc_array or found event says of its object. */
typedef struct new_object {
    inq_object_id id;
    inq_class_id class_id;
    uint32_t length;
    uint64_t size;
} new_object;

static inline new_object new_object_of(const inq_event *event) {
    return (new_object){event->object, event->class_id, event->length, event->size};
}

typedef struct nested_member {
    new_object array;
    uint32_t children;             /* how many of its elements have been observed */
    uint32_t level, parent, index; /* `parent` is a place in `members`, if `is_linked` */
    bool is_linked;
} nested_member;

typedef struct nested_array {
    const inq_trace *trace;
    GArray *members; /* as they were allocated; empty while nothing is held */
    GHashTable *places;
    uint32_t links;
    inq_thread_id thread;
    inq_site_id site;
    uint32_t level_count, lengths[NESTED_LEVEL_LIMIT]; /* set by nested_array_is_whole() */
} nested_array;

void nested_array_init(nested_array *nest, const inq_trace *trace);
void nested_array_clear(nested_array *nest);
void nested_array_release(nested_array *nest);

/* Each of these returns false, and changes nothing, if the event cannot be a part. */
bool nested_array_add(nested_array *nest, const inq_event *alloc_array);
bool nested_array_link(nested_array *nest, const inq_event *observe_elements, uint32_t nth);

bool nested_array_holds(const nested_array *nest, inq_object_id object);
/* Whether the members are one full, rectangular array. */
bool nested_array_is_whole(nested_array *nest);

static inline nested_member *nested_array_member(const nested_array *nest, guint place) {
    return &g_array_index(nest->members, nested_member, place);
}

#endif
