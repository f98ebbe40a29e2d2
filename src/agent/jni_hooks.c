#include "agent/jni_hooks.h"

#include "agent/classes.h"
#include "agent/frames.h"
#include "agent/java.h"
#include "agent/lanes.h"
#include "agent/pause.h"

static jint native_site(JNIEnv *env) {
    return lanes_are_recording() ? (jint)site_at_depth(env, 0) : 0;
}

/* A debugger that cannot wait goes on unrecorded, and a snapshot makes up for that. */
static bool may_wait(JNIEnv *env) {
    if (!pause_would_trap_debugger())
        return true;
    jthrowable pending = java_set_aside(env);
    java_swap_flag(env, "missed", true);
    java_throw_again(env, pending);
    return false;
}

static jobject made(JNIEnv *env, jobject object) {
    if (object && may_wait(env))
        java_call(env, JAVA_MADE, object, native_site(env));
    return object;
}

/* clang-format off */
#define ALLOCATORS(ALLOCATOR)                                                                      \
    ALLOCATOR(AllocObject, (JNIEnv *env, jclass class), (env, class))                              \
    ALLOCATOR(NewObjectV, (JNIEnv *env, jclass class, jmethodID method, va_list arguments),        \
              (env, class, method, arguments))                                                     \
    ALLOCATOR(NewObjectA, (JNIEnv *env, jclass class, jmethodID method, const jvalue *arguments),  \
              (env, class, method, arguments))                                                     \
    ALLOCATOR(NewString, (JNIEnv *env, const jchar *text, jsize size), (env, text, size))          \
    ALLOCATOR(NewStringUTF, (JNIEnv *env, const char *text), (env, text))                          \
    ALLOCATOR(NewObjectArray, (JNIEnv *env, jsize size, jclass class, jobject first),              \
              (env, size, class, first))                                                           \
    ALLOCATOR(NewBooleanArray, (JNIEnv *env, jsize size), (env, size))                             \
    ALLOCATOR(NewByteArray, (JNIEnv *env, jsize size), (env, size))                                \
    ALLOCATOR(NewCharArray, (JNIEnv *env, jsize size), (env, size))                                \
    ALLOCATOR(NewShortArray, (JNIEnv *env, jsize size), (env, size))                               \
    ALLOCATOR(NewIntArray, (JNIEnv *env, jsize size), (env, size))                                 \
    ALLOCATOR(NewLongArray, (JNIEnv *env, jsize size), (env, size))                                \
    ALLOCATOR(NewFloatArray, (JNIEnv *env, jsize size), (env, size))                               \
    ALLOCATOR(NewDoubleArray, (JNIEnv *env, jsize size), (env, size))
/* clang-format on */

#define DEFINE_ALLOCATOR(name, parameters, arguments)                                              \
    static jobject JNICALL hooked_##name parameters {                                              \
        return made(env, plain_jni->name arguments);                                               \
    }
ALLOCATORS(DEFINE_ALLOCATOR)

/* Any constructor but Object's own will have reported the object already. */
static jobject JNICALL new_object(JNIEnv *env, jclass class, jmethodID method, ...) {
    va_list arguments;
    va_start(arguments, method);
    jobject object = hooked_NewObjectV(env, class, method, arguments);
    va_end(arguments);
    return object;
}

static void JNICALL set_element(JNIEnv *env, jobjectArray array, jsize index, jobject value) {
    plain_jni->SetObjectArrayElement(env, array, index, value);
    if (lanes_are_recording() && !(*env)->ExceptionCheck(env) && may_wait(env))
        java_call(env, JAVA_STORED_ELEMENT, array, index, native_site(env));
}

/* `object` is NULL for a static field. */
static void stored_field(JNIEnv *env, jobject object, jclass class, jfieldID id) {
    /* Native code does set fields with an exception pending, and the VM lets it. */
    jthrowable pending = java_set_aside(env);
    const field_entry *field = classes_find_field(classes_register(env, class), id);
    if (!java_threw(env) && field)
        java_call(env, JAVA_STORED_AT, JNI_TRUE, object ? object : classes[field->holder].mirror,
                  (jlong)field->offset, native_site(env));
    java_throw_again(env, pending);
}

static void JNICALL set_field(JNIEnv *env, jobject object, jfieldID id, jobject value) {
    plain_jni->SetObjectField(env, object, id, value);
    if (lanes_are_recording() && may_wait(env)) {
        jclass class = (*env)->GetObjectClass(env, object);
        stored_field(env, object, class, id);
        (*env)->DeleteLocalRef(env, class);
    }
}

static void JNICALL set_static_field(JNIEnv *env, jclass class, jfieldID id, jobject value) {
    plain_jni->SetStaticObjectField(env, class, id, value);
    if (lanes_are_recording() && may_wait(env))
        stored_field(env, NULL, class, id);
}

void jni_hooks_install(void) {
    /* The VM's table may be longer than our header's, so we edit a copy of its own. */
    jniNativeInterface *table = NULL;
    if (!succeeds((*jvmti)->GetJNIFunctionTable(jvmti, &table), "show its JNI functions"))
        return;
#define INSTALL(name, parameters, arguments) table->name = hooked_##name;
    ALLOCATORS(INSTALL)
    table->NewObject = new_object;
    table->SetObjectArrayElement = set_element;
    table->SetObjectField = set_field;
    table->SetStaticObjectField = set_static_field;
    succeeds((*jvmti)->SetJNIFunctionTable(jvmti, table), "hook its JNI functions");
    jvmti_free(table);
}
