/* The native methods of tests/java/escapes/Natives.java, each one call into JNI. */
#include <jni.h>
#include <pthread.h>

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_escapes_Natives_##name

static const char object_type[] = "Ljava/lang/Object;";

NATIVE(void, setField)(JNIEnv *env, jclass natives, jobject holder, jobject value) {
    (void)natives;
    jclass type = (*env)->GetObjectClass(env, holder);
    (*env)->SetObjectField(env, holder, (*env)->GetFieldID(env, type, "value", object_type), value);
}

NATIVE(void, setStatic)(JNIEnv *env, jclass natives, jobject value) {
    jfieldID field = (*env)->GetStaticFieldID(env, natives, "shared", object_type);
    (*env)->SetStaticObjectField(env, natives, field, value);
}

NATIVE(void, setElement)(JNIEnv *env, jclass natives, jarray array, jint index, jobject value) {
    (void)natives;
    (*env)->SetObjectArrayElement(env, array, index, value);
}

NATIVE(jarray, newArray)(JNIEnv *env, jclass natives, jclass element, jint length, jobject fill) {
    (void)natives;
    return (*env)->NewObjectArray(env, length, element, fill);
}

NATIVE(jobject, allocate)(JNIEnv *env, jclass natives, jclass type) {
    (void)natives;
    return (*env)->AllocObject(env, type);
}

NATIVE(jobject, construct)(JNIEnv *env, jclass natives, jclass type, jobject value) {
    (void)natives;
    jmethodID constructor = (*env)->GetMethodID(env, type, "<init>", "(Ljava/lang/Object;)V");
    return (*env)->NewObject(env, type, constructor, value);
}

static void *attach_and_detach(void *data) {
    JavaVM *vm = data;
    void *env = NULL;
    if ((*vm)->AttachCurrentThread(vm, &env, NULL) != JNI_OK)
        return NULL;
    (*vm)->DetachCurrentThread(vm);
    return vm;
}

JNIEXPORT jboolean JNICALL Java_Attach_visit(JNIEnv *env, jclass class) {
    (void)class;
    JavaVM *vm = NULL;
    pthread_t thread;
    void *attached = NULL;
    (*env)->GetJavaVM(env, &vm);
    if (pthread_create(&thread, NULL, attach_and_detach, vm) == 0)
        pthread_join(thread, &attached);
    return attached != NULL;
}
