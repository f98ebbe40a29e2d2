/* From a frame to its caller. It goes a step at a time, so that whoever knows a kind of code that
 * has no unwind tables can take those steps itself. */
#ifndef INQUEST_BINARY_UNWIND_H
#define INQUEST_BINARY_UNWIND_H

#include "binary/symbols.h"

typedef struct unwind_frame {
    registers state;
    bool is_interrupted; /* the pc is where it stopped, not a return address */
} unwind_frame;

/* An address within the frame's current instruction. */
static inline uint64_t unwind_place(const unwind_frame *frame) {
    return frame->state.pc - !frame->is_interrupted;
}

typedef struct unwinder unwinder;

/* One for each `names`, which must outlive it. */
unwinder *unwinder_new(const image *process, symbols *names);
void unwinder_free(unwinder *self);

/* Makes unwind_by_tables fail after this many more steps. An overflowed stack has very many. */
void unwinder_limit(unwinder *self, unsigned steps);

typedef enum unwind_result {
    UNWIND_DONE,
    UNWIND_OUTERMOST,
    UNWIND_NO_TABLES,
    UNWIND_FAILED,
} unwind_result;

/* Each of these turns `frame` into its caller's, or leaves it as it was. */

unwind_result unwind_by_tables(unwinder *self, unwind_frame *frame);
/* For a function that keeps a frame pointer. */
bool unwind_by_frame_pointer(const image *process, unwind_frame *frame);
/* For a function that has not yet touched the stack. */
bool unwind_from_entry(const image *process, unwind_frame *frame);
/* For a frame that ends just below `end`, with a frame pointer and a return address. */
bool unwind_to(const image *process, uint64_t end, unwind_frame *frame);
/* If a signal's handler returns to this frame: goes to what the signal interrupted. */
bool unwind_signal(const image *process, unwind_frame *frame, signal_info *signal);
/* For when all else fails: searches the stack above for the outermost frame of a fault. */
bool unwind_to_fault(const image *process, unwind_frame *frame, signal_info *signal);

/* Whether the instruction before this address is a call. */
bool unwind_follows_call(const image *process, uint64_t address);
/* Whether the CPU raises this signal. */
bool unwind_is_fault(const signal_info *signal);

#endif
