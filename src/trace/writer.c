#include "trace/writer.h"

#include "trace/chunk.h"
#include "trace/encoder.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum {
    COMPRESSION_LEVEL = 1
};

/* Mapped, so that only the pages in use cost memory. */
struct trace_writer {
    int until_check; /* events left in this batch */
    int fd;
    int error;
    uint64_t size;
    uint64_t nanos, thread;
    chunk_header next; /* what holds at the start of the open chunk */
    ZSTD_CCtx *zstd;
    uint32_t index_count;
    index_entry index[INDEX_ENTRY_LIMIT];
    encoder happenings;
    encoder definitions;
    uint8_t payload[CHUNK_SIZE_LIMIT];
};

static void append(trace_writer *writer, const void *bytes, size_t size) {
    for (const uint8_t *rest = bytes; size && !writer->error;) {
        ssize_t written = write(writer->fd, rest, size);
        if (written >= 0) {
            rest += written;
            size -= (size_t)written;
            writer->size += (uint64_t)written;
        } else if (errno != EINTR) {
            writer->error = errno;
        }
    }
}

static chunk_header append_chunk(trace_writer *writer, chunk_header header, const void *payload) {
    header.payload_checksum = chunk_payload_checksum(payload, header.size);
    header.checksum = chunk_header_checksum(&header);
    append(writer, &header, sizeof header);
    append(writer, payload, header.size);
    return header;
}

static chunk_header new_header(const trace_writer *writer, chunk_type type) {
    chunk_header header = writer->next;
    header.type = type;
    header.last_nanos = writer->nanos;
    return header;
}

static void write_index(trace_writer *writer) {
    chunk_header header = new_header(writer, CHUNK_INDEX);
    header.count = writer->index_count;
    header.size = header.count * (uint32_t)sizeof(index_entry);
    writer->next.last_index = writer->size;
    writer->index_count = 0;
    append_chunk(writer, header, writer->index);
}

static uint32_t compress_streams(trace_writer *writer, const encoder *e) {
    size_t size = 0;
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        size_t frame =
            ZSTD_compressCCtx(writer->zstd, writer->payload + size, sizeof writer->payload - size,
                              e->streams[stream], encoder_size(e, stream), COMPRESSION_LEVEL);
        if (ZSTD_isError(frame)) {
            writer->error = ENOMEM;
            return 0;
        }
        size += frame;
    }
    return (uint32_t)size;
}

static void write_events(trace_writer *writer, chunk_type type, encoder *e) {
    chunk_header header = new_header(writer, type);
    header.count = (uint32_t)encoder_size(e, STREAM_TOKENS);
    if (header.count == 0)
        return;
    header.kinds = e->kinds;
    header.size = compress_streams(writer, e);
    index_entry *entry = &writer->index[writer->index_count++];
    entry->offset = writer->size;
    entry->header = append_chunk(writer, header, writer->payload);
    encoder_reset(e);
    if (type == CHUNK_HAPPENINGS)
        writer->next.first_event += header.count;
    if (writer->index_count == INDEX_ENTRY_LIMIT)
        write_index(writer);
}

void trace_writer_flush(trace_writer *writer) {
    write_events(writer, CHUNK_DEFINITIONS, &writer->definitions);
    write_events(writer, CHUNK_HAPPENINGS, &writer->happenings);
    writer->next.first_nanos = writer->nanos;
    writer->next.thread = writer->thread;
}

static __attribute__((noinline)) void start_batch(trace_writer *writer) {
    if (encoder_is_full(&writer->happenings) || encoder_is_full(&writer->definitions))
        trace_writer_flush(writer);
    writer->until_check = BATCH_EVENTS;
}

encoder *trace_writer_start_batch(trace_writer *writer) {
    start_batch(writer);
    writer->until_check = 0;
    return &writer->happenings;
}

#define LIST_IF_KEY
#define LIST_IF_FRESH
#define LIST_IF_OBJECT
#define LIST_IF_NUMBER
#define LIST_IF_PLAIN
#define LIST_IF_TEXT | 1
#define LIST_IF_OBJECTS | 1
#define HAS_LIST(coding, member) LIST_IF_##coding

ALWAYS_INLINE void write_kind(trace_writer *writer, inq_kind kind, bool has_list,
                              const inq_event *event) {
    bool is_definition = (int)kind < INQ_FIRST_HAPPENING;
    encoder *e = is_definition ? &writer->definitions : &writer->happenings;
    encode((encoding){.encoder = e, .pen = &e->pen}, kind, event);
    if (kind == INQ_TIME)
        writer->nanos = event->nanos;
    if (kind == INQ_SWITCH)
        writer->thread = event->thread;
    if (has_list || UNLIKELY(--writer->until_check <= 0))
        start_batch(writer);
}

#define DEFINE_WRITE(code, NAME, name, members)                                                    \
    void trace_write_##name(trace_writer *writer, const inq_event *event) {                        \
        write_kind(writer, INQ_##NAME, 0 members, event);                                          \
    }
INQ_EVENTS(DEFINE_WRITE, HAS_LIST)

void trace_write(trace_writer *writer, const inq_event *event) {
#define WRITER_OF(code, NAME, name, members) [code] = trace_write_##name,
    static void (*const writers[])(trace_writer *,
                                   const inq_event *) = {INQ_EVENTS(WRITER_OF, INQ_IGNORE_MEMBER)};
    writers[event->kind](writer, event);
}

trace_writer *trace_writer_new(int fd) {
    trace_writer *writer = mmap(NULL, sizeof *writer, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (writer == MAP_FAILED)
        return NULL;
    madvise(writer, sizeof *writer, MADV_NOHUGEPAGE);
    writer->zstd = ZSTD_createCCtx();
    if (!writer->zstd) {
        munmap(writer, sizeof *writer);
        return NULL;
    }
    writer->fd = fd;
    encoder_reset(&writer->happenings);
    encoder_reset(&writer->definitions);
    file_header header = {.version = TRACE_VERSION};
    memcpy(header.magic, TRACE_MAGIC, sizeof header.magic);
    append(writer, &header, sizeof header);
    return writer;
}

int trace_writer_error(const trace_writer *writer) {
    return writer->error;
}

uint64_t trace_writer_size(const trace_writer *writer) {
    return writer->size;
}

uint64_t trace_writer_pending(const trace_writer *writer) {
    uint64_t bytes = 0;
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        bytes += encoder_size(&writer->happenings, stream);
    return bytes;
}

int trace_writer_close(trace_writer *writer, const char *stopped_because) {
    if (stopped_because)
        trace_write_property(writer, &(inq_event){.name = "stopped", .text = stopped_because});
    trace_writer_flush(writer);
    write_index(writer);
    append_chunk(writer, new_header(writer, CHUNK_END), "");
    int error = writer->error;
    if (close(writer->fd) != 0 && !error)
        error = errno;
    ZSTD_freeCCtx(writer->zstd);
    munmap(writer, sizeof *writer);
    return error;
}
