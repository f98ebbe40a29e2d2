/* What a thread is doing, by its frames. Its state says less: one that reads a socket is RUNNABLE,
 * and an idle worker is as WAITING as one that will never get its lock. */
#ifndef INQUEST_THREADS_ACTIVITY_H
#define INQUEST_THREADS_ACTIVITY_H

#include "threads/dump.h"

typedef enum frame_trait {
    FRAME_PLUMBING = 1 << 0, /* of the JDK or a language's runtime, or generated */
    FRAME_NATIVE = 1 << 1,
    FRAME_PARKS = 1 << 2,
    FRAME_WAITS = 1 << 3, /* Object.wait */
    FRAME_SLEEPS = 1 << 4,
    FRAME_IDLES = 1 << 5, /* asks for work */
    FRAME_NETWORK = 1 << 6,
    FRAME_LOCKS = 1 << 7,
    FRAME_BORROWS = 1 << 8, /* a pooled connection */
    FRAME_ACQUIRES = 1 << 9,
    FRAME_JOINS = 1 << 10,
    FRAME_WORKS = 1 << 11, /* the loop of a pool's thread */
    FRAME_CARRIES = 1 << 12,
    FRAME_PINNED = 1 << 13,
    FRAME_VIRTUAL = 1 << 14, /* the outermost of a virtual thread */
    FRAME_INITIALIZES = 1 << 15,
    FRAME_MAPS = 1 << 16, /* of a map that is not for several threads */
} frame_trait;

unsigned activity_traits_of(const java_frame *frame);

thread_activity activity_of(const dump_thread *thread);
/* "waiting for a lock" */
const char *activity_words(thread_activity activity);
/* Whether it has work in hand, and cannot get on with it. */
bool activity_is_stalled(thread_activity activity);

/* The traits of the innermost frames, up to the first that is not plumbing. */
unsigned activity_top_traits(const java_stack *stack);
/* The depth of the stack's site or, if it has none, of the frame that says most. */
unsigned activity_telling_depth(const java_stack *stack);

#endif
