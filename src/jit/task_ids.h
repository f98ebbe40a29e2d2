/* The numbers by which a task refers to types and methods. They mean nothing in another task. */
#ifndef INQUEST_JIT_TASK_IDS_H
#define INQUEST_JIT_TASK_IDS_H

#include "jit/model.h"
#include "jit/tag.h"

typedef struct task_ids task_ids;

task_ids *task_ids_new(jit_log *log);
void task_ids_free(task_ids *ids);
void task_ids_forget(task_ids *ids);

/* Takes a type, klass or method tag. */
void task_ids_declare(task_ids *ids, const jit_tag *tag);

/* NULL if the id was not declared. */
const char *task_ids_class(const task_ids *ids, slice id);
/* The log's unknown method if the id was not declared. */
jit_method *task_ids_method(const task_ids *ids, slice id);

#endif
