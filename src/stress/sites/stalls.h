/* Where to hold a thread, when and for how long, and the text for that which --stall takes. */
#ifndef INQUEST_STRESS_SITES_STALLS_H
#define INQUEST_STRESS_SITES_STALLS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum stall_kind {
    STALL_LINE,    /* queue.c:42, or queue.c:42#2 for the line's second site alone */
    STALL_ADDRESS, /* libqueue.so+0x1a2b */
    STALL_CALL,    /* before:futex */
    STALL_RETURN,  /* after:futex */
} stall_kind;

typedef struct stall {
    stall_kind kind;
    const char *name; /* interned: the end of a source's or module's path, or a system call */
    uint64_t number;  /* the line, the address in the ELF file, or the system call's number */
    unsigned nth;     /* from 1; 0 for all of the line's sites */
    uint32_t hold_micros;
    uint32_t from_micros; /* since the run began: before that, hits are not even counted */
    bool awaits_threads;  /* nor are they before the process starts a thread, or forks */
    uint32_t skip;        /* hits to let pass first */
    uint32_t every;       /* after those, one hit in this many is held */
    uint32_t times;       /* until so many have been */
    bool is_alone;        /* hits are missed while another thread is held */
} stall;

enum {
    MAX_STALLS = 16
};

/* A plain value, to be copied freely. */
typedef struct stall_plan {
    unsigned count;
    stall stalls[MAX_STALLS];
} stall_plan;

/* Adds the stall that one --stall names, such as "queue.c:42,hold=2ms,skip=10,times=3". */
bool stall_plan_add(stall_plan *plan, const char *text, GError **error);

/* Each of these returns text that the caller frees. */
char *stall_format(const stall *self);
char *stall_format_place(const stall *self);
/* "--stall A --stall B", quoted for a shell. */
char *stall_plan_options(const stall_plan *plan);

/* The system calls that can be stalled, or NULL for another. */
const char *stall_call_name(uint64_t number);

#endif
