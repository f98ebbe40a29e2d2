/* For the agent's thread: looking at the heap through JVMTI while the program waits at the gate. */
#ifndef INQUEST_AGENT_PAUSE_H
#define INQUEST_AGENT_PAUSE_H

#include "agent/java.h"
#include "agent/lanes.h"

typedef struct paused {
    JNIEnv *env;
    lane *lane;
    inq_thread_id own_thread;
    jvmtiEnv *tags; /* this pause's own, so that no tag outlives it */
    uint64_t started;
    bool has_closed_gate;
} paused;

/* Finds out whether peek_hash() can work on this VM. */
void pause_start(JNIEnv *env);

void pause_collect_garbage(void);
/* For the thread that ends the VM, which has by then stopped a concurrent collector's threads. True
 * if the agent's thread is waiting for them; it will then never go on. */
bool pause_abandon_collection(void);

/* Stops nothing yet. False, having failed the recording. */
bool pause_begin(paused *pause, JNIEnv *env, lane *own);
/* Call from each heap callback. Closing the gate any earlier could hold a thread in the middle of
 * mounting a virtual one, which JVMTI would then wait for. */
static inline void pause_take_hold(paused *pause) {
    if (!pause->has_closed_gate)
        gate_close();
    pause->has_closed_gate = true;
}
/* These return once the gate has settled. */
bool pause_follow_references(paused *pause, jvmtiHeapReferenceCallback callback, void *data);
bool pause_iterate_heap(paused *pause, jvmtiHeapIterationCallback callback, void *data);
/* Ends with an event of this kind that says how long the pause took, and returns that too. */
uint64_t pause_end(paused *pause, inq_kind last);
/* Whether the caller is a debugger's own thread, and the debugger has suspended the agent's while
 * the gate is closed. If it waited there, nobody would resume anything. */
bool pause_would_trap_debugger(void);

typedef struct tagged {
    jint count;
    jobject *objects;
    jlong *tags;
} tagged;

/* The objects whose tag is from 1 to `last_tag`, as local references. */
tagged pause_tagged(const paused *pause, jlong last_tag);
void tagged_free(tagged *found);

enum {
    HASH_UNSEEN = -1
};
/* In a heap callback: the object's hash, 0 if it has none, or HASH_UNSEEN if it must be tagged and
 * asked later. */
int32_t peek_hash(const jlong *tag);

#endif
