#include "agent/virtual_threads.h"

#include "agent/java.h"
#include "agent/support.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static list started; /* of jweak */
static size_t prune_at = 1024;
static _Atomic(jclass) thread_class;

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
    LIST_APPEND(&started, jweak, (*env)->NewWeakGlobalRef(env, thread));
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

/* Links the class and its members, and initializes nothing. */
static void link_nest(JNIEnv *env, jclass class) {
    java_ask(env, class, "getDeclaredConstructors", "()[Ljava/lang/reflect/Constructor;");
    jobjectArray members = java_ask(env, class, "getDeclaredClasses", "()[Ljava/lang/Class;");
    for (jsize i = 0; members && i < (*env)->GetArrayLength(env, members); i++) {
        if ((*env)->PushLocalFrame(env, 16) == JNI_OK) {
            link_nest(env, (*env)->GetObjectArrayElement(env, members, i));
            (*env)->PopLocalFrame(env, NULL);
        }
    }
}

/* The VM tells no agent of a class that it loads while it switches virtual threads, so that class
 * would go without hooks. So would those that its initializer loads. */
static void load_schedulers(JNIEnv *env) {
    static const char *const names[] = {
        "java.util.concurrent.DelayScheduler",
        "java.util.concurrent.Executors",
        "java.util.concurrent.ForkJoinPool",
        "java.util.concurrent.ForkJoinTask",
        "java.util.concurrent.FutureTask",
        "java.util.concurrent.ScheduledThreadPoolExecutor",
        "java.util.concurrent.ThreadLocalRandom",
        "java.util.concurrent.ThreadPoolExecutor",
        "java.util.concurrent.TimeUnit",
        "java.util.concurrent.locks.AbstractQueuedSynchronizer",
        "java.util.concurrent.locks.LockSupport",
        "jdk.internal.misc.CarrierThread",
        "jdk.internal.misc.InnocuousThread",
    };
    for (size_t i = 0; i < COUNT_OF(names) && (*env)->PushLocalFrame(env, 16) == JNI_OK; i++) {
        jclass classes = (*env)->FindClass(env, "java/lang/Class");
        jmethodID find = (*env)->GetStaticMethodID(
            env, classes, "forName",
            "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
        jstring name = (*env)->NewStringUTF(env, names[i]);
        link_nest(env,
                  name ? (*env)->CallStaticObjectMethod(env, classes, find, name, JNI_TRUE, NULL)
                       : NULL);
        (*env)->PopLocalFrame(env, NULL);
    }
    java_threw(env);
}

void virtual_threads_start(JNIEnv *env, jclass class) {
    thread_class = (*env)->NewGlobalRef(env, class);
    load_schedulers(env);
}

jclass virtual_threads_class(void) {
    return thread_class;
}
