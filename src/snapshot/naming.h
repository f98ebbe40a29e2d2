/* How reports speak of a snapshot's parts. The caller frees each string. */
#ifndef INQUEST_SNAPSHOT_NAMING_H
#define INQUEST_SNAPSHOT_NAMING_H

#include "report/report.h"
#include "snapshot/snapshot.h"

/* A class or a shape's title without its package: "HashMap$Node[]", "class Cache". */
char *name_briefly(const char *title);
/* A method without its package, and with its line if that is known: "Shop.checkout:12". */
char *name_line(const char *method, uint32_t line);
/* The same for a trace's site; NULL for site 0. */
char *name_site(const inq_trace *trace, inq_site_id site);
/* As `inquest why` takes it: a trace's ids are decimal, and a dump's hexadecimal. */
char *name_id(const snapshot *heap, snapshot_node node);
/* ".next", "static cache", "[12]", "<class>". */
char *name_edge(const snapshot *heap, snapshot_node holder, uint32_t edge);
/* Words that follow "from": "a local of a.B.m:12 in thread main". */
char *name_root(const snapshot *heap, const snapshot_root *root);

/* A cell with the method's whole name; report_none() for site 0. */
report_value place_of_site(const inq_trace *trace, inq_site_id site);
/* Whether a class is a collection or a part of one, and so says little of who holds what. */
bool is_plumbing(const char *title);

#endif
