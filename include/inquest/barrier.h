/*
 * A write barrier for `inquest gc`. The built-in ones use only this header, and so can yours:
 *
 *     cc -shared -fPIC -I include my_barrier.c -o my_barrier.so
 *     inquest gc app.inq --plugin my_barrier.so
 *
 * The file defines `inq_plugin`. A run is repeated to find a witness, and --explore goes back and
 * forth, so a barrier must keep no state of its own.
 */
#ifndef INQUEST_BARRIER_H
#define INQUEST_BARRIER_H

#include <stdbool.h>
#include <stdint.h>

enum {
    INQ_BARRIER_VERSION = 1
};

/* An object of the simulated heap. 0 is null, which is black and which every call ignores. */
typedef uint32_t inq_ref;

typedef enum inq_colour {
    INQ_WHITE, /* not seen yet, or only queued */
    INQ_GREY,  /* seen, but not scanned */
    INQ_BLACK, /* scanned */
} inq_colour;

/* One slot that the program is about to write. An array copy gives one for each element. */
typedef struct inq_write {
    inq_ref holder, old_value, new_value;
    uint32_t slot;
    bool is_copy;
    bool holder_is_new; /* allocated since marking began */
    bool stack_is_grey; /* the writing thread's stack has yet to be scanned for the first time */
} inq_write;

/* What a barrier may ask of the collector. */
typedef struct inq_marker inq_marker;
struct inq_marker {
    inq_colour (*colour)(const inq_marker *marker, inq_ref object);
    /* Turns a white object grey, at once. */
    void (*shade)(inq_marker *marker, inq_ref object);
    /* Puts it in the thread's buffer. It is shaded when that is full, or in the last pause. */
    void (*enqueue)(inq_marker *marker, inq_ref object);
    /* Has the marker scan the slot's card again. */
    void (*dirty_card)(inq_marker *marker, inq_ref holder, uint32_t slot);
};

typedef enum inq_stack_policy {
    INQ_STACKS_AS_COLLECTOR,
    INQ_STACKS_ONCE,       /* all together, as marking starts */
    INQ_STACKS_TWICE,      /* and again in the last pause */
    INQ_STACKS_ONE_BY_ONE, /* once each, at different times, while the program runs */
} inq_stack_policy;

/* Its functions run while the collector marks; under `generational`, always. Either may be NULL. */
typedef struct inq_barrier {
    int version; /* INQ_BARRIER_VERSION */
    const char *name;
    inq_stack_policy stacks;
    void (*write)(inq_marker *marker, const inq_write *write);
    void (*weak_read)(inq_marker *marker, inq_ref referent);
} inq_barrier;

extern const inq_barrier inq_plugin __attribute__((visibility("default")));

#endif
