#include "agent/java.h"

#include "agent/failure.h"
#include "agent/support.h"

#include <stdlib.h>
#include <string.h>

JavaVM *java_vm;
jvmtiEnv *jvmti;
jniNativeInterface *plain_jni;

static struct {
    const char *class_name, *name, *descriptor;
    jclass class;
    jmethodID method;
} entries[] = {
#define ENTRY_ROW(name, class, method, descriptor) {"java/lang/" class, method, descriptor, 0, 0},
    JAVA_ENTRIES(ENTRY_ROW)};

#define VM_CLASS (entries[JAVA_START].class)

bool java_threw(JNIEnv *env) {
    bool threw = (*env)->ExceptionCheck(env);
    if (threw)
        (*env)->ExceptionClear(env);
    return threw;
}

jthrowable java_set_aside(JNIEnv *env) {
    jthrowable pending = (*env)->ExceptionCheck(env) ? (*env)->ExceptionOccurred(env) : NULL;
    if (pending)
        (*env)->ExceptionClear(env);
    return pending;
}

void java_throw_again(JNIEnv *env, jthrowable pending) {
    if (pending) {
        (*env)->Throw(env, pending);
        (*env)->DeleteLocalRef(env, pending);
    }
}

bool java_find_entries(JNIEnv *env) {
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        jclass class = (*env)->FindClass(env, entries[i].class_name);
        if (class)
            entries[i].method =
                (*env)->GetStaticMethodID(env, class, entries[i].name, entries[i].descriptor);
        if (java_threw(env)) {
            fail("the VM did not accept %s", entries[i].class_name);
            return false;
        }
        entries[i].class = (*env)->NewGlobalRef(env, class);
        (*env)->DeleteLocalRef(env, class);
    }
    return true;
}

static jvalue call_entry(JNIEnv *env, java_entry entry, va_list arguments) {
    jclass class = entries[entry].class;
    jmethodID method = entries[entry].method;
    switch (strchr(entries[entry].descriptor, ')')[1]) {
    case 'I':
        return (jvalue){.i = (*env)->CallStaticIntMethodV(env, class, method, arguments)};
    case 'J':
        return (jvalue){.j = (*env)->CallStaticLongMethodV(env, class, method, arguments)};
    case 'L':
        return (jvalue){.l = (*env)->CallStaticObjectMethodV(env, class, method, arguments)};
    default:
        (*env)->CallStaticVoidMethodV(env, class, method, arguments);
        return (jvalue){0};
    }
}

jvalue java_call(JNIEnv *env, java_entry entry, ...) {
    jthrowable pending = java_set_aside(env);
    va_list arguments;
    va_start(arguments, entry);
    jvalue result = call_entry(env, entry, arguments);
    va_end(arguments);
    if (java_threw(env)) { /* a hook throws only when the stack or the heap is exhausted */
        java_swap_flag(env, "overflowed", true);
        result = (jvalue){0};
    }
    java_throw_again(env, pending);
    return result;
}

void java_set_long(JNIEnv *env, const char *name, jlong value) {
    (*env)->SetStaticLongField(env, VM_CLASS, (*env)->GetStaticFieldID(env, VM_CLASS, name, "J"),
                               value);
}

void java_set_int(JNIEnv *env, const char *name, jint value) {
    (*env)->SetStaticIntField(env, VM_CLASS, (*env)->GetStaticFieldID(env, VM_CLASS, name, "I"),
                              value);
}

bool java_swap_flag(JNIEnv *env, const char *name, bool value) {
    jfieldID field = (*env)->GetStaticFieldID(env, VM_CLASS, name, "Z");
    bool old = (*env)->GetStaticBooleanField(env, VM_CLASS, field);
    if (old != value)
        (*env)->SetStaticBooleanField(env, VM_CLASS, field, value);
    return old;
}

jobject java_ask(JNIEnv *env, jobject receiver, const char *name, const char *descriptor, ...) {
    if (java_threw(env) || !receiver)
        return NULL;
    jmethodID method =
        (*env)->GetMethodID(env, (*env)->GetObjectClass(env, receiver), name, descriptor);
    if (java_threw(env))
        return NULL;
    va_list arguments;
    va_start(arguments, descriptor);
    jobject result = (*env)->CallObjectMethodV(env, receiver, method, arguments);
    va_end(arguments);
    return java_threw(env) ? NULL : result;
}

char *java_text(JNIEnv *env, jstring text) {
    const char *bytes = text ? (*env)->GetStringUTFChars(env, text, NULL) : NULL;
    if (!bytes)
        return NULL;
    char *copy = strdup(bytes);
    (*env)->ReleaseStringUTFChars(env, text, bytes);
    return copy ? to_utf8(copy) : NULL;
}

bool succeeds(jvmtiError error, const char *activity) {
    if (error != JVMTI_ERROR_NONE)
        fail("the VM refused to %s (JVMTI error %d)", activity, error);
    return error == JVMTI_ERROR_NONE;
}

void jvmti_free(void *memory) {
    (*jvmti)->Deallocate(jvmti, memory);
}
