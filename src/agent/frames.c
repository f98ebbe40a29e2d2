#include "agent/frames.h"

#include "agent/application.h"
#include "agent/java.h"
#include "agent/sites.h"
#include "agent/support.h"

#include <string.h>

enum {
    FRAMES_AT_ONCE = 16
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static map known_sites;

span class_file_name(const char *signature) {
    if (*signature != 'L')
        return span_of(signature);
    return (span){(const uint8_t *)signature + 1, strcspn(signature + 1, ".;")};
}

static uint32_t line_of(jmethodID method, jlocation location) {
    jint count = 0;
    jvmtiLineNumberEntry *lines = NULL;
    jvmtiLineNumberEntry best = {-1, 0};
    (*jvmti)->GetLineNumberTable(jvmti, method, &count, &lines);
    for (jint i = 0; lines && i < count; i++) {
        if (lines[i].start_location <= location && lines[i].start_location >= best.start_location)
            best = lines[i];
    }
    jvmti_free(lines);
    return (uint32_t)best.line_number;
}

static uint32_t look_up(JNIEnv *env, jmethodID method, jlocation location) {
    jclass holder = NULL;
    char *signature = NULL;
    char *name = NULL;
    char *descriptor = NULL;
    char *file = NULL;
    uint32_t site = 0;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &holder) == JVMTI_ERROR_NONE &&
        (*jvmti)->GetClassSignature(jvmti, holder, &signature, NULL) == JVMTI_ERROR_NONE &&
        (*jvmti)->GetMethodName(jvmti, method, &name, &descriptor, NULL) == JVMTI_ERROR_NONE) {
        (*jvmti)->GetSourceFileName(jvmti, holder, &file);
        span class_name = class_file_name(signature);
        uint32_t number = method_number(class_name, span_of(name), span_of(descriptor),
                                        span_of(file ? file : ""), is_application(class_name));
        site = site_number(number, line_of(method, location));
    }
    (*env)->DeleteLocalRef(env, holder);
    jvmti_free(signature);
    jvmti_free(name);
    jvmti_free(descriptor);
    jvmti_free(file);
    return site;
}

uint32_t site_of_frame(JNIEnv *env, jmethodID method, jlocation location) {
    /* HotSpot never reuses a jmethodID, and a location is below 2^16 or is -1. */
    uint64_t key = (uint64_t)(uintptr_t)method << 16 ^ (uint16_t)location;
    if (!method)
        return 0;
    pthread_mutex_lock(&lock);
    uint32_t site = (uint32_t)map_get(&known_sites, key);
    pthread_mutex_unlock(&lock);
    if (site)
        return site;
    site = look_up(env, method, location);
    pthread_mutex_lock(&lock);
    *map_place(&known_sites, key) = site;
    pthread_mutex_unlock(&lock);
    return site;
}

uint32_t site_at_depth(JNIEnv *env, int depth) {
    jmethodID method;
    jlocation location;
    if ((*jvmti)->GetFrameLocation(jvmti, NULL, depth, &method, &location) != JVMTI_ERROR_NONE)
        return 0;
    return site_of_frame(env, method, location);
}

/* JVMTI cannot look at a thread that is mounting or unmounting a virtual one. */
static bool may_be_switching_threads(uint32_t site) {
    span holder = span_of(site ? method_of_site(site)->holder : "");
    return span_starts(holder, "java/lang/VirtualThread") ||
           span_starts(holder, "jdk/internal/vm/Continuation") ||
           (span_is(holder, "java/lang/Thread") &&
            strcmp(method_of_site(site)->name, "setContinuation") == 0);
}

jint find_context(JNIEnv *env, uint32_t site) {
    if (may_be_switching_threads(site))
        return java_lang_Inquest_UNKNOWN_CONTEXT;
    jvmtiFrameInfo frames[FRAMES_AT_ONCE];
    jint count = FRAMES_AT_ONCE;
    for (jint depth = 0; count == FRAMES_AT_ONCE; depth += count) {
        if ((*jvmti)->GetStackTrace(jvmti, NULL, depth, count, frames, &count) != JVMTI_ERROR_NONE)
            return 0;
        for (jint i = 0; i < count; i++) {
            uint32_t context = site_of_frame(env, frames[i].method, frames[i].location);
            if (context & APPLICATION_SITE)
                return (jint)context;
        }
    }
    return 0;
}

uint32_t find_delegating_caller(JNIEnv *env, int nth) {
    int depth = 0;
    for (uint32_t site; (site = site_at_depth(env, depth)) &&
                        span_starts(span_of(method_of_site(site)->holder), HOOKS_CLASS);)
        depth++;
    jmethodID method;
    jlocation location;
    if ((*jvmti)->GetFrameLocation(jvmti, NULL, depth + nth, &method, &location) !=
        JVMTI_ERROR_NONE)
        return 0;
    uint32_t site = site_of_frame(env, method, location);
    return location > 0 && location == method_of_site(site)->frame.delegation ? site : 0;
}
