/*
 * The events that the lines of trace.txt amount to.
 *
 * A trace defines a class whole before it uses it, but the text reveals fields, sizes and lengths
 * anywhere, and may come through a pipe. So the events go to a draft, itself a trace, and
 * text_revision.h copies that to the real one.
 */
#ifndef INQUEST_EXCHANGE_TEXT_TEXT_EVENTS_H
#define INQUEST_EXCHANGE_TEXT_TEXT_EVENTS_H

#include "exchange/text/imported_frames.h"
#include "exchange/text/imported_objects.h"

typedef struct imported_method {
    imported_site site; /* the text has no line numbers, so a method has one site, of its own id */
    bool is_found;      /* TEXT_FOUND_METHOD */
    bool is_in_reference;
} imported_method;

typedef struct imported_thread {
    slice name;
    inq_thread_id id;
    imported_frames stack;
    imported_method nesting; /* of the latest NewM */
    bool awaits_outermost;   /* its first NewL has not come yet */
    inq_object_id member;    /* the latest NewL, until it is put in its parent */
} imported_thread;

typedef struct text_events {
    trace_writer *draft;
    imported_classes classes;
    imported_objects objects;
    GHashTable *names, *roots;
    GArray *methods;
    GPtrArray *threads;
    imported_thread *thread;
    inq_site_id site_count;
    uint64_t allocated, unmatched, weak_roots;
    bool has_frames;
} text_events;

void text_events_init(text_events *all, trace_writer *draft, char **app_packages);
void text_events_clear(text_events *all);

/* Returns NULL, or what is wrong with the line, which then has no effect. */
const char *text_events_add(text_events *all, const text_line *line);

/* Whether the line ends in what is probably the start of a longer name or id. */
bool text_events_seem_cut(const text_events *all, const text_line *line);

#endif
