/* The frames of the crashed thread that matter. Any of them may be NULL. */
#ifndef INQUEST_CRASH_STACK_H
#define INQUEST_CRASH_STACK_H

#include "crash/libraries.h"

typedef struct crash_stack {
    /* The top frame, then those of the C and C++ code under it, up to the first Java frame. The
     * VM's error reporting is left out. */
    GPtrArray *native;
    GPtrArray *java; /* the Java frames, innermost first */

    const crash_frame *top;
    /* The first frame of `native` whose library is not the system's: memcpy's caller. */
    const crash_frame *owner;
    /* The first whose library is neither the system's nor the JDK's. */
    const crash_frame *foreign;
    library_facts foreign_library;
    const crash_frame *caller;      /* the first Java frame */
    const crash_frame *application; /* the first that is not the JDK's */
} crash_stack;

crash_stack crash_stack_of(const crash_log *log);
void crash_stack_clear(crash_stack *stack);

/* The first of at most `depth` frames whose name or library has one of `parts`, as in
 * crash_has_any(). */
const crash_frame *crash_find_frame(const GPtrArray *frames, guint depth, const char *parts);

/* Whether the first Java frame is in the same packages as the one that started the thread's work.
 */
bool crash_stack_calls_own_code(const crash_stack *stack);

/* Whether its name can be trusted. A stripped library has only its exported names, and the VM
 * prints the nearest, however far. */
bool crash_frame_is_named(const crash_frame *frame);
/* For a sentence: a name without its types, or library+offset. The caller frees it. */
char *crash_frame_brief(const crash_frame *frame);
/* The same in every run of the same code. The caller frees it. */
char *crash_frame_site(const crash_frame *frame);

#endif
