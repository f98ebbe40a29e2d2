#include "agent/loading.h"

#include "agent/application.h"
#include "agent/failure.h"
#include "agent/java.h"
#include "agent/options.h"
#include "agent/scribe.h"
#include "agent/sites.h"

#include <stdatomic.h>
#include <string.h>

static void *allocate(size_t size) {
    unsigned char *bytes = NULL;
    (*jvmti)->Allocate(jvmti, (jlong)size, &bytes);
    return bytes;
}

static bool wants_frames(span class_name) {
    return options.frame_packages.count == 0 || is_in_packages(class_name, &options.frame_packages);
}

static void has_frame(uint32_t method, frame_shape shape) {
    methods[method].frame = shape;
}

span loading_rewrite(span bytes) {
    rewrite_host host = {
        .is_application = is_application,
        .method = method_number,
        .site = site_number,
        .probes = probe_numbers,
        .early_store = note_early_store,
        .left_alone = scribe_note_left_alone,
        .wants_frames = options.has_frames ? wants_frames : NULL,
        .has_frame = has_frame,
        .allocate = allocate,
        .routes_left_out = options.routes_left_out,
    };
    return rewrite_class(&host, bytes);
}

static bool has_hooks(const void *bytes, size_t size) {
    return memmem(bytes, size, HOOKS_CLASS, strlen(HOOKS_CLASS)) != NULL;
}

static void JNICALL on_class_file(jvmtiEnv *unused, JNIEnv *env, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes) {
    /* A class that is being redefined must keep the fields that we gave it. */
    span rewritten =
        failure() && !redefined ? (span){0} : loading_rewrite((span){bytes, (size_t)size});
    if (redefined && name && !rewritten.size && has_hooks(bytes, (size_t)size))
        scribe_note_left_alone(span_of(name), span_of(""),
                               "an agent that came later may have added code, which has no hooks");
    if (rewritten.size) {
        *new_size = (jint)rewritten.size;
        *new_bytes = (unsigned char *)rewritten.bytes;
    }
}

jvmtiEventClassFileLoadHook loading_hook(void) {
    return on_class_file;
}

/* The VM asks environments in the order of their making, those that can retransform after the rest.
 * Ours cannot at first, since the VM keeps a copy of each class that such a one changes. */
void loading_go_last(void) {
    static _Atomic(jvmtiEnv *) latest;
    const jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    const jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file};
    const jvmtiEvent event = JVMTI_EVENT_CLASS_FILE_LOAD_HOOK;
    jvmtiEnv *last = NULL;
    if ((*java_vm)->GetEnv(java_vm, (void **)&last, JVMTI_VERSION_11) != JNI_OK ||
        (*last)->AddCapabilities(last, &capabilities) ||
        (*last)->SetEventCallbacks(last, &callbacks, sizeof callbacks) ||
        (*last)->SetEventNotificationMode(last, JVMTI_ENABLE, event, NULL)) {
        fail("the VM refused to let us rewrite classes after another agent");
        return;
    }
    jvmtiEnv *earlier = atomic_exchange(&latest, last);
    earlier = earlier ? earlier : jvmti;
    (*earlier)->SetEventNotificationMode(earlier, JVMTI_DISABLE, event, NULL);
}
