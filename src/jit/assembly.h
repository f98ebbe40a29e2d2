/*
 * Finds the compilation that a stretch of disassembly belongs to, and keeps it if the method is
 * watched. Newer JDKs wrap it in a tag. JDK 8 prints it bare, before the nmethod tag of its
 * address.
 */
#ifndef INQUEST_JIT_ASSEMBLY_H
#define INQUEST_JIT_ASSEMBLY_H

#include "jit/model.h"
#include "jit/tag.h"

typedef struct assembly_reader assembly_reader;

assembly_reader *assembly_reader_new(jit_log *log);
void assembly_reader_free(assembly_reader *reader);

/* All the text of the tty section, in whole lines where it can be. */
void assembly_reader_text(assembly_reader *reader, slice text);
/* A split tag of the tty section. */
void assembly_reader_tag(assembly_reader *reader, const jit_tag *tag);

#endif
