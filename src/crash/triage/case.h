/* All that is kept of one log once it has been judged, so that any number fit in memory. */
#ifndef INQUEST_CRASH_TRIAGE_CASE_H
#define INQUEST_CRASH_TRIAGE_CASE_H

#include "crash/judge/verdict.h"

typedef struct crash_case {
    verdict *verdict; /* which owns the texts below. NULL is a text that the log lacks */
    const char *file;
    uint64_t line;
    guint index; /* in the order read */

    unsigned jdk_major;
    const char *jdk_version, *os, *arch, *gc, *phase, *cpu;
    const char *error_kind, *signal, *signal_code, *source, *message;
    const char *frame_kind, *frame_library, *frame_method;
    const char *thread_type, *thread_name;
    const char *fault_address;   /* as reported */
    const char *address, *place; /* as worked out */
    const char *instruction;
    const char *time;
    crash_figure pid, uptime; /* their lines have no text */
    bool is_misaligned, is_truncated, is_header_only, has_secondary_error;

    const char *site;      /* where it crashed, the same in every run */
    const char *signature; /* that, and the kind of verdict */
    GPtrArray *libraries;  /* the names of those from outside the JDK */

    /* For telling a copy of a report from another crash at the same place. */
    const char *header;         /* the error, with its pid and message */
    const char *console_header; /* as much of that as the console shows */
    const char *thread;         /* its line, with addresses that differ from run to run */
    const char *instant;        /* the line with the time */
    guint opening_hash;
    bool has_own_pid;                  /* not one that a container gives out at each start */
    bool has_unique_header;            /* by its pid, or by a pc that moves from run to run */
    const struct crash_case *original; /* if this is a copy */
} crash_case;

/* `has_core` says that the report will also show this crash's core. */
crash_case *crash_case_of(const crash_log *log, bool has_core);
void crash_case_free(crash_case *self);

/* The file, and the line if the report is not at its start. It lasts as long as the case. */
const char *crash_case_name(const crash_case *self);

/* Sets `original` in each case that tells of the same death as a fuller or earlier one. */
void crash_mark_copies(GPtrArray *cases);

#endif
