/* The checks on the latest dump of a JVM, and the words that they share. */
#ifndef INQUEST_THREADS_FINDINGS_H
#define INQUEST_THREADS_FINDINGS_H

#include "report/report.h"
#include "threads/activity.h"
#include "threads/groups.h"
#include "threads/history.h"

typedef struct inquiry {
    report *out;
    const thread_dump *dump;
    bool names_dump;  /* there are others that a finding could be about */
    GPtrArray *texts; /* those below, until the inquiry ends */
} inquiry;

/* In this order: each passes over the threads that those before it have explained. */
void find_deadlocks(inquiry *self);
void find_blocking_threads(inquiry *self);
void find_hidden_owners(inquiry *self);
void find_pinned_carriers(inquiry *self);
void find_exhausted_pools(inquiry *self);
void find_changes(inquiry *self);

void show_lock_graph(inquiry *self, report *out);
void show_blockers(inquiry *self, report *out);
void show_pools(inquiry *self, report *out);
void show_stacks(inquiry *self, report *out);

enum {
    MANY_BLOCKED = 5,
    MOST_OF_A_KIND = 5 /* findings. The tables have the rest */
};

const char *say(inquiry *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *say_value(inquiry *self, report_value value);
/* 1 thread, 1,200 threads */
const char *say_count(inquiry *self, size_t count, const char *noun);
/* "main" #1 */
const char *say_thread(inquiry *self, const dump_thread *thread);
/* The first few, and how many more. */
const char *say_threads(inquiry *self, const GPtrArray *threads);
/* What it waits for: the monitor of a.B 0x1f */
const char *say_awaited(inquiry *self, const dump_thread *thread);
/* a.B.m:12 */
const char *say_site(inquiry *self, const dump_thread *thread);
/* in 3 dumps over 10 s */
const char *say_standstill(inquiry *self, standstill still);

/* The first hundred. */
report_value list_names(inquiry *self, const GPtrArray *threads);
report_value place_of(const dump_thread *thread);

/* Gives a finding its place, its threads and the first one's site, and marks them explained. */
void attribute(inquiry *self, report_finding *finding, const GPtrArray *threads);
/* Shows the frames that matter under a finding. */
void show_thread(inquiry *self, report_finding *finding, const dump_thread *thread);

#endif
