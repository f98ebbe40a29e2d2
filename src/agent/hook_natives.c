/* InquestVm.java says what each of these does. */
#include "agent/classes.h"
#include "agent/frames.h"
#include "agent/hooks.h"
#include "agent/hotspot.h"
#include "agent/ids.h"
#include "agent/java.h"
#include "agent/virtual_threads.h"
#include "agent/vm_hash.h"

#include <stdlib.h>

static jfieldID referent_field;

static lane *lane_at(jlong address) {
    return (lane *)(uintptr_t)address;
}

static jlong JNICALL bind(JNIEnv *env, jclass vm, jlong thread) {
    return (jlong)(uintptr_t)lane_bind((inq_thread_id)thread);
}

static void JNICALL name_thread(JNIEnv *env, jclass vm, jlong own, jlong thread, jobject name,
                                jboolean is_virtual) {
    char *text = java_text(env, name);
    lane_emit(lane_at(own), &(inq_event){.kind = INQ_THREAD,
                                         .subject = (inq_thread_id)thread,
                                         .name = text,
                                         .flags = is_virtual ? INQ_VIRTUAL : 0});
    free(text);
}

static void JNICALL track_virtual_thread(JNIEnv *env, jclass vm, jobject thread) {
    virtual_threads_add(env, thread);
}

static jboolean JNICALL refill(JNIEnv *env, jclass vm, jlong own, jint bytes) {
    return lane_refill(lane_at(own), (size_t)bytes);
}

static void JNICALL take_ids(JNIEnv *env, jclass vm, jlong own) {
    ids_take(lane_at(own));
}

static void JNICALL share(JNIEnv *env, jclass vm, jint block_number) {
    ids_share((uint32_t)block_number);
}

static void JNICALL claim(JNIEnv *env, jclass vm, jlong own, jint block_number) {
    ids_claim(lane_at(own), (uint32_t)block_number);
}

static jint JNICALL hash(JNIEnv *env, jclass vm, jobject object) {
    return vm_hash(env, object);
}

static jint JNICALL size(JNIEnv *env, jclass vm, jobject object) {
    jlong bytes = 0;
    (*jvmti)->GetObjectSize(jvmti, object, &bytes);
    return (jint)bytes;
}

static jobject JNICALL referent(JNIEnv *env, jclass vm, jobject reference) {
    return (*env)->GetObjectField(env, reference, referent_field);
}

static void JNICALL register_class(JNIEnv *env, jclass vm, jclass class) {
    classes_register(env, class);
}

static jclass JNICALL mirror(JNIEnv *env, jclass vm, jint class_id) {
    return (*env)->NewLocalRef(env, classes[class_id].mirror);
}

static void JNICALL resolve(JNIEnv *env, jclass vm, jint number, jint class_id) {
    classes_resolve((uint32_t)number, (uint32_t)class_id);
}

static jint JNICALL context(JNIEnv *env, jclass vm, jint site) {
    return find_context(env, (uint32_t)site);
}

static jint JNICALL delegating_caller(JNIEnv *env, jclass vm, jint nth) {
    return (jint)find_delegating_caller(env, nth);
}

static void JNICALL defer(JNIEnv *env, jclass vm, jlong own, jobject object) {
    LIST_APPEND(&lane_at(own)->deferred, jobject, (*env)->NewGlobalRef(env, object));
}

static jobject JNICALL take_deferred(JNIEnv *env, jclass vm, jlong own) {
    list *deferred = &lane_at(own)->deferred;
    if (deferred->count == 0) {
        list_free(deferred);
        return NULL;
    }
    jobject kept = LIST_AT(deferred, jobject, --deferred->count);
    jobject object = (*env)->NewLocalRef(env, kept);
    (*env)->DeleteGlobalRef(env, kept);
    return object;
}

static jobject new_arraycopy_member(JNIEnv *env, bool as_method) {
    jclass hooks = (*env)->FindClass(env, HOOKS_CLASS);
    jmethodID copy =
        (*env)->GetStaticMethodID(env, hooks, "arraycopy", "(" AN_OBJECT "I" AN_OBJECT "II)V");
    jobject method = (*env)->ToReflectedMethod(env, hooks, copy, JNI_TRUE);
    if (as_method || !method)
        return method;
    jclass member_name = (*env)->FindClass(env, "java/lang/invoke/MemberName");
    jmethodID constructor =
        (*env)->GetMethodID(env, member_name, "<init>", "(Ljava/lang/reflect/Method;)V");
    return constructor ? (*env)->NewObject(env, member_name, constructor, method) : NULL;
}

static jobject JNICALL arraycopy_like(JNIEnv *env, jclass vm, jobject original,
                                      jboolean is_method) {
    static _Atomic(jobject) stand_ins[2];
    if (!stand_ins[is_method]) {
        jobject made = new_arraycopy_member(env, is_method);
        if (java_threw(env))
            return original;
        stand_ins[is_method] = (*env)->NewGlobalRef(env, made);
    }
    return stand_ins[is_method];
}

/* Called from Java, since the VM warns of anyone else who registers natives in java.base. */
void Java_java_lang_InquestVm_registerNatives(JNIEnv *env, jclass vm_class) {
    static const JNINativeMethod natives[] = {
        {"bind", "(J)J", bind},
        {"nameThread", "(JJ" AN_OBJECT "Z)V", name_thread},
        {"trackVirtualThread", "(Ljava/lang/Thread;)V", track_virtual_thread},
        {"refill", "(JI)Z", refill},
        {"takeIds", "(J)V", take_ids},
        {"share", "(I)V", share},
        {"claim", "(JI)V", claim},
        {"hash", "(" AN_OBJECT ")I", hash},
        {"size", "(" AN_OBJECT ")I", size},
        {"referent", "(" AN_OBJECT ")" AN_OBJECT, referent},
        {"register", "(Ljava/lang/Class;)V", register_class},
        {"mirror", "(I)Ljava/lang/Class;", mirror},
        {"resolve", "(II)V", resolve},
        {"findContext", "(I)I", context},
        {"delegatingCaller", "(I)I", delegating_caller},
        {"defer", "(J" AN_OBJECT ")V", defer},
        {"takeDeferred", "(J)" AN_OBJECT, take_deferred},
        {"arraycopyLike", "(" AN_OBJECT "Z)" AN_OBJECT, arraycopy_like},
    };
    referent_field = (*env)->GetFieldID(env, (*env)->FindClass(env, "java/lang/ref/Reference"),
                                        "referent", AN_OBJECT);
    if (referent_field)
        (*env)->RegisterNatives(env, vm_class, natives, COUNT_OF(natives));
}
