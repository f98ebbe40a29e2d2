/* The verdict on a marking, which must allow for what the trace does not say of the stacks. */
#ifndef INQUEST_GC_DOUBTS_H
#define INQUEST_GC_DOUBTS_H

#include "gc/marker.h"

/* As roots are scanned: flags the live objects up to this level of reach as unseen. */
void doubts_raise(marker *self, reach_level level);
/* The program has shown how it came by this object, and so by all that it reaches. */
void doubts_lift(marker *self, heap_ref ref);
/* The program stores to or from an unseen object. */
void doubts_notice(marker *self, heap_ref ref, bool is_holder, bool stack_is_grey);
/* Counts the lost objects, and marks all that the replay still needs. */
void doubts_judge(marker *self);

#endif
