/* How reports speak of a snapshot's parts. The caller frees each string. */
#ifndef INQUEST_SNAPSHOT_NAMING_H
#define INQUEST_SNAPSHOT_NAMING_H

#include "heap/places.h"
#include "snapshot/snapshot.h"

/* A class or a shape's title without its package: "HashMap$Node[]", "class Cache". */
char *name_briefly(const char *title);
/* The same for a trace's site; NULL for site 0. */
char *name_site(const inq_trace *trace, inq_site_id site);
/* As `inquest why` takes it: a trace's ids are decimal, and a dump's hexadecimal. */
char *name_id(const snapshot *heap, snapshot_node node);
/* ".next", "static cache", "[12]", "<class>". */
char *name_edge(const snapshot *heap, snapshot_node holder, uint32_t edge);
/* Words that follow "from": "a local of a.B.m:12 in thread main". */
char *name_root(const snapshot *heap, const snapshot_root *root);
/* "1.3 s (event 4200)", or only the event if the trace has no times. */
char *name_moment(const snapshot *heap, uint64_t nanos, uint64_t event);

/* A cell with a time of the heap's trace; report_none() if that has none. */
report_value time_in(const snapshot *heap, uint64_t nanos);
/* Whether a class is a collection or a part of one, and so says little of who holds what. */
bool is_plumbing(const char *title);
/* Such as a HashMap$Node. */
bool is_collection_node(const char *title);

#endif
