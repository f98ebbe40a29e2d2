/* The stack of one thread in a core: native code, signal handlers, and Java in between. */
#ifndef INQUEST_CRASH_CORE_STACK_H
#define INQUEST_CRASH_CORE_STACK_H

#include "binary/unwind.h"
#include "crash/core/vm_structs.h"

typedef enum frame_kind {
    FRAME_NATIVE,
    FRAME_VM,
    FRAME_INTERPRETED,
    FRAME_COMPILED,
    FRAME_STUB,    /* other generated code */
    FRAME_SIGNAL,  /* between a handler and what it interrupted */
    FRAME_NOWHERE, /* the pc is not in any code */
    FRAME_GAP,     /* frames are missing here, and `function` says why */
} frame_kind;

typedef struct stack_frame {
    frame_kind kind;
    uint64_t pc;
    const library *owner; /* or NULL */
    source_place place;
    bool is_inlined; /* in the next frame */
    bool is_from_log;
    unsigned repeats; /* how many times it stands there in a row */
} stack_frame;

static inline bool stack_frame_is_java(const stack_frame *frame) {
    return frame->kind == FRAME_INTERPRETED || frame->kind == FRAME_COMPILED;
}

bool stack_frame_is_libc(const stack_frame *frame);

typedef struct thread_stack {
    uint32_t id;
    GArray *frames; /* of stack_frame, innermost first */
    /* The outermost fault that a handler is dealing with. Any later ones are the handler's own. */
    signal_info fault; /* its number is 0 if there is none */
    registers fault_state;
    guint fault_frame;
} thread_stack;

/* What the stacks of one core are read with. Their texts last as long as it does. */
typedef struct stack_reader {
    image *process;
    symbols *names;
    unwinder *tables;
    vm_structs *vm;           /* or NULL */
    GHashTable *java_threads; /* ids to addresses */
    GStringChunk *texts;
} stack_reader;

stack_reader *stack_reader_new(image *process);
void stack_reader_free(stack_reader *self);

/* The caller frees its frames. */
thread_stack stack_reader_walk(stack_reader *self, const core_thread *thread);

/* SIGSEGV. It lasts as long as the reader. */
const char *stack_reader_signal_name(stack_reader *self, int number);

#endif
