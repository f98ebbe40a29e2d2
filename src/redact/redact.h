/*
 * Copies of crash logs and thread dumps that are fit for a public report. A copy is built from what
 * is known to be safe, so whatever this code has never heard of is left out. docs/redaction.md says
 * what that is.
 */
#ifndef INQUEST_REDACT_REDACT_H
#define INQUEST_REDACT_REDACT_H

#include "input/input.h"

#include <stdio.h>

/* Remembers the stand-ins that it has given out, so that a name has the same one in every file. */
typedef struct redactor redactor;

redactor *redactor_new(FILE *out);
void redactor_free(redactor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(redactor, redactor_free)

/* Each writes a copy of the reports of its kind, and nothing else that is in the file. It returns
 * how many there were. Ask `in` for its problem afterwards. */
typedef unsigned redaction(redactor *self, input *in);
redaction redact_crash_logs, redact_thread_dumps;

#endif
