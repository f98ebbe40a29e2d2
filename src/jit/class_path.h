/* Source lines for bytecode indexes, from the program's class files. */
#ifndef INQUEST_JIT_CLASS_PATH_H
#define INQUEST_JIT_CLASS_PATH_H

#include "jit/model.h"

typedef struct class_path class_path;

/* As `java -cp` takes it, wildcards too. NULL, with an error, if an entry is unreadable. */
class_path *class_path_open(const char *entries, GError **error);
void class_path_free(class_path *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(class_path, class_path_free)

/* 0 if it is unknown. Every call must be about the same log. */
uint32_t class_path_line(class_path *self, const jit_log *log, jit_place place);
/* If no method has had a line, the first one outside the JDK that was asked for. Otherwise NULL. */
const char *class_path_unmatched(const class_path *self);

#endif
