/* How the recorder JDK's trace.txt and class.txt name things. See docs/text-format.md. */
#ifndef INQUEST_EXCHANGE_TEXT_TEXT_NAMES_H
#define INQUEST_EXCHANGE_TEXT_TEXT_NAMES_H

#include "input/slice.h"
#include "inquest/trace.h"

/* The format has no way to say that the program did not do something, or not to say who did. */
#define TEXT_FOUND_METHOD "VM.<found> ()V"
#define TEXT_UNKNOWN_METHOD "VM.<unknown> ()V"
#define TEXT_UNKNOWN_CLASS "?"
#define TEXT_VM_THREAD "VM Thread"

/* Callers free the strings that these return. */

/* Valid UTF-8 on one line, with \xNN for control characters and for any in `reserved`. */
char *text_escape(const char *name, const char *reserved);
/* A member's name, a descriptor, or a class's name as its class file has it. */
char *text_name(const char *name);
char *text_class_name(const char *descriptor);
/* The way back from text_name() of a class. */
char *text_class_file_name(slice name);

/* A field has one of these before its name for each namesake that hides it in a class. */
#define TEXT_HIDDEN_FIELD "super."
unsigned text_field_hiders(const inq_trace *trace, inq_class_id class_id, inq_field_id field);

const char *text_storage_name(inq_root_kind kind);
inq_root_kind text_storage_kind(slice name);

#endif
