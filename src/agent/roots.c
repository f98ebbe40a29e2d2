#include "agent/roots.h"

#include "agent/frames.h"
#include "agent/ids.h"
#include "agent/locals.h"
#include "agent/options.h"
#include "agent/standing_roots.h"
#include "agent/virtual_threads.h"

typedef struct root {
    inq_root_kind kind;
    int32_t hash;
    jlong tag;      /* if the hash is not known yet */
    stack_local at; /* as much of it as the kind has */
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
        return (root){INQ_ROOT_STACK, .at = stack_local_of(&info->stack_local)};
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
        return (root){INQ_ROOT_JNI_LOCAL, .at = {(inq_thread_id)info->jni_local.thread_id,
                                                 info->jni_local.method, .location = -1}};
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

/* Listing tagged objects takes time for each pair of a tag and an object. So locals of which we
 * need no news, and they may be millions, share a tag. */
enum {
    KNOWN_LOCAL = 1
};

static void tag_root(root_set *set, root *found, jlong *tag, bool is_array) {
    if (found->at.thread && found->hash >= (options.has_frames ? FIRST_OWN_ID : 0)) {
        *tag = *tag || set->scope != ROOTS_FOR_WALK ? *tag : KNOWN_LOCAL;
        return;
    }
    root_object *object = *tag > KNOWN_LOCAL ? &LIST_AT(&set->objects, root_object, *tag - 1)
                                             : LIST_ADD(&set->objects, root_object);
    if (!object)
        return;
    if (*tag <= KNOWN_LOCAL) {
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
    if (found.at.thread == set->pause->own_thread) /* We hold only virtual threads. */
        return JVMTI_VISIT_OBJECTS;
    set->has_seen_thread |= found.kind == INQ_ROOT_THREAD;
    if (set->scope == THREAD_ROOTS && found.kind >= INQ_ROOT_SYSTEM_CLASS)
        return set->has_seen_thread ? JVMTI_VISIT_ABORT : 0;

    found.hash = peek_hash(tag);
    /* Its hook has yet to run, or nothing has named it. */
    if (found.hash == 0 && found.at.thread && set->scope != ROOTS_FOR_WALK)
        return 0;
    if (found.hash < FIRST_OWN_ID || set->scope == ROOTS_FOR_WALK ||
        found.kind == INQ_ROOT_THREAD || (found.kind == INQ_ROOT_VM && length >= 0))
        tag_root(set, &found, tag, length >= 0);
    LIST_APPEND(&set->roots, root, found);
    return 0;
}

bool roots_collect(root_set *set, paused *pause, root_scope scope) {
    /* Parked threads' stacks come last, so that walk cannot be cut short. */
    bool has_virtual_threads = virtual_threads_hold(pause->env, NULL) > 0;
    pause->started = now();
    *set = (root_set){pause,
                      .scope = scope == THREAD_ROOTS && has_virtual_threads ? ALL_ROOTS : scope};
    root_object *known_local = LIST_ADD(&set->objects, root_object);
    if (known_local)
        *known_local = (root_object){0};
    return known_local && pause_follow_references(pause, on_reference, set);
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

static root_object *object_of(const root_set *set, const root *each) {
    return each->tag ? &LIST_AT(&set->objects, root_object, each->tag - 1) : NULL;
}

/* 0 if the trace does not have its object. */
static uint32_t id_of(const root_set *set, const root *each) {
    int32_t hash = each->tag ? object_of(set, each)->hash : each->hash;
    bool is_known = hash >= FIRST_OWN_ID || (hash > 0 && ids.vm_makers[hash % VM_HASH_LIMIT]);
    return is_known ? id_of_hash((uint32_t)hash) : 0;
}

static uint32_t frame_site(const root_set *set, const root *each) {
    return set->has_frames && each->kind == INQ_ROOT_STACK
               ? site_of_local(set->pause->env, &each->at)
               : 0;
}

/* The frames that were under way, as if each thread had just entered them. */
static void record_frames(const root_set *set) {
    const stack_local *last = NULL;
    for (size_t i = set->roots.count; i-- > 0;) {
        const root *each = &LIST_AT(&set->roots, root, i);
        inq_event event = {INQ_ENTER, .thread = each->at.thread, .site = frame_site(set, each),
                           .index = each->at.slot, .value = id_of(set, each)};
        if (!event.site)
            continue;
        if (!last || last->thread != each->at.thread || last->depth != each->at.depth)
            lane_emit(set->pause->lane, &event);
        event.kind = INQ_LOCAL;
        lane_emit(set->pause->lane, &event);
        last = &each->at;
    }
}

static void record_root(const root_set *set, const root *each) {
    uint32_t id = id_of(set, each);
    if (id == 0)
        return;
    standing_roots_note(each->kind, id);
    lane_emit(set->pause->lane, &(inq_event){.kind = INQ_ROOT,
                                             .root_kind = each->kind,
                                             .site = site_of_frame(set->pause->env, each->at.method,
                                                                   each->at.location),
                                             .object = id,
                                             .subject = each->tag && each->kind == INQ_ROOT_THREAD
                                                            ? object_of(set, each)->thread
                                                            : each->at.thread});
}

void roots_record(root_set *set) {
    for (size_t i = 0; i < set->roots.count; i++) {
        const root *each = &LIST_AT(&set->roots, root, i);
        if (each->tag && frame_site(set, each))
            object_of(set, each)->is_global = true;
    }
    visit_objects(set);
    record_frames(set);
    int kind_count = set->scope == THREAD_ROOTS ? INQ_ROOT_SYSTEM_CLASS : INQ_ROOT_CLASS_LOADER;
    uint32_t kinds = (1U << kind_count) - 1;
    lane_emit(set->pause->lane, &(inq_event){.kind = INQ_ROOTS, .root_kinds = kinds});
    for (size_t i = 0; i < set->roots.count; i++)
        record_root(set, &LIST_AT(&set->roots, root, i));
    standing_roots_compare(set->pause->lane, kinds);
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
