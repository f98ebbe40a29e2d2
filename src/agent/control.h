/* What the agent's thread waits on: other threads, and `inquest window` over a socket. */
#ifndef INQUEST_AGENT_CONTROL_H
#define INQUEST_AGENT_CONTROL_H

#include "agent/support.h"

typedef struct control_request {
    enum {
        CONTROL_NOTHING,
        CONTROL_OPEN,
        CONTROL_CLOSE,
        CONTROL_STATUS,
    } verb;
    uint64_t duration; /* or NEVER */
    int client;
} control_request;

/* False, having failed the recording. */
bool control_start(void);
/* Ends the wait. Safe from any thread, under any lock. */
void control_wake(void);
control_request control_wait(uint64_t nanos);
/* One line, which every request but CONTROL_NOTHING needs. */
void control_reply(const control_request *request, const char *status, const char *text);

#endif
