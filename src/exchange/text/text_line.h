/* One line of trace.txt, taken apart. docs/text-format.md has the grammar. */
#ifndef INQUEST_EXCHANGE_TEXT_TEXT_LINE_H
#define INQUEST_EXCHANGE_TEXT_TEXT_LINE_H

#include "input/slice.h"

#include <stdint.h>

typedef enum text_kind {
    TEXT_BLANK,
    TEXT_LOG,   /* some other line of the JVM's log */
    TEXT_PAUSE, /* the one that sums up a collector's pause */
    TEXT_NEW,   /* this and the rest are events */
    TEXT_NEW_NESTED,
    TEXT_NEW_MEMBER,
    TEXT_PUT,
    TEXT_PUT_ELEMENT,
    TEXT_ADD_CLASS_ROOT,
    TEXT_DELETE_CLASS_ROOT,
    TEXT_ADD_SET_ROOT,
    TEXT_DELETE_SET_ROOT,
    TEXT_REPLACE_SET_ROOT,
    TEXT_ADD_LOCAL,
    TEXT_ADD_PARAMETER,
    TEXT_DELETE_LOCAL,
    TEXT_RETURN,
} text_kind;

typedef struct text_object {
    uint64_t hash;    /* 0 for null */
    slice class_name; /* empty where the line has none */
} text_object;

/* What a line does not have is zero. Slices point into it. */
typedef struct text_line {
    text_kind kind;
    bool is_static;
    bool ends_in_short_id; /* fewer than 16 digits */
    slice decorations;
    text_object object; /* H or H1 */
    text_object value;  /* H2, a replaced local, a class root's loader, or a set root's successor */
    uint64_t words, length, index, address;
    slice field, storage, thread, method;
} text_line;

/* Returns NULL, or what is wrong with the line. */
const char *text_line_parse(slice text, text_line *line);

/* The hash that the text's first line allocates, or 0. */
uint64_t text_line_peek_new(slice text);

/* Whether a thread's or a method's name has the start of another line in it. */
bool text_has_line_within(slice name);

/* `holder.name (descriptor)`. False if the text is not that, in full. */
bool text_method_parse(slice text, slice *holder, slice *name, slice *descriptor);

#endif
