/* The inside of core.h's `core`, for the files that report on it. */
#ifndef INQUEST_CRASH_CORE_MODEL_H
#define INQUEST_CRASH_CORE_MODEL_H

#include "crash/core/core.h"
#include "crash/core/stack.h"
#include "crash/log.h"

struct core {
    char *path;
    image *process;
    stack_reader *reader;
    GArray *stacks; /* of thread_stack, in the core's order */
};

/* What ended the process. */
typedef struct core_death {
    const thread_stack *stack; /* NULL if the process was alive and well */
    signal_info signal;
    registers state;
    guint frame;     /* the index of the one that it happened in */
    bool was_caught; /* so that the core's own signal came later */
} core_death;

/* In all of these, `log` is NULL or belongs to the core. */

core_death core_find_death(const core *self, const crash_log *log);
void core_report_death(const core *self, const core_death *death, const crash_log *log,
                       report *out);
void core_report_stacks(const core *self, const core_death *death, const crash_log *log,
                        report *out);

/* The log's name for the thread, or NULL. */
const char *core_thread_name(const crash_log *log, uint32_t id);
/* `read_name (reader.c:12, libreader.so)`. The caller frees it. */
char *core_describe_frame(const stack_frame *frame);
/* As a hex string, which is valid until the reader is freed. */
report_value core_address(const core *self, uint64_t address);

#endif
