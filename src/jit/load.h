/* Tells what kind of file the user brought, and has it read. */
#ifndef INQUEST_JIT_LOAD_H
#define INQUEST_JIT_LOAD_H

#include "input/input.h"
#include "jit/model.h"

#define JIT_FLAGS "-XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation"

/* NULL, with an error, if the file is of another kind. A damaged file gives both an error and the
 * log up to the damage. `pattern` picks the methods to watch, and may be NULL. */
jit_log *jit_load(input *in, const char *pattern, GError **error);

#endif
