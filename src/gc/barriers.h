/* The built-in barriers, and the loading of others. To add one, list it here and in barriers.c. */
#ifndef INQUEST_GC_BARRIERS_H
#define INQUEST_GC_BARRIERS_H

#include "inquest/barrier.h"

#include <glib.h>

extern const inq_barrier barrier_card, barrier_satb, barrier_satb_unmarked, barrier_dijkstra,
    barrier_yuasa, barrier_satb_black, barrier_none;

/* Ends with NULL. */
extern const inq_barrier *const barriers[];

/* The plugin stays loaded. */
const inq_barrier *barrier_load(const char *path, GError **error);

/* The weak-read barrier of every snapshot collector. */
void barrier_enqueue_referent(inq_marker *marker, inq_ref referent);

#endif
