#include "agent/native_hooks.h"

#include "agent/failure.h"
#include "agent/frames.h"
#include "agent/java.h"
#include "agent/lanes.h"
#include "agent/loading.h"
#include "agent/options.h"
#include "agent/virtual_threads.h"
#include "agent/vm_hash.h"
#include "classfile/rewrite.h"

#include <dlfcn.h>
#include <string.h>

enum {
    HIDDEN_CLASS = 2 /* a flag of ClassLoader.defineClass0 */
};

static jint JNICALL identity_hash_code(JNIEnv *env, jclass system, jobject object) {
    return vm_hash(env, object);
}

static void (*plain_array_set)(JNIEnv *, jclass, jobject, jint, jobject);

static void JNICALL array_set(JNIEnv *env, jclass class, jobject array, jint index, jobject value) {
    static _Atomic(jclass) object_array;
    plain_array_set(env, class, array, index, value);
    if (!lanes_are_recording() || (*env)->ExceptionCheck(env))
        return;
    if (!object_array)
        object_array = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "[" AN_OBJECT));
    if ((*env)->IsInstanceOf(env, array, object_array))
        java_call(env, JAVA_STORED_ELEMENT, array, index, (jint)site_at_depth(env, 1));
}

static jclass (*plain_define_class)(JNIEnv *, jclass, jobject, jclass, jstring, jbyteArray, jint,
                                    jint, jobject, jboolean, jint, jobject);

static jbyteArray rewritten(JNIEnv *env, jbyteArray bytes, jint offset, jint size) {
    if (!bytes || offset < 0 || size < 0 || size > (*env)->GetArrayLength(env, bytes) - offset)
        return NULL;
    jbyte *old = (*env)->GetByteArrayElements(env, bytes, NULL);
    if (!old)
        return NULL;
    span fresh = loading_rewrite((span){(const uint8_t *)old + offset, (size_t)size});
    (*env)->ReleaseByteArrayElements(env, bytes, old, JNI_ABORT);
    jbyteArray array = fresh.size ? plain_jni->NewByteArray(env, (jsize)fresh.size) : NULL;
    if (array)
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)fresh.size, (const jbyte *)fresh.bytes);
    jvmti_free((void *)fresh.bytes);
    return array;
}

/* JVMTI does not show hidden classes, such as lambdas, to the class file hook. */
static jclass JNICALL define_class(JNIEnv *env, jclass class, jobject loader, jclass lookup,
                                   jstring name, jbyteArray bytes, jint offset, jint size,
                                   jobject domain, jboolean initializes, jint flags, jobject data) {
    jbyteArray fresh =
        flags & HIDDEN_CLASS && !failure() ? rewritten(env, bytes, offset, size) : NULL;
    if ((*env)->ExceptionCheck(env))
        return NULL;
    return plain_define_class(env, class, loader, lookup, name, fresh ? fresh : bytes,
                              fresh ? 0 : offset, fresh ? (*env)->GetArrayLength(env, fresh) : size,
                              domain, initializes, flags, data);
}

static void (*plain_start_virtual_threads)(JNIEnv *, jclass);

static void JNICALL start_virtual_threads(JNIEnv *env, jclass class) {
    if (!failure())
        virtual_threads_start(env, class);
    plain_start_virtual_threads(env, class);
}

typedef void transformers_setter(JNIEnv *, jobject, jlong, jboolean);
static transformers_setter *plain_set_transformers, *plain_set_retransformers;

static void JNICALL set_transformers(JNIEnv *env, jobject owner, jlong agent, jboolean has_any) {
    if (has_any)
        loading_go_last();
    plain_set_transformers(env, owner, agent, has_any);
}

static void JNICALL set_retransformers(JNIEnv *env, jobject owner, jlong agent, jboolean has_any) {
    if (has_any)
        loading_go_last();
    plain_set_retransformers(env, owner, agent, has_any);
}

/* By symbol, since JVMTI cannot name a method while the VM is starting. */
void *native_hook_for(void *function) {
    static void *unused;
    static const struct {
        const char *symbol;
        route way;
        void *wrapper, *plain;
    } wrapped[] = {
        {"JVM_IHashCode", ROUTE_ALWAYS, vm_hash, &unused},
        {"Java_java_lang_System_identityHashCode", ROUTE_ALWAYS, identity_hash_code, &unused},
        {"Java_java_lang_reflect_Array_set", ROUTE_ARRAY_SET, array_set, &plain_array_set},
        {"Java_java_lang_ClassLoader_defineClass0", ROUTE_HIDDEN, define_class,
         &plain_define_class},
        {"Java_java_lang_VirtualThread_registerNatives", ROUTE_ALWAYS, start_virtual_threads,
         &plain_start_virtual_threads},
        {"Java_sun_instrument_InstrumentationImpl_setHasTransformers", ROUTE_ALWAYS,
         set_transformers, &plain_set_transformers},
        {"Java_sun_instrument_InstrumentationImpl_setHasRetransformableTransformers", ROUTE_ALWAYS,
         set_retransformers, &plain_set_retransformers},
    };
    Dl_info found;
    if (!dladdr(function, &found) || found.dli_saddr != function)
        return function;
    for (size_t i = 0; i < COUNT_OF(wrapped); i++) {
        if (strcmp(found.dli_sname, wrapped[i].symbol) == 0 &&
            !(options.routes_left_out >> wrapped[i].way & 1)) {
            memcpy(wrapped[i].plain, &function, sizeof function);
            return wrapped[i].wrapper;
        }
    }
    return function;
}
