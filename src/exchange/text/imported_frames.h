/*
 * Frames for a thread whose lines have none. The text says which objects a method holds, but not
 * when it was called or which slot holds what. So a frame is entered when a method takes its first
 * object and left when it drops its last, and slots are numbered as they fill.
 */
#ifndef INQUEST_EXCHANGE_TEXT_IMPORTED_FRAMES_H
#define INQUEST_EXCHANGE_TEXT_IMPORTED_FRAMES_H

#include "exchange/text/hash_bindings.h"
#include "trace/writer.h"

#include <glib.h>

typedef struct imported_site {
    inq_site_id id;
    bool is_application;
} imported_site;

/* Starts as all zero but for `draft`. */
typedef struct imported_frames {
    trace_writer *draft;
    struct imported_frame *frames;
    uint64_t *slots; /* hashes */
    size_t depth, frame_capacity, slot_capacity;
    bool takes_parameters; /* the top frame has had nothing else */
} imported_frames;

void imported_frames_clear(imported_frames *stack);

void imported_frames_add_parameter(imported_frames *stack, imported_site site, binding value);
/* Puts `value`, which may be null, in place of the hash `old`, which may be 0. Returns false if the
 * method was not holding `old`. */
bool imported_frames_replace(imported_frames *stack, imported_site site, uint64_t old,
                             binding value);
void imported_frames_return(imported_frames *stack, inq_object_id value);

/* The site if it is the application's, or else the nearest frame that is. */
inq_site_id imported_frames_context(const imported_frames *stack, imported_site site);

#endif
