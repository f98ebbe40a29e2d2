#include "agent/virtual_threads.h"

#include "agent/support.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static list started; /* of jweak */
static size_t prune_at = 1024;

static void prune(JNIEnv *env) {
    size_t kept = 0;
    for (size_t i = 0; i < started.count; i++) {
        jweak thread = LIST_AT(&started, jweak, i);
        if ((*env)->IsSameObject(env, thread, NULL))
            (*env)->DeleteWeakGlobalRef(env, thread);
        else
            LIST_AT(&started, jweak, kept++) = thread;
    }
    started.count = kept;
    prune_at = 2 * kept + 1024;
}

void virtual_threads_add(JNIEnv *env, jobject thread) {
    pthread_mutex_lock(&lock);
    if (started.count >= prune_at)
        prune(env);
    jweak *place = LIST_ADD(&started, jweak);
    if (place)
        *place = (*env)->NewWeakGlobalRef(env, thread);
    pthread_mutex_unlock(&lock);
}

size_t virtual_threads_hold(JNIEnv *env, void (*each)(JNIEnv *, jobject)) {
    pthread_mutex_lock(&lock);
    prune(env);
    size_t count = started.count;
    for (size_t i = 0; i < count; i++) {
        jobject thread = (*env)->NewLocalRef(env, LIST_AT(&started, jweak, i));
        if (thread && each)
            each(env, thread);
    }
    pthread_mutex_unlock(&lock);
    return count;
}
