#include "trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

void trace_file_end(trace_file *file, inq_status status, const char *format, ...) {
    file->is_over = true;
    if (file->status != INQ_READING)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    file->status = status;
    file->problem = g_strdup_printf("%s: %s", file->path, cause);
}

void trace_file_damaged(trace_file *file, const char *cause) {
    trace_file_end(file, INQ_UNREADABLE,
                   "damaged at offset %" PRIu64 ": %s; the %" PRIu64 " bytes from there are lost",
                   file->chunk.offset, cause, file->size - file->chunk.offset);
}

static bool read_at(const trace_file *file, void *out, size_t size, uint64_t offset) {
    errno = 0;
    return pread(file->fd, out, size, (off_t)offset) == (ssize_t)size;
}

static bool end_short(trace_file *file) {
    if (errno)
        trace_file_end(file, INQ_UNREADABLE, "cannot read at offset %" PRIu64 ": %s",
                       file->chunk.offset, g_strerror(errno));
    trace_file_end(file, INQ_INCOMPLETE,
                   "the trace stops at offset %" PRIu64 " without its end mark: the JVM was killed "
                   "or crashed, the disk filled, or the recording is still going on",
                   file->chunk.offset);
    return false;
}

void trace_file_open(trace_file *file, const char *path) {
    *file = (trace_file){.path = g_strdup(path), .next_offset = sizeof(file_header)};
    file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat about;
    if (file->fd < 0 || fstat(file->fd, &about) != 0) {
        trace_file_end(file, INQ_UNREADABLE, "cannot open: %s", g_strerror(errno));
        return;
    }
    file->size = (uint64_t)about.st_size;
    file_header header;
    if (!S_ISREG(about.st_mode))
        trace_file_end(file, INQ_UNREADABLE, "not a regular file");
    else if (file->size == 0)
        trace_file_end(file, INQ_UNREADABLE, "not an Inquest trace: the file ends at offset 0");
    else if (!read_at(file, &header, sizeof header, 0) ||
             memcmp(header.magic, TRACE_MAGIC, sizeof header.magic) != 0)
        trace_file_end(file, INQ_UNREADABLE, "not an Inquest trace: no signature at offset 0");
    else if (header.version != TRACE_VERSION)
        trace_file_end(file, INQ_UNREADABLE,
                       "format version %" PRIu32 " at offset 8, but this Inquest reads version %d",
                       header.version, TRACE_VERSION);
    else if (header.zero != 0)
        trace_file_end(file, INQ_UNREADABLE, "damaged at offset 12: reserved bytes are not zero");
}

void trace_file_borrow(trace_file *file, const trace_file *lender) {
    *file = (trace_file){g_strdup(lender->path), lender->fd, .is_borrowed = true,
                         .size = lender->size, .next_offset = sizeof(file_header)};
}

void trace_file_close(trace_file *file) {
    if (file->fd >= 0 && !file->is_borrowed)
        close(file->fd);
    if (file->index)
        g_array_unref(file->index);
    g_free(file->payload);
    g_free(file->problem);
    g_free(file->path);
}

void trace_file_rewind(trace_file *file) {
    file->is_over &= file->chunk.offset == 0; /* then it is no trace at all */
    file->next_offset = sizeof(file_header);
    file->index_position = 0;
    g_clear_pointer(&file->index, g_array_unref);
}

static bool is_sound(const chunk_header *header) {
    return header->checksum == chunk_header_checksum(header) && header->size <= CHUNK_SIZE_LIMIT;
}

static bool header_from_index(trace_file *file) {
    for (; file->index && file->index_position < file->index->len; file->index_position++) {
        const index_entry *entry = &g_array_index(file->index, index_entry, file->index_position);
        if (entry->offset == file->chunk.offset)
            file->chunk = *entry;
        if (entry->offset >= file->chunk.offset)
            return entry->offset == file->chunk.offset;
    }
    return false;
}

bool trace_file_next_chunk(trace_file *file) {
    chunk_header *header = &file->chunk.header;
    if (file->is_over)
        return false;
    file->chunk.offset = file->next_offset;
    if (!header_from_index(file) && !read_at(file, header, sizeof *header, file->chunk.offset))
        return end_short(file);
    if (!is_sound(header)) {
        trace_file_damaged(file, "a chunk's header fails its checksum");
        return false;
    }
    file->next_offset += sizeof *header + header->size;
    return true;
}

bool trace_file_read_payload(trace_file *file) {
    const chunk_header *header = &file->chunk.header;
    file->payload = g_realloc(file->payload, header->size + 1);
    if (!read_at(file, file->payload, header->size, file->chunk.offset + sizeof *header))
        return end_short(file);
    if (header->payload_checksum != chunk_payload_checksum(file->payload, header->size))
        trace_file_damaged(file, "a chunk fails its checksum");
    return !file->is_over;
}

void trace_file_use_index(trace_file *file) {
    if (file->index || file->is_over)
        return;
    file->index = g_array_new(FALSE, FALSE, sizeof(index_entry));
    g_autofree index_entry *entries = g_new(index_entry, INDEX_ENTRY_LIMIT);
    chunk_header header;
    uint64_t offset = file->size - sizeof header;
    if (!read_at(file, &header, sizeof header, offset) || !is_sound(&header))
        return;
    /* Each index names the one before it. Where the chain breaks, headers come from the file. */
    while (header.last_index && header.last_index < offset) {
        offset = header.last_index;
        if (!read_at(file, &header, sizeof header, offset) || !is_sound(&header) ||
            header.count > INDEX_ENTRY_LIMIT || header.size != header.count * sizeof *entries ||
            !read_at(file, entries, header.size, offset + sizeof header) ||
            header.payload_checksum != chunk_payload_checksum(entries, header.size))
            return;
        g_array_prepend_vals(file->index, entries, header.count);
    }
}
