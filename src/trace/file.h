/* Reading a trace's container: finding chunks and checking them. */
#ifndef INQUEST_TRACE_FILE_H
#define INQUEST_TRACE_FILE_H

#include "inquest/trace.h"
#include "trace/chunk.h"

#include <glib.h>

typedef struct trace_file {
    char *path;
    int fd;
    bool is_borrowed;
    uint64_t size;
    _Atomic uint64_t next_offset; /* a progress meter may read it from another thread */
    index_entry chunk;            /* the current one */
    uint8_t *payload;
    GArray *index; /* of index_entry; NULL until someone skips chunks */
    guint index_position;
    bool is_over;
    inq_status status; /* which outlasts a rewind */
    char *problem;
} trace_file;

void trace_file_open(trace_file *file, const char *path);
/* A second place in the same open file. */
void trace_file_borrow(trace_file *file, const trace_file *lender);
void trace_file_close(trace_file *file);
void trace_file_rewind(trace_file *file);

/* Moves to the next chunk's header, or sets the status and returns false. */
bool trace_file_next_chunk(trace_file *file);
/* Reads and checks the current chunk's payload, or sets the status and returns false. */
bool trace_file_read_payload(trace_file *file);
/* From now on, takes headers from the index, if the recording lived to finish it. */
void trace_file_use_index(trace_file *file);

/* These end the reading. The first one called stands. */
void trace_file_end(trace_file *file, inq_status status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void trace_file_damaged(trace_file *file, const char *cause);

#endif
