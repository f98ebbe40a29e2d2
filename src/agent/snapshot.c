#include "agent/snapshot.h"

#include "agent/ids.h"
#include "agent/options.h"
#include "agent/roots.h"
#include "agent/scribe.h"
#include "agent/standing_roots.h"
#include "agent/virtual_threads.h"

#include <java_lang_InquestScan.h>

#define WALK(name) ((jint)java_lang_InquestScan_##name)

static const size_t visited_size = (size_t)1 << (31 - 3); /* a bit for each id */

static void announce_classes(JNIEnv *env) {
    jint count = 0;
    jclass *loaded = NULL;
    if (!succeeds((*jvmti)->GetLoadedClasses(jvmti, &count, &loaded), "list its classes"))
        return;
    for (jint i = 0; i < count; i++) {
        jint status = 0;
        (*jvmti)->GetClassStatus(jvmti, loaded[i], &status);
        if (status & (JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_ARRAY))
            java_call(env, JAVA_PREPARED, loaded[i]);
    }
    jvmti_free(loaded);
}

static jint JNICALL tag_leftover(jlong class_tag, jlong size, jlong *tag, jint length, void *data) {
    const uint8_t *visited = data;
    int32_t hash = peek_hash(tag);
    uint32_t id = id_of_hash((uint32_t)hash);
    *tag = hash == HASH_UNSEEN || ((hash >= FIRST_OWN_ID || ids.vm_makers[id % VM_HASH_LIMIT]) &&
                                   !(visited[id / 8] >> id % 8 & 1));
    return 0;
}

/* An object with an id passes for introduced, even with a thread that has waited since the last
 * window. So the trace must have those that only the VM's weak tables hold. */
static void visit_leftovers(paused *pause, uint8_t *visited) {
    if (!pause_iterate_heap(pause, tag_leftover, visited))
        return;
    tagged found = pause_tagged(pause, 1);
    for (jint i = 0; i < found.count; i++)
        java_call(pause->env, JAVA_VISIT, found.objects[i], false, false);
    tagged_free(&found);
}

static void walk(paused *pause, root_set *roots, jint kind) {
    uint8_t *visited = pages_reserve(visited_size);
    java_call(pause->env, JAVA_SET_WALK, visited ? kind : WALK(NO_WALK), (jlong)(uintptr_t)visited);
    lane_emit(pause->lane, &(inq_event){.kind = INQ_SNAPSHOT});
    announce_classes(pause->env);
    roots_record(roots);
    lane_emit(pause->lane, &(inq_event){.kind = INQ_ROOTS_END});
    if (kind == WALK(OPENING_WALK) && visited)
        visit_leftovers(pause, visited);
    java_call(pause->env, JAVA_SET_WALK, WALK(NO_WALK), (jlong)0);
    pages_release(visited, visited_size);
}

static void name_thread(JNIEnv *env, jobject thread) {
    java_call(env, JAVA_NAME_THREAD, thread);
}

uint64_t snapshot_open_window(JNIEnv *env, lane *own, uint32_t window, bool collects_first,
                              const char **path) {
    paused pause;
    root_set roots;
    *path = NULL;
    if (!pause_begin(&pause, env, own))
        return 0;
    uint64_t started = now();
    if (collects_first) /* or all the garbage would be left over */
        pause_collect_garbage();
    if (roots_collect(&roots, &pause, ROOTS_FOR_WALK)) {
        *path = scribe_open(window, ids_withdraw());
        standing_roots_forget();
        roots.has_frames = options.has_frames;
        java_set_int(env, "window", (jint)window);
        lanes_set_recording(*path != NULL);
    }
    pause.started = started;
    walk(&pause, &roots, WALK(OPENING_WALK));
    uint64_t took = pause_end(&pause, INQ_SNAPSHOT_END);
    if ((*env)->PushLocalFrame(env, 16) == JNI_OK) {
        virtual_threads_hold(env, name_thread);
        (*env)->PopLocalFrame(env, NULL);
    }
    return took;
}

uint64_t snapshot_repair(JNIEnv *env, lane *own) {
    paused pause;
    root_set roots;
    if (!pause_begin(&pause, env, own))
        return 0;
    roots_collect(&roots, &pause, ROOTS_FOR_WALK);
    walk(&pause, &roots, WALK(REPAIRING_WALK));
    return pause_end(&pause, INQ_SNAPSHOT_END);
}
