/* The compiler threads' part of the log: each task's times, its outcome, and its tree. */
#ifndef INQUEST_JIT_TASKS_H
#define INQUEST_JIT_TASKS_H

#include "jit/tree_builder.h"

typedef struct task_reader {
    jit_log *log;
    tree_builder *builder;
    bool watches_methods;
    const char *thread;
    jit_compilation *code; /* of the task being read, or NULL */
    bool wants_tree;
    int64_t free_cache;
} task_reader;

task_reader task_reader_new(jit_log *log, bool watches_methods);
void task_reader_clear(task_reader *reader);

/* Ignores the tags that are not its own, and splits only those that it needs. */
void task_reader_take(task_reader *reader, jit_tag *tag);

#endif
