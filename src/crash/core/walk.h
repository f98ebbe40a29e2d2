/* What the native and the Java half of a stack walk share. */
#ifndef INQUEST_CRASH_CORE_WALK_H
#define INQUEST_CRASH_CORE_WALK_H

#include "crash/core/stack.h"
#include "crash/core/vm_code.h"

typedef struct stack_walk {
    stack_reader *reader;
    const image *process;
    const cpu *cpu;
    unwind_frame at;
    thread_stack stack;
} stack_walk;

static inline uint64_t walk_sp(const stack_walk *self) {
    return self->at.state.values[self->cpu->sp];
}

/* Adds a frame at the walk's pc. */
void walk_add(stack_walk *self, stack_frame frame);

/* Fills the reader's `java_threads`. */
void walk_list_java_threads(stack_reader *reader);
/* Adds the frames for a pc in generated code, and goes to the caller if it can. */
bool walk_generated_code(stack_walk *self, const code_blob *blob);
/* Goes to where the thread last left Java code, if that is further out. */
bool walk_to_last_java_frame(stack_walk *self);

#endif
