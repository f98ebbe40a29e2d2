/* The groups of attributes that HotSpot puts on many kinds of tag. */
#ifndef INQUEST_JIT_ATTRIBUTES_H
#define INQUEST_JIT_ATTRIBUTES_H

#include "jit/model.h"
#include "jit/tag.h"

/* Also moves the log's end on to it. A tag without a stamp is given the end so far. */
jit_time jit_read_stamp(jit_log *log, const jit_tag *tag);
/* Also notes the method's size and counters. */
jit_method *jit_read_method(jit_log *log, const jit_tag *tag);
/* Also notes its compiler and level. */
jit_compilation *jit_read_compilation(jit_log *log, const jit_tag *tag);

/* The same, for a tag that also names the method. Looking that up is slow, and is done only once.
 */
jit_compilation *jit_read_compiled_method(jit_log *log, const jit_tag *tag);

#endif
