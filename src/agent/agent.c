/* The agent's entry point, and the VM's calls to it. docs/architecture.md has the whole picture. */
#include "agent/application.h"
#include "agent/chores.h"
#include "agent/classes.h"
#include "agent/conductor.h"
#include "agent/control.h"
#include "agent/failure.h"
#include "agent/hooks.h"
#include "agent/hotspot.h"
#include "agent/ids.h"
#include "agent/jni_hooks.h"
#include "agent/loading.h"
#include "agent/native_hooks.h"
#include "agent/options.h"
#include "agent/output.h"
#include "agent/pause.h"
#include "agent/scribe.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OLDEST_JDK = 17,
    REFUSAL_STATUS = 2
};

static void JNICALL on_native_bind(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID method,
                                   void *function, void **replacement) {
    *replacement = native_hook_for(function);
}

static void JNICALL on_class_prepare(jvmtiEnv *unused, JNIEnv *env, jthread thread, jclass class) {
    if (lanes_are_recording())
        java_call(env, JAVA_PREPARED, class);
}

static void JNICALL on_thread_start(jvmtiEnv *unused, JNIEnv *env, jthread thread) {
    java_call(env, JAVA_THREAD_STARTED);
}

static void JNICALL on_thread_end(jvmtiEnv *unused, JNIEnv *env, jthread thread) {
    java_call(env, JAVA_THREAD_ENDED);
}

static void JNICALL on_collection_start(jvmtiEnv *unused) {
    lanes_cut_and_mark(CUT_GC_START);
}

static void JNICALL on_collection_end(jvmtiEnv *unused) {
    lanes_cut_and_mark(CUT_GC_END);
    chores_note_collection();
}

static bool enable(const jvmtiEvent *events, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!succeeds((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL),
                      "send events"))
            return false;
    }
    return true;
}

/* Under `inquest record`, a program that cannot be recorded does not start. */
static void refuse_if_failed(void) {
    if (failure() && options.is_strict)
        _exit(REFUSAL_STATUS);
}

static void JNICALL on_start(jvmtiEnv *unused, JNIEnv *env) {
    succeeds((*jvmti)->GetJNIFunctionTable(jvmti, &plain_jni), "show its JNI functions");
    hooks_define(env);
}

/* From JDK 21 the VM announces no class that a native thread first uses as it attaches. */
static void prepare_for_native_threads(JNIEnv *env) {
    static const char *const names[] = {"java/lang/Thread$ThreadNumbering",
                                        "java/lang/Thread$Constants"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        (*env)->FindClass(env, names[i]);
        java_threw(env);
    }
}

static pid_t recorded_process;

/* The VM is beyond asking by now, but the writer can still take the last events. */
static void on_exit_without_death(void) {
    if (failure() || getpid() != recorded_process)
        return;
    scribe_catch_up();
    expect_failures();
    fail("the JVM exited without shutting down, as it does when its heap is full");
    scribe_catch_up();
}

static void go_live(JNIEnv *env) {
    static const jvmtiEvent events[] = {JVMTI_EVENT_CLASS_PREPARE,
                                        JVMTI_EVENT_THREAD_START,
                                        JVMTI_EVENT_THREAD_END,
                                        JVMTI_EVENT_GARBAGE_COLLECTION_START,
                                        JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
                                        JVMTI_EVENT_VM_DEATH};
    application_find(env);
    prepare_for_native_threads(env);
    pause_start(env);
    if (!enable(events, COUNT_OF(events)))
        return;
    java_swap_flag(env, "live", true);
    application_start();
    if (!(options.routes_left_out >> ROUTE_JNI & 1))
        jni_hooks_install();
    conductor_start(env);
    recorded_process = getpid();
    (void)atexit(on_exit_without_death);
    java_call(env, JAVA_THREAD_STARTED);
}

static void JNICALL on_init(jvmtiEnv *unused, JNIEnv *env, jthread thread) {
    if (!failure() && (*env)->PushLocalFrame(env, 128) == JNI_OK) {
        if (classes_start(env) && hooks_prepare(env) && control_start() && scribe_start())
            go_live(env);
        (*env)->PopLocalFrame(env, NULL);
    }
    refuse_if_failed();
}

static void JNICALL on_death(jvmtiEnv *unused, JNIEnv *env) {
    conductor_finish();
    expect_failures();
    fail("the JVM is exiting");
}

static bool is_supported(void) {
    jint version = 0;
    char *name = NULL;
    if ((*java_vm)->GetEnv(java_vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK) {
        fail("this JVM is not supported: it has no JVMTI");
        return false;
    }
    (*jvmti)->GetVersionNumber(jvmti, &version);
    (*jvmti)->GetSystemProperty(jvmti, "java.vm.name", &name);
    bool is_known = name && strstr(name, "64-Bit Server VM") &&
                    (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR >= OLDEST_JDK;
    const char *missing =
        is_known ? hotspot_prepare((const void *)(*jvmti)->GetVersionNumber) : NULL;
    if (!is_known)
        fail("this JVM (%s) is not supported: Inquest needs HotSpot's server VM, JDK %d or later",
             name ? name : "unnamed", OLDEST_JDK);
    if (missing)
        fail("this JVM is not supported: cannot find %s", missing);
    jvmti_free(name);
    return !failure();
}

static void subscribe(void) {
    static const jvmtiEvent events[] = {JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT,
                                        JVMTI_EVENT_NATIVE_METHOD_BIND,
                                        JVMTI_EVENT_CLASS_FILE_LOAD_HOOK};
    const jvmtiCapabilities capabilities = {
        .can_tag_objects = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
        .can_generate_all_class_hook_events = 1,
        .can_generate_early_class_hook_events = 1,
        .can_generate_early_vmstart = 1,
        .can_generate_native_method_bind_events = 1,
        .can_generate_garbage_collection_events = 1,
    };
    const jvmtiEventCallbacks callbacks = {
        .VMStart = on_start,
        .VMInit = on_init,
        .VMDeath = on_death,
        .ClassFileLoadHook = loading_hook(),
        .ClassPrepare = on_class_prepare,
        .NativeMethodBind = on_native_bind,
        .ThreadStart = on_thread_start,
        .ThreadEnd = on_thread_end,
        .GarbageCollectionStart = on_collection_start,
        .GarbageCollectionFinish = on_collection_end,
    };
    if (succeeds((*jvmti)->AddCapabilities(jvmti, &capabilities), "let us rewrite its classes") &&
        succeeds((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks), "call us"))
        enable(events, COUNT_OF(events));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *text, void *reserved) {
    if (java_vm) { /* by `inquest record` and by the command's own options, say */
        say("the agent is loaded twice: ignoring the second's options");
        return JNI_OK;
    }
    java_vm = vm;
    if (!options_read(text))
        fail("an option is wrong");
    else if (is_supported() && output_start() && sites_start() && lanes_start() &&
             ids_start(control_wake))
        subscribe();
    refuse_if_failed();
    return JNI_OK;
}
