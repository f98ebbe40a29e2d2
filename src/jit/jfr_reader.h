/* Reads the deoptimizations, compilations and full code caches in `jfr print --json`. */
#ifndef INQUEST_JIT_JFR_READER_H
#define INQUEST_JIT_JFR_READER_H

#include "input/input.h"
#include "jit/model.h"

#define JIT_JFR_EVENTS "jdk.Deoptimization,jdk.Compilation,jdk.CodeCacheFull"

/* As jit_read_log(). Times count from the first of these events. */
char *jit_read_jfr(jit_log *log, input *in);

#endif
