/* Reads a LogCompilation log, and its compiler threads' side files if the JVM did not merge them.
 */
#ifndef INQUEST_JIT_LOG_READER_H
#define INQUEST_JIT_LOG_READER_H

#include "input/input.h"
#include "jit/model.h"

/* Returns NULL, or what stopped it early, for the caller to free. What came before is in the log.
 */
char *jit_read_log(jit_log *log, input *in, bool watches_methods);

#endif
