/* What a file is, for choosing its command, or telling someone who brought the wrong one. */
#ifndef INQUEST_INPUT_KIND_H
#define INQUEST_INPUT_KIND_H

#include "input/input.h"

/* In the order in which they are tried. */
typedef enum input_kind {
    INPUT_TRACE,
    INPUT_HPROF,
    INPUT_JFR,
    INPUT_CORE,
    INPUT_RISCV,
    INPUT_ELF, /* any other */
    INPUT_AR,
    INPUT_ARCHIVE,
    INPUT_PACKED,
    INPUT_WIDE,
    INPUT_BINARY,
    INPUT_JFR_JSON, /* which may hold thread dumps */
    INPUT_CRASH_LOG,
    INPUT_THREAD_DUMP,
    INPUT_JIT_LOG,
    INPUT_COMPILE_COMMANDS,
    INPUT_NDJSON,
    INPUT_TEXT_TRACE,
    INPUT_CLASS_LIST,
    INPUT_GC_LOG,
    INPUT_UNKNOWN,
} input_kind;

/* A guess from the start of the file. */
input_kind input_kind_of(const input *in);
/* The same, but it reads on through a log for a crash report, or else a dump or a text trace. */
input_kind input_kind_within(input *in);

/* Words that follow "it is": "a thread dump". */
const char *input_kind_name(input_kind kind);
/* The same, and what to try if Inquest reads that kind. */
const char *input_kind_description(input_kind kind);

#endif
