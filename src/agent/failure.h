/* The agent lives in someone else's process: when anything goes wrong it stops, and says why. */
#ifndef INQUEST_AGENT_FAILURE_H
#define INQUEST_AGENT_FAILURE_H

#include <stdbool.h>

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Stops the recording for good. Safe under any lock: the writer's thread does the rest. */
void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void fail_for_memory(void);

/* The first failure's cause, or NULL. */
const char *failure(void);

/* The VM is going away, so its calls will fail and that is not news. */
void expect_failures(void);

#endif
