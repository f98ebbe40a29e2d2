/* The options after -agentpath:FILE=. docs/recording.md lists them. */
#ifndef INQUEST_AGENT_OPTIONS_H
#define INQUEST_AGENT_OPTIONS_H

#include "agent/support.h"

typedef struct agent_options {
    const char *output;
    const char *notify;
    list packages, frame_packages; /* of const char *, dotted */
    bool has_frames;
    bool is_strict;
    bool verifies;
    /* In nanoseconds. NEVER is no limit, and for `verify_every` a pace of the agent's choosing. */
    uint64_t verify_every, delay, duration, every, max_pause;
    uint64_t max_size;
    uint64_t id_bits;
    uint32_t routes_left_out;
} agent_options;

extern agent_options options;

/* False, having said why. */
bool options_read(const char *text);

#endif
