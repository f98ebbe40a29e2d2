/* The recorder JDK's trace.txt and class.txt as a trace. */
#ifndef INQUEST_EXCHANGE_TEXT_TEXT_IMPORT_H
#define INQUEST_EXCHANGE_TEXT_TEXT_IMPORT_H

#include "input/rotation.h"
#include "report/report.h"

typedef struct text_import text_import;

/* Keeps a draft in the temporary directory. `app_packages` may be NULL, for all but the JDK's. */
text_import *text_import_new(char **app_packages, GError **error);
void text_import_free(text_import *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(text_import, text_import_free)

/* These fail for a file that is of no use at all. Lines that cannot be read are left out. */
bool text_import_read_classes(text_import *self, const char *path, GError **error);
/* Call this once, after reading any classes. */
bool text_import_read_log(text_import *self, const rotation *log, GError **error);

/* Writes the trace, and closes `fd`. Returns the errno of a failure, or 0. */
int text_import_write(text_import *self, int fd);

void text_import_report(const text_import *self, report *into);
/* NULL if nothing was lost but a cut last line. Otherwise a sentence about the first loss. */
const char *text_import_loss(const text_import *self);

/* How many bytes of the files have been read. Any thread may ask. */
uint64_t text_import_offset(const text_import *self);

#endif
