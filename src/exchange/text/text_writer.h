/* The fields of trace.txt's lines. Every line names the classes of its objects, so this remembers
 * each object's. */
#ifndef INQUEST_EXCHANGE_TEXT_TEXT_WRITER_H
#define INQUEST_EXCHANGE_TEXT_TEXT_WRITER_H

#include "exchange/sink.h"
#include "input/slice.h"
#include "inquest/trace.h"

enum {
    TEXT_FOUND = INQ_ID_LIMIT, /* in place of a method, for what the program did not do */
    TEXT_PAGE_BITS = 12,
    TEXT_PAGE_CACHE = 1 << 14,
};

typedef struct written_object {
    uint32_t class_id : 31;
    uint32_t has_elements : 1; /* some line has put an object in this array */
    uint32_t words;
} written_object;

typedef struct text_writer {
    const inq_trace *trace;
    GStringChunk *strings;
    GArray *classes, *methods, *fields; /* of slice, by id */
    GHashTable *hidden_fields;          /* text_field_hiders(), by class and field */
    GHashTable *threads, *thread_names;
    inq_thread_id thread;
    slice thread_name;
    GHashTable *pages; /* of written_object: ids come in long, dense runs */
    struct written_page {
        uint64_t key; /* the page's number plus one */
        written_object *objects;
    } cache[TEXT_PAGE_CACHE];
    sink out;
} text_writer;

text_writer *text_writer_new(const inq_trace *trace, FILE *out);
/* Returns the errno of the first failed write, or 0. */
int text_writer_close(text_writer *to);

/* Takes any event, and learns the name that a definition gives. */
void text_writer_define(text_writer *to, const inq_event *event);
/* All zero until the caller fills it in. */
written_object *text_writer_object(text_writer *to, inq_object_id id);

/* Each of these writes `key`, and then the value. */
void text_write_id(text_writer *to, slice key, uint64_t id);
void text_write_number(text_writer *to, slice key, uint64_t number);
void text_write_class(text_writer *to, slice key, inq_class_id class_id);
void text_write_class_of(text_writer *to, slice key, inq_object_id object);

/* These write ", F:", ", T:" and ", M:" and the value. The method also ends the line. */
void text_write_field(text_writer *to, inq_class_id class_id, inq_field_id field);
void text_write_thread(text_writer *to, inq_thread_id thread);
void text_write_method(text_writer *to, inq_method_id method);

#endif
