#include "agent/roots.h"

#include "agent/frames.h"
#include "agent/ids.h"
#include "agent/virtual_threads.h"

typedef struct root {
    inq_root_kind kind;
    int32_t hash;
    jlong tag; /* if the hash is not known yet */
    inq_thread_id thread;
    jmethodID method;
    jlocation location;
} root;

/* What to do with a tagged object, and then what came of it. */
typedef struct root_object {
    bool is_global, is_vm_array, is_thread;
    int32_t hash;
    inq_thread_id thread;
} root_object;

static root read_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info) {
    switch (kind) {
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
        return (root){INQ_ROOT_STACK, .thread = (inq_thread_id)info->stack_local.thread_id,
                      .method = info->stack_local.method, .location = info->stack_local.location};
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
        return (root){INQ_ROOT_JNI_LOCAL, .thread = (inq_thread_id)info->jni_local.thread_id,
                      .method = info->jni_local.method, .location = -1};
    case JVMTI_HEAP_REFERENCE_THREAD:
        return (root){.kind = INQ_ROOT_THREAD};
    case JVMTI_HEAP_REFERENCE_JNI_GLOBAL:
        return (root){.kind = INQ_ROOT_JNI_GLOBAL};
    case JVMTI_HEAP_REFERENCE_MONITOR:
        return (root){.kind = INQ_ROOT_MONITOR};
    case JVMTI_HEAP_REFERENCE_SYSTEM_CLASS:
        return (root){.kind = INQ_ROOT_SYSTEM_CLASS};
    default:
        return (root){.kind = INQ_ROOT_VM};
    }
}

static void tag_root(root_set *set, root *found, jlong *tag, bool is_array) {
    root_object *object = *tag ? &LIST_AT(&set->objects, root_object, *tag - 1)
                               : LIST_ADD(&set->objects, root_object);
    if (!object)
        return;
    if (!*tag) {
        *object = (root_object){0};
        *tag = (jlong)set->objects.count;
    }
    object->is_global |= found->kind != INQ_ROOT_STACK && found->kind != INQ_ROOT_JNI_LOCAL;
    object->is_vm_array |= found->kind == INQ_ROOT_VM && is_array;
    object->is_thread |= found->kind == INQ_ROOT_THREAD;
    found->tag = *tag;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data) {
    root_set *set = data;
    pause_take_hold(set->pause);
    if (referrer_tag)
        return 0;
    root found = read_root(kind, info);
    if (found.kind == INQ_ROOT_SYSTEM_CLASS && length >= 0) /* a class's resolved constants */
        found.kind = INQ_ROOT_VM;
    if (found.thread == set->pause->own_thread) /* We hold only virtual threads. */
        return JVMTI_VISIT_OBJECTS;
    set->has_seen_thread |= found.kind == INQ_ROOT_THREAD;
    if (set->scope == THREAD_ROOTS && found.kind >= INQ_ROOT_SYSTEM_CLASS)
        return set->has_seen_thread ? JVMTI_VISIT_ABORT : 0;

    found.hash = peek_hash(tag);
    if (found.hash == 0 && found.thread) /* Its hook has yet to run, or nothing has named it. */
        return 0;
    if (found.hash < FIRST_OWN_ID || set->scope == ROOTS_FOR_WALK ||
        found.kind == INQ_ROOT_THREAD || (found.kind == INQ_ROOT_VM && length >= 0))
        tag_root(set, &found, tag, length >= 0);
    root *place = LIST_ADD(&set->roots, root);
    if (place)
        *place = found;
    return 0;
}

bool roots_collect(root_set *set, paused *pause, root_scope scope) {
    /* Parked threads' stacks come last, so that walk cannot be cut short. */
    bool has_virtual_threads = virtual_threads_hold(pause->env, NULL) > 0;
    pause->started = now();
    *set = (root_set){pause,
                      .scope = scope == THREAD_ROOTS && has_virtual_threads ? ALL_ROOTS : scope};
    return pause_follow_references(pause, on_reference, set);
}

static void visit_objects(root_set *set) {
    JNIEnv *env = set->pause->env;
    tagged found = pause_tagged(set->pause, (jlong)set->objects.count);
    for (jint i = 0; i < found.count; i++) {
        root_object *object = &LIST_AT(&set->objects, root_object, found.tags[i] - 1);
        jobject handle = found.objects[i];
        object->hash = java_call(env, JAVA_VISIT, handle, object->is_global, object->is_vm_array).i;
        if (object->is_thread)
            object->thread = (inq_thread_id)java_call(env, JAVA_THREAD_ID, handle).j;
        if (object->is_thread && set->scope == ROOTS_FOR_WALK)
            java_call(env, JAVA_NAME_THREAD, handle);
    }
    tagged_free(&found);
}

void roots_record(root_set *set) {
    const paused *pause = set->pause;
    visit_objects(set);
    int kind_count = set->scope == THREAD_ROOTS ? INQ_ROOT_SYSTEM_CLASS : INQ_ROOT_CLASS_LOADER;
    lane_emit(pause->lane, &(inq_event){.kind = INQ_ROOTS, .root_kinds = (1U << kind_count) - 1});
    for (size_t i = 0; i < set->roots.count; i++) {
        root each = LIST_AT(&set->roots, root, i);
        const root_object *object =
            each.tag ? &LIST_AT(&set->objects, root_object, each.tag - 1) : NULL;
        int32_t hash = object ? object->hash : each.hash;
        if (hash > 0)
            lane_emit(pause->lane,
                      &(inq_event){.kind = INQ_ROOT,
                                   .root_kind = each.kind,
                                   .site = site_of_frame(pause->env, each.method, each.location),
                                   .object = id_of_hash((uint32_t)hash),
                                   .subject = object && each.kind == INQ_ROOT_THREAD
                                                  ? object->thread
                                                  : each.thread});
    }
    list_free(&set->roots);
    list_free(&set->objects);
}

uint64_t roots_snapshot(JNIEnv *env, lane *own, root_scope scope) {
    paused pause;
    root_set set;
    if (!pause_begin(&pause, env, own))
        return 0;
    roots_collect(&set, &pause, scope);
    roots_record(&set);
    return pause_end(&pause, INQ_ROOTS_END);
}
