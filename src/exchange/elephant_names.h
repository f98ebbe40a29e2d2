/* The names file of Elephant Tracks: what the numbers in its trace stand for. */
#ifndef INQUEST_EXCHANGE_ELEPHANT_NAMES_H
#define INQUEST_EXCHANGE_ELEPHANT_NAMES_H

#include "heap/tallies.h"
#include "inquest/trace.h"

#include <stdio.h>

typedef struct elephant_names {
    const inq_trace *trace;
    bool *has_receiver;   /* by method */
    GString **interfaces; /* by class: the end of its line, or NULL */
    tallies *sites;
} elephant_names;

/* Reads the trace once more, and rewinds it. */
void elephant_names_init(elephant_names *names, inq_trace *trace);
void elephant_names_clear(elephant_names *names);

/* In this format a site allocates only one class. */
uint32_t elephant_site(elephant_names *names, inq_site_id site, inq_class_id class_id);

void elephant_names_write(const elephant_names *names, FILE *out);

#endif
