#include "agent/checkpoint.h"

#include "agent/failure.h"
#include "agent/ids.h"
#include "agent/locals.h"
#include "agent/options.h"
#include "agent/virtual_threads.h"
#include "agent/vm_hash.h"
#include "classfile/rewrite.h"

#include <stdlib.h>
#include <string.h>

enum {
    REACHED = 1,
    HELD_BY_VM,
    VIRTUAL_THREAD_CLASS,
    FIRST_NUMBERED, /* and up: a local's object whose hash must be asked for later */
};

typedef struct held_local {
    stack_local at;
    int32_t hash;
    jlong tag;
} held_local;

typedef struct shape {
    enum {
        INSTANCE,
        MIRROR,
        REFERENCE_ARRAY,
        PRIMITIVE_ARRAY,
        CELL
    } kind;
    list fields; /* of jfieldID */
} shape;

typedef struct reading {
    paused *pause;
    JNIEnv *env;
    jclass int_array;
    map shape_numbers; /* by the class object's id, from 1 */
    list shapes;
    list locals;   /* of held_local */
    list numbered; /* of inq_object_id, by tag */
    inq_event event;
    inq_object_id values[EMITTED_VALUES_LIMIT];
} reading;

static void note_local(reading *r, const jvmtiHeapReferenceInfo *info, jlong *tag) {
    held_local local = {stack_local_of(&info->stack_local), .hash = peek_hash(tag)};
    /* From JDK 21 this walk hashes a new object, whose thread may yet write an id over that. */
    bool may_change = local.hash < FIRST_OWN_ID && *tag == REACHED;
    if ((local.hash <= 0 || may_change) && *tag < FIRST_NUMBERED &&
        LIST_ADD(&r->numbered, inq_object_id))
        *tag = FIRST_NUMBERED + (jlong)r->numbered.count - 1;
    local.tag = *tag;
    LIST_APPEND(&r->locals, held_local, local);
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data) {
    reading *r = data;
    pause_take_hold(r->pause);
    bool is_vm_root =
        kind == JVMTI_HEAP_REFERENCE_OTHER || kind == JVMTI_HEAP_REFERENCE_SYSTEM_CLASS;
    if (*tag < HELD_BY_VM)
        *tag = is_vm_root ? HELD_BY_VM : REACHED;
    if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL && options.has_frames)
        note_local(r, info, tag);
    /* The VM crashes if it visits one that is being constructed. We hold the started ones. */
    if (class_tag == VIRTUAL_THREAD_CLASS &&
        (kind != JVMTI_HEAP_REFERENCE_JNI_LOCAL ||
         (inq_thread_id)info->jni_local.thread_id != r->pause->own_thread))
        return 0;
    return JVMTI_VISIT_OBJECTS;
}

static inq_object_id id_of(JNIEnv *env, jobject object) {
    return object ? id_of_hash((uint32_t)vm_hash(env, object)) : 0;
}

/* False if the class has no fields yet. */
static bool add_declared(list *fields, jclass class, bool statics) {
    jint count = 0;
    jfieldID *declared = NULL;
    if ((*jvmti)->GetClassFields(jvmti, class, &count, &declared) != JVMTI_ERROR_NONE)
        return false;
    for (jint i = 0; i < count; i++) {
        jint access = 0;
        char *descriptor = NULL;
        (*jvmti)->GetFieldModifiers(jvmti, class, declared[i], &access);
        (*jvmti)->GetFieldName(jvmti, class, declared[i], NULL, &descriptor, NULL);
        bool is_wanted = !(access & ACC_STATIC) != statics && descriptor &&
                         strchr("L[", *descriptor) &&
                         (statics || strcmp(descriptor, "L" HOOKS_CLASS ";") != 0);
        if (is_wanted)
            LIST_APPEND(fields, jfieldID, declared[i]);
        jvmti_free(descriptor);
    }
    jvmti_free(declared);
    return true;
}

static void add_inherited(JNIEnv *env, list *fields, jclass class) {
    jclass super = (*env)->GetSuperclass(env, class);
    if (super)
        add_inherited(env, fields, super);
    add_declared(fields, class, false);
}

static shape read_shape(JNIEnv *env, jclass class) {
    char *signature = NULL;
    if (!succeeds((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL), "name a class"))
        return (shape){.kind = CELL};
    shape read = {.kind = *signature == '['
                              ? (strchr("L[", signature[1]) ? REFERENCE_ARRAY : PRIMITIVE_ARRAY)
                          : strcmp(signature, "Ljava/lang/Class;") == 0 ? MIRROR
                          : strcmp(signature, "L" HOOKS_CLASS ";") == 0 ? CELL
                                                                        : INSTANCE};
    jvmti_free(signature);
    add_inherited(env, &read.fields, class);
    return read;
}

