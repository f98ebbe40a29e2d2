/* What a file is, for telling someone who brought the wrong one. */
#ifndef INQUEST_INPUT_KIND_H
#define INQUEST_INPUT_KIND_H

#include "input/input.h"

/* In the order in which they are tried. */
typedef enum input_kind {
    INPUT_TRACE,
    INPUT_HPROF,
    INPUT_JFR,
    INPUT_ELF,
    INPUT_ARCHIVE,
    INPUT_BINARY,
    INPUT_CRASH_LOG,
    INPUT_THREAD_DUMP,
    INPUT_JIT_LOG,
    INPUT_NDJSON,
    INPUT_TEXT_TRACE,
    INPUT_CLASS_LIST,
    INPUT_GC_LOG,
    INPUT_UNKNOWN,
} input_kind;

/* A guess from the start of the file. */
input_kind input_kind_of(const input *in);
/* Words that follow "it is": "a thread dump", and what to try if Inquest reads that kind. */
const char *input_kind_description(input_kind kind);

#endif
