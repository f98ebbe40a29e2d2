/* A trace boiled down to counts, for tests to ask questions of. It lasts as long as the test
 * program, so that several tests can share one recording. */
#ifndef TESTS_SUPPORT_DIGEST_H
#define TESTS_SUPPORT_DIGEST_H

#include "inquest/trace.h"

#include <glib.h>

/* Events that are alike. In a question, each text is a glob pattern and NULL matches anything. */
typedef struct event_group {
    inq_kind kind;
    const char *class_name;
    const char *field;          /* a.B.name */
    const char *site, *context; /* a.B.method:line, or "" for none */
    const char *thread;
    const char *reason; /* the name of a root's kind or of a gap's */
} event_group;

typedef struct tally {
    guint64 events, bytes;
} tally;

typedef struct digest {
    inq_trace *trace; /* read to its end: ask it for its status, properties and definitions */
    GArray *rows;
    GString *texts;                   /* each string in the trace, on a line of its own */
    inq_event latest[INQ_KIND_LIMIT]; /* the last event of each kind, without texts or values */
} digest;

/* Aborts if the trace is unreadable. */
const digest *digest_trace(const char *path);

tally tally_events(const digest *all, event_group question);
#define EVENTS(...) ((event_group){.kind = __VA_ARGS__})
#define count_events(all, ...) tally_events(all, EVENTS(__VA_ARGS__)).events

/* Fails the current test, listing the nearest groups, unless exactly `count` events match. */
void expect_group(const digest *all, guint64 count, event_group question);
#define expect_events(all, count, ...) expect_group(all, count, EVENTS(__VA_ARGS__))

/* The pattern for the site on the line that ends in "// @marker". `source` is under tests/. */
const char *marked_site(const char *source, const char *marker);

#endif
