/* The run-time events of the log's tty section: queueing, installing, trapping, retiring. */
#ifndef INQUEST_JIT_EVENTS_H
#define INQUEST_JIT_EVENTS_H

#include "jit/model.h"
#include "jit/tag.h"

typedef struct event_reader {
    jit_log *log;
    jit_firing firing; /* whose frames are being read, if it has code */
    GArray *stack;
    bool in_deoptimized;
    const jit_dependency *dependency; /* the latest to fail */
} event_reader;

event_reader event_reader_new(jit_log *log);
void event_reader_clear(event_reader *reader);
/* Takes in an event that the end of the file cut short. */
void event_reader_flush(event_reader *reader);

/* Each takes a tag that is split, and ignores those that are not its own. */
void event_reader_start(event_reader *reader, const jit_tag *tag);
void event_reader_end(event_reader *reader, const jit_tag *tag);

/* Whether a jvms tag would be its own, and not a task's. */
static inline bool event_reader_wants_frames(const event_reader *reader) {
    return reader->firing.code || reader->in_deoptimized;
}

#endif
