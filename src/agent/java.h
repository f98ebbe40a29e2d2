/* The agent's handles on the VM and on the hooks' classes. */
#ifndef INQUEST_AGENT_JAVA_H
#define INQUEST_AGENT_JAVA_H

#include <jvmti.h>
#include <stdbool.h>

extern JavaVM *java_vm;
extern jvmtiEnv *jvmti;
/* JNI as it was before we hooked it. */
extern jniNativeInterface *plain_jni;

/* ENTRY(name, class, method, descriptor): the static methods that the agent calls. */
#define AN_OBJECT "Ljava/lang/Object;"
#define JAVA_ENTRIES(ENTRY)                                                                        \
    ENTRY(START, "InquestVm", "start", "()Ljava/lang/String;")                                     \
    ENTRY(PREPARED, "Inquest", "prepared", "(Ljava/lang/Class;)V")                                 \
    ENTRY(MADE, "Inquest", "made", "(" AN_OBJECT "I)V")                                            \
    ENTRY(STORED_AT, "Inquest", "storedAt", "(Z" AN_OBJECT "JI)V")                                 \
    ENTRY(STORED_ELEMENT, "Inquest", "storedElement", "([" AN_OBJECT "II)V")                       \
    ENTRY(SET_WALK, "InquestScan", "setWalk", "(IJ)V")                                             \
    ENTRY(VISIT, "InquestScan", "visit", "(" AN_OBJECT "ZZ)I")                                     \
    ENTRY(THREAD_STARTED, "InquestThreads", "started", "()V")                                      \
    ENTRY(THREAD_ENDED, "InquestThreads", "ended", "()V")                                          \
    ENTRY(NAME_THREAD, "InquestThreads", "name", "(Ljava/lang/Thread;)V")                          \
    ENTRY(THREAD_ID, "InquestThreads", "idOf", "(Ljava/lang/Thread;)J")                            \
    ENTRY(ACT_AS_AGENT, "InquestThreads", "actAsAgent", "()J")

typedef enum java_entry {
#define ENTRY_CONSTANT(name, class, method, descriptor) JAVA_##name,
    JAVA_ENTRIES(ENTRY_CONSTANT)
#undef ENTRY_CONSTANT
} java_entry;

/* False, having failed the recording. */
bool java_find_entries(JNIEnv *env);
/* Leaves any exception that was pending as it was, and adds none. */
jvalue java_call(JNIEnv *env, java_entry entry, ...);

/* The static fields of InquestVm. */
void java_set_long(JNIEnv *env, const char *name, jlong value);
void java_set_int(JNIEnv *env, const char *name, jint value);
/* Returns the old value. */
bool java_swap_flag(JNIEnv *env, const char *name, bool value);

/* Calls a method of the JDK that returns an object; NULL if anything is null or throws. */
jobject java_ask(JNIEnv *env, jobject receiver, const char *name, const char *descriptor, ...);
/* Takes away the pending exception, if there is one, so that Java can be called; and gives it back.
 */
jthrowable java_set_aside(JNIEnv *env);
void java_throw_again(JNIEnv *env, jthrowable pending);
/* True if there was an exception, which is then gone. */
bool java_threw(JNIEnv *env);
/* To be freed. NULL for null. */
char *java_text(JNIEnv *env, jstring text);

/* False, having failed the recording. */
bool succeeds(jvmtiError error, const char *activity);
void jvmti_free(void *memory);

#endif
