/* Snapshots of the roots. */
#ifndef INQUEST_AGENT_ROOTS_H
#define INQUEST_AGENT_ROOTS_H

#include "agent/pause.h"

typedef enum root_scope {
    /* Threads, their stacks and JNI's references. JDK 17 would visit the whole heap for more. */
    THREAD_ROOTS,
    ALL_ROOTS,
    ROOTS_FOR_WALK, /* all of them, each handed to the hooks */
} root_scope;

typedef struct root_set {
    paused *pause;
    root_scope scope;
    bool has_seen_thread;
    bool has_frames; /* whether to record them too, as a trace begins */
    list roots, objects;
} root_set;

/* Stops the program. False, having failed the recording. */
bool roots_collect(root_set *set, paused *pause, root_scope scope);
/* Brings their objects into the trace, and records all but the closing event. Frees the set. */
void roots_record(root_set *set);

/* All of the above, as a pause of its own. Returns how long it took. */
uint64_t roots_snapshot(JNIEnv *env, lane *own, root_scope scope);

#endif