static shape shape_of(reading *r, jclass class, inq_object_id class_object) {
    uint64_t *number = map_place(&r->shape_numbers, class_object);
    shape *place = *number ? NULL : LIST_ADD(&r->shapes, shape);
    if (place) {
        *place = read_shape(r->env, class);
        *number = r->shapes.count;
    }
    return *number ? LIST_AT(&r->shapes, shape, *number - 1) : (shape){.kind = CELL};
}

static void flush(reading *r) {
    lane_emit(r->pause->lane, &r->event);
    r->event.index += r->event.values.count;
    r->event.values.count = 0;
}

static void add_value(reading *r, jobject value) {
    if (r->event.values.count == COUNT_OF(r->values))
        flush(r);
    r->values[r->event.values.count++] = id_of(r->env, value);
    if (value)
        (*r->env)->DeleteLocalRef(r->env, value);
}

static void record_statics(reading *r, jclass class) {
    list statics = {0};
    r->event.flags = INQ_STATIC;
    r->event.index = 0;
    add_declared(&statics, class, true);
    for (size_t i = 0; i < statics.count; i++)
        add_value(r,
                  (*r->env)->GetStaticObjectField(r->env, class, LIST_AT(&statics, jfieldID, i)));
    if (statics.count)
        flush(r);
    list_free(&statics);
}

/* JDK 17 lends a class's componentType to its initialization lock. No real field holds an int[]. */
static bool is_init_lock(const reading *r, jobject value) {
    return value && (*r->env)->IsInstanceOf(r->env, value, r->int_array);
}

static void record_object(reading *r, jobject object, bool is_held_by_vm) {
    JNIEnv *env = r->env;
    jclass class = (*env)->GetObjectClass(env, object);
    inq_object_id class_object = id_of(env, class);
    shape form = shape_of(r, class, class_object);
    if (form.kind == CELL)
        return;
    bool is_array = form.kind == REFERENCE_ARRAY || form.kind == PRIMITIVE_ARRAY;
    r->event = (inq_event){.kind = INQ_CHECK_OBJECT,
                           .object = id_of(env, object),
                           .mirror = class_object,
                           .flags = is_held_by_vm ? INQ_VM_OWNED : 0,
                           .length = is_array ? (uint32_t)(*env)->GetArrayLength(env, object) : 0,
                           .values = {r->values, 0}};
    for (uint32_t i = 0; form.kind == REFERENCE_ARRAY && i < r->event.length; i++)
        add_value(r, (*env)->GetObjectArrayElement(env, object, (jsize)i));
    for (size_t i = 0; i < form.fields.count; i++) {
        jobject value = (*env)->GetObjectField(env, object, LIST_AT(&form.fields, jfieldID, i));
        add_value(r, form.kind == MIRROR && is_init_lock(r, value) ? NULL : value);
    }
    flush(r);
    if (form.kind == MIRROR)
        record_statics(r, object);
}

/* The JVM reports each stack from the top. */
static void record_locals(reading *r) {
    for (size_t i = r->locals.count; i-- > 0 && !failure();) {
        const held_local *local = &LIST_AT(&r->locals, held_local, i);
        uint32_t site = site_of_local(r->env, &local->at);
        if (site)
            lane_emit(r->pause->lane,
                      &(inq_event){.kind = INQ_CHECK_LOCAL,
                                   .site = site,
                                   .index = local->at.slot,
                                   .subject = local->at.thread,
                                   .depth = local->at.depth,
                                   .value = local->tag < FIRST_NUMBERED
                                                ? id_of_hash((uint32_t)local->hash)
                                                : LIST_AT(&r->numbered, inq_object_id,
                                                          local->tag - FIRST_NUMBERED)});
    }
    list_free(&r->locals);
    list_free(&r->numbered);
}

void checkpoint_record(paused *pause) {
    static reading r;
    JNIEnv *env = pause->env;
    r = (reading){.pause = pause, .env = env, .int_array = (*env)->FindClass(env, "[I")};
    if (virtual_threads_class())
        (*pause->tags)->SetTag(pause->tags, virtual_threads_class(), VIRTUAL_THREAD_CLASS);
    virtual_threads_hold(env, NULL);
    pause_follow_references(pause, on_reference, &r);
    lane_emit(pause->lane, &(inq_event){.kind = INQ_CHECKPOINT});
    tagged found = pause_tagged(pause, FIRST_NUMBERED - 1 + (jlong)r.numbered.count);
    for (jint i = 0; i < found.count && !failure() && (*env)->PushLocalFrame(env, 64) == JNI_OK;
         i++) {
        record_object(&r, found.objects[i], found.tags[i] == HELD_BY_VM);
        (*env)->PopLocalFrame(env, NULL);
        if (found.tags[i] >= FIRST_NUMBERED)
            LIST_AT(&r.numbered, inq_object_id, found.tags[i] - FIRST_NUMBERED) =
                id_of(env, found.objects[i]);
    }
    tagged_free(&found);
    record_locals(&r);
    for (size_t i = 0; i < r.shapes.count; i++)
        list_free(&LIST_AT(&r.shapes, shape, i).fields);
    list_free(&r.shapes);
    map_free(&r.shape_numbers);
}
