/* Writing a trace. This lives in the agent too, so it needs nothing but libc and zstd. */
#ifndef INQUEST_TRACE_WRITER_H
#define INQUEST_TRACE_WRITER_H

#include "inquest/events.h"

#include <stdbool.h>

typedef struct trace_writer trace_writer;

/* Takes over the file descriptor. NULL if memory is short. */
trace_writer *trace_writer_new(int fd);

/* Appends the members that the event table lists. Name the thread of what follows with an
 * INQ_SWITCH event, and its time with INQ_TIME. Define before use. */
void trace_write(trace_writer *writer, const inq_event *event);

/* The same for a kind known in advance, trace_write_store() and so on; `event->kind` is unused. */
#define TRACE_WRITE_KIND(code, NAME, name, members)                                                \
    void trace_write_##name(trace_writer *writer, const inq_event *event);
INQ_EVENTS(TRACE_WRITE_KIND, INQ_IGNORE_MEMBER)
#undef TRACE_WRITE_KIND

/* For a caller that encodes happenings itself, for speed: up to BATCH_EVENTS of them, with no list,
 * switch or time, before its next call to the writer. */
struct encoder *trace_writer_start_batch(trace_writer *writer);

/* Puts everything so far in the file. */
void trace_writer_flush(trace_writer *writer);

/* The errno of the first failure, after which events are discarded; otherwise 0. */
int trace_writer_error(const trace_writer *writer);
uint64_t trace_writer_size(const trace_writer *writer);
/* The bytes of happenings that wait to be compressed. */
uint64_t trace_writer_pending(const trace_writer *writer);

/* Ends the trace, closes the file and frees the writer. `stopped_because` is NULL for a complete
 * recording. Returns trace_writer_error(). */
int trace_writer_close(trace_writer *writer, const char *stopped_because);

#endif
