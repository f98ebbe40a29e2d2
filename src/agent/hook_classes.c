#include "agent/classes.h"
#include "agent/failure.h"
#include "agent/hooks.h"
#include "agent/hotspot.h"
#include "agent/ids.h"
#include "agent/java.h"
#include "agent/options.h"
#include "classfile/hiding.h"
#include "classfile/rewrite.h"

#include <hook_classes.h>
#include <stdlib.h>

#define EMBED(name)                                                                                \
    __asm__(".pushsection .rodata\n" #name "_start: .incbin \"" HOOKS_DIR "/java/lang/" #name      \
            ".class\"\n" #name "_end:\n.popsection");                                              \
    extern const uint8_t name##_start[] __attribute__((visibility("hidden")));                     \
    extern const uint8_t name##_end[] __attribute__((visibility("hidden")));
HOOK_CLASSES(EMBED)

static const struct {
    const char *name;
    const uint8_t *start, *end;
} embedded[] = {
#define ROW(name) {"java/lang/" #name, name##_start, name##_end},
    HOOK_CLASSES(ROW)};

/* A stack may overflow in any method of the hooks, and none may show in the program's trace. */
void hooks_define(JNIEnv *env) {
    arena memory = {0};
    for (size_t i = 0; i < COUNT_OF(embedded); i++) {
        const char *name = embedded[i].name;
        span hidden = hide_methods(
            &memory, (span){embedded[i].start, (size_t)(embedded[i].end - embedded[i].start)});
        if (!hidden.size) {
            fail("cannot prepare %s: %s", name, memory.failure);
        } else if (!(*env)->DefineClass(env, name, NULL, (const jbyte *)hidden.bytes,
                                        (jsize)hidden.size)) {
            java_threw(env);
            fail("this JVM did not accept %s: does it have another Inquest agent?", name);
        }
    }
    arena_free(&memory);
}

static void set_address(JNIEnv *env, const char *name, const volatile void *address) {
    java_set_long(env, name, (jlong)(uintptr_t)address);
}

/* A thread gets its cell as it starts, but these have started. Left to its first hook, the
 * reference handler would ask for one just when the heap is full, and die. */
static void give_cells(JNIEnv *env) {
    jclass cell_class = (*env)->FindClass(env, HOOKS_CLASS);
    jfieldID lane_field = (*env)->GetFieldID(env, cell_class, "lane", "J");
    jfieldID cell_field = (*env)->GetFieldID(env, (*env)->FindClass(env, "java/lang/Thread"),
                                             CELL_FIELD, "L" HOOKS_CLASS ";");
    jint count = 0;
    jthread *threads = NULL;
    if (java_threw(env) ||
        !succeeds((*jvmti)->GetAllThreads(jvmti, &count, &threads), "list its threads"))
        return;
    for (jint i = 0; i < count; i++) {
        jobject cell = (*env)->AllocObject(env, cell_class);
        if (java_threw(env))
            break;
        (*env)->SetLongField(env, cell, lane_field, (jlong)(uintptr_t)lanes);
        (*env)->SetObjectField(env, threads[i], cell_field, cell);
    }
    jvmti_free(threads);
}

bool hooks_prepare(JNIEnv *env) {
    /* FindClass initializes them, which a hook must never be the first to do. */
    for (size_t i = 0; i < COUNT_OF(embedded) && !java_threw(env); i++)
        (*env)->DeleteLocalRef(env, (*env)->FindClass(env, embedded[i].name));
    if (!java_find_entries(env))
        return false;
    set_address(env, "unboundLane", lanes);
    set_address(env, "owners", ids.owners);
    set_address(env, "stripes", ids.stripes);
    set_address(env, "streaks", ids.streaks);
    set_address(env, "vmIdMakers", ids.vm_makers);
    set_address(env, "probes", probe_slots);
    set_address(env, "layouts", layouts);
    java_set_long(env, "firstElement", classes_first_element(env));
    java_set_int(env, "hashShift", hotspot.hash_shift);
    java_swap_flag(env, "ignoresOverflows", options.routes_left_out >> ROUTE_OVERFLOW & 1);

    char *problem = java_text(env, java_call(env, JAVA_START).l);
    if (problem || java_swap_flag(env, "overflowed", false))
        fail("this JVM is not supported: %s",
             problem ? problem : "its java.base is not as expected");
    free(problem);
    if (!failure())
        give_cells(env);
    return !failure();
}
