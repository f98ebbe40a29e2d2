/* What we take from the log's opening text: the JDK's version, and a few of the JVM's options. */
#ifndef INQUEST_JIT_HEADER_H
#define INQUEST_JIT_HEADER_H

#include "jit/model.h"
#include "jit/tag.h"

/* `text` is the whole content of a release, info, args or flags element. */
void jit_read_header_text(jit_log *log, jit_element element, const char *text);

#endif
