/* Reading a trace, event by event. */
#ifndef INQUEST_TRACE_H
#define INQUEST_TRACE_H

#include "inquest/events.h"

#include <stdbool.h>

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

typedef struct inq_trace inq_trace;

/* Names are whatever the recorded program chose: treat them as data. */
typedef struct inq_class {
    const char *name;       /* java.util.Map$Entry, byte[] */
    const char *descriptor; /* Ljava/util/Map$Entry;, [B */
    inq_class_id super_id;
    uint32_t size;         /* of an instance, or of an array's header */
    uint32_t element_size; /* 0 unless an array */
    bool holds_references; /* an array of references */
    inq_strength strength;
    uint32_t flags;
    inq_field_id first_field; /* its own fields, in declared order, have consecutive ids */
    uint32_t field_count;
} inq_class;

typedef struct inq_field {
    const char *name, *descriptor;
    inq_class_id class_id;
    uint32_t offset; /* in the instance; for a static, in the class's java.lang.Class object */
    uint32_t flags;
    bool is_reference;
} inq_field;

typedef struct inq_method {
    const char *name; /* java.util.HashMap.put */
    const char *descriptor, *file;
    uint32_t flags;
} inq_method;

/* A trace has one site for each method and line. Line 0 is an unknown line. */
typedef struct inq_site {
    inq_method_id method;
    uint32_t line;
} inq_site;

typedef struct inq_thread {
    const char *name;
    uint32_t flags;
} inq_thread;

typedef enum inq_status {
    INQ_READING,
    INQ_COMPLETE,   /* read to the end of a recording that ended normally */
    INQ_INCOMPLETE, /* read to the end, but the JVM died or the recording stopped early */
    INQ_UNREADABLE, /* missing, foreign or damaged; the events that came before are good */
} inq_status;

/* Never returns NULL: a file that cannot be opened is INQ_UNREADABLE at once. */
inq_trace *inq_trace_open(const char *path);
void inq_trace_close(inq_trace *trace);

/* The next definition or happening, valid until the next call; NULL when there is none. Every
 * class, field, method and site that it names is 0 or already defined. */
const inq_event *inq_trace_next(inq_trace *trace);

/* Starts again from the first event, and forgets any seek or want. What has been defined stays so.
 * If the end had been reached, the status stays too, and reading will stop at the same event. */
void inq_trace_rewind(inq_trace *trace);

inq_status inq_trace_status(const inq_trace *trace);
/* For an incomplete or unreadable trace, a sentence with the file, the offset and the cause. */
const char *inq_trace_problem(const inq_trace *trace);

/* Skip forward, without decoding the chunks between, so that the next event is the first one at or
 * after the given number or time. */
void inq_trace_seek_event(inq_trace *trace, uint64_t number);
void inq_trace_seek_time(inq_trace *trace, uint64_t nanos);
/* Allows the reader to skip chunks that hold none of these kinds (INQ_KIND_BIT). */
void inq_trace_want(inq_trace *trace, uint64_t kinds);

/* The file's size and how much of it has been read, in bytes. */
uint64_t inq_trace_size(const inq_trace *trace);
uint64_t inq_trace_offset(const inq_trace *trace);

/* What has been defined so far. Id 0 and undefined ids give an entry named "?". The entry is valid
 * until the next event, its strings until the trace is closed. Ids are below INQ_ID_LIMIT, and
 * close to dense. */
enum {
    INQ_ID_LIMIT = 1 << 24
};
const inq_class *inq_trace_class(const inq_trace *trace, inq_class_id id);
const inq_field *inq_trace_field(const inq_trace *trace, inq_field_id id);
const inq_method *inq_trace_method(const inq_trace *trace, inq_method_id id);
const inq_site *inq_trace_site(const inq_trace *trace, inq_site_id id);
const inq_thread *inq_trace_thread(const inq_trace *trace, inq_thread_id id);
/* Each of these is above every id of its sort that has been defined. */
typedef struct inq_limits {
    uint32_t classes, fields, methods, sites;
} inq_limits;
inq_limits inq_trace_limits(const inq_trace *trace);
/* NULL if the trace has no such property. */
const char *inq_trace_property(const inq_trace *trace, const char *name);

const char *inq_kind_name(inq_kind kind);
const char *inq_root_kind_name(inq_root_kind kind);
const char *inq_strength_name(inq_strength strength);
const char *inq_gap_name(inq_gap gap);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
