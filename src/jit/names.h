/* One copy of each word and method, however the log's JDK spells it. They last as long as the log.
 */
#ifndef INQUEST_JIT_NAMES_H
#define INQUEST_JIT_NAMES_H

#include "jit/model.h"

typedef struct jit_names jit_names;

jit_names *jit_names_new(const char *pattern);
void jit_names_free(jit_names *names);

/* These take text as the log has it. A word is NULL if the text is. Equal words are one pointer. */
const char *jit_word(jit_log *log, slice text);
const char *jit_class_word(jit_log *log, slice text);
/* Without the second meaning that a JVM with JVMCI adds to three reasons, unless Graal set it. */
const char *jit_trap_reason(jit_log *log, slice text, jit_compiler compiler);
/* From `Class name (arguments)result`. */
jit_method *jit_method_of(jit_log *log, slice text);

bool jit_is_jdk_method(const jit_method *method);
/* Name and signature, without the numbers that generated classes get anew in each run. */
char *jit_stable_name(const jit_method *method);

#endif
