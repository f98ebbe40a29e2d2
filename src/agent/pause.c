#include "agent/pause.h"

#include "agent/failure.h"
#include "agent/hotspot.h"
#include "agent/vm_hash.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/*
 * JVMTI shows a callback only an object's tag, and tagging every object costs a microsecond each.
 * But HotSpot keeps the object's address and size just before the tag that it points to. We rely on
 * that only after seeing it hold for a known object.
 */
enum {
    ADDRESS_FROM_TAG = -2,
    SIZE_FROM_TAG = -1,
    LOCK_BITS = 3,
    UNLOCKED = 1
};
static bool can_peek;

static int32_t hash_in(uint64_t header) {
    return (header & LOCK_BITS) == UNLOCKED ? (int32_t)(header >> hotspot.hash_shift & INT32_MAX)
                                            : HASH_UNSEEN;
}

int32_t peek_hash(const jlong *tag) {
    return can_peek ? hash_in(*(const uint64_t *)(uintptr_t)tag[ADDRESS_FROM_TAG]) : HASH_UNSEEN;
}

/* Through a pipe, so that a bad address is an error and not a crash. */
static bool read_safely(uintptr_t address, uint64_t *word) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    bool is_read = write(ends[1], (const void *)address, sizeof *word) == sizeof *word &&
                   read(ends[0], word, sizeof *word) == sizeof *word;
    close(ends[0]);
    close(ends[1]);
    return is_read;
}

static jint JNICALL try_peeking(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                jlong *referrer_tag, jint length, void *expected_hash) {
    uint64_t header;
    if (kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT)
        can_peek = tag[SIZE_FROM_TAG] == size &&
                   read_safely((uintptr_t)tag[ADDRESS_FROM_TAG], &header) &&
                   hash_in(header) == *(jint *)expected_hash;
    return 0;
}

void pause_start(JNIEnv *env) {
    jclass class = (*env)->FindClass(env, "java/lang/Object");
    jobject sample = plain_jni->AllocObject(env, class);
    jobject holder = sample ? plain_jni->NewObjectArray(env, 1, class, sample) : NULL;
    if (java_threw(env))
        return;
    jint hash = vm_hash(env, sample);
    (*jvmti)->FollowReferences(jvmti, 0, NULL, holder,
                               &(jvmtiHeapCallbacks){.heap_reference_callback = try_peeking},
                               &hash);
}

static atomic_bool is_collecting;

void pause_collect_garbage(void) {
    is_collecting = true;
    (*jvmti)->ForceGarbageCollection(jvmti);
    while (!atomic_exchange(&is_collecting, false)) /* The process is about to end. */
        sleep_for(SECOND);
}

bool pause_abandon_collection(void) {
    return atomic_exchange(&is_collecting, false);
}

static jweak pausing_thread;

/* Only a debugger's thread asks JVMTI, which would wait for one that is mounting a virtual one. */
bool pause_would_trap_debugger(void) {
    char name[16];
    jint state = 0;
    if (gate_is_closed() && prctl(PR_GET_NAME, name) == 0 && strstr(name, "JDWP ") == name)
        (*jvmti)->GetThreadState(jvmti, pausing_thread, &state);
    return state & JVMTI_THREAD_STATE_SUSPENDED;
}

static void free_debugger(void) {
    if (pause_would_trap_debugger())
        fail("a debugger suspended the agent's thread in a pause, and then had to wait for it");
}

bool pause_begin(paused *pause, JNIEnv *env, lane *own) {
    *pause = (paused){.env = env, .lane = own};
    if (failure())
        return false;
    if ((*java_vm)->GetEnv(java_vm, (void **)&pause->tags, JVMTI_VERSION_11) != JNI_OK ||
        (*pause->tags)->AddCapabilities(pause->tags, &(jvmtiCapabilities){.can_tag_objects = 1}) ||
        (*env)->PushLocalFrame(env, 64) != JNI_OK) {
        fail("the VM refused to show its heap");
        return false;
    }
    jthread self = NULL;
    (*jvmti)->GetCurrentThread(jvmti, &self);
    pause->own_thread = (inq_thread_id)java_call(env, JAVA_THREAD_ID, self).j;
    if (!pausing_thread) {
        gate_call_while_waiting(free_debugger);
        pausing_thread = (*env)->NewWeakGlobalRef(env, self);
    }
    (*env)->DeleteLocalRef(env, self);
    pause->started = now();
    return true;
}

static bool settle(paused *pause, jvmtiError error) {
    pause_take_hold(pause);
    gate_settle();
    return succeeds(error, "show its heap");
}

bool pause_follow_references(paused *pause, jvmtiHeapReferenceCallback callback, void *data) {
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = callback};
    return settle(pause,
                  (*pause->tags)->FollowReferences(pause->tags, 0, NULL, NULL, &callbacks, data));
}

bool pause_iterate_heap(paused *pause, jvmtiHeapIterationCallback callback, void *data) {
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = callback};
    return settle(pause,
                  (*pause->tags)->IterateThroughHeap(pause->tags, 0, NULL, &callbacks, data));
}

uint64_t pause_end(paused *pause, inq_kind last) {
    uint64_t took = now() - pause->started;
    gate_admit_stragglers(pause->lane);
    lane_emit(pause->lane, &(inq_event){.kind = last, .pause_nanos = took});
    gate_open();
    (*pause->env)->PopLocalFrame(pause->env, NULL);
    (*pause->tags)->DisposeEnvironment(pause->tags);
    return took;
}

tagged pause_tagged(const paused *pause, jlong last_tag) {
    jlong *wanted = last_tag ? calloc((size_t)last_tag, sizeof *wanted) : NULL;
    if (!wanted)
        return (tagged){0};
    for (jlong i = 0; i < last_tag; i++)
        wanted[i] = i + 1;
    tagged found = {0};
    if (!succeeds((*pause->tags)
                      ->GetObjectsWithTags(pause->tags, (jint)last_tag, wanted, &found.count,
                                           &found.objects, &found.tags),
                  "list objects"))
        found = (tagged){0};
    free(wanted);
    return found;
}

void tagged_free(tagged *found) {
    jvmti_free(found->objects);
    jvmti_free(found->tags);
}
