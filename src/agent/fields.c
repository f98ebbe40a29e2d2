#include "agent/fields.h"

#include "agent/failure.h"
#include "agent/hotspot.h"
#include "agent/java.h"

#include <string.h>

static jobject unsafe;
static jmethodID get_long, offset_by_name, instance_offset, static_offset;

bool fields_start(JNIEnv *env) {
    static const struct {
        jmethodID *method;
        const char *name, *descriptor;
    } wanted[] = {
        {&get_long, "getLong", "(Ljava/lang/Object;J)J"},
        {&offset_by_name, "objectFieldOffset1", "(Ljava/lang/Class;Ljava/lang/String;)J"},
        {&instance_offset, "objectFieldOffset0", "(Ljava/lang/reflect/Field;)J"},
        {&static_offset, "staticFieldOffset0", "(Ljava/lang/reflect/Field;)J"},
    };
    jclass class = (*env)->FindClass(env, "jdk/internal/misc/Unsafe");
    for (size_t i = 0; i < COUNT_OF(wanted) && !(*env)->ExceptionCheck(env); i++)
        *wanted[i].method = (*env)->GetMethodID(env, class, wanted[i].name, wanted[i].descriptor);
    if (java_threw(env)) {
        fail("this JVM is not supported: its Unsafe cannot tell where fields are");
        return false;
    }
    unsafe = (*env)->NewGlobalRef(env, plain_jni->AllocObject(env, class));
    return true;
}

void read_sizes(JNIEnv *env, jclass class, class_entry *entry) {
    jlong klass =
        (*env)->CallLongMethod(env, unsafe, get_long, class, (jlong)*hotspot.klass_offset);
    if (java_threw(env) || !klass)
        return;
    /* Klass::_layout_helper: an instance's size, or if negative an array's header and scale. */
    int32_t helper = *(const int32_t *)(uintptr_t)((uint64_t)klass + hotspot.layout_offset);
    entry->size = helper >= 0 ? (uint32_t)helper & ~7U : (uint32_t)helper >> 16 & 0xff;
    entry->element_size = helper >= 0 ? 0 : 1U << (helper & 0xff);
}

static const struct special_field {
    const char *holder, *name;
    uint32_t flags;
    bool is_off_limits;
} special_fields[] = {
    {"java/lang/ref/Reference", "referent", INQ_REFERENT, false},
    {"java/lang/ref/Reference", "discovered", INQ_VM_OWNED, true},
    {"java/lang/Class", "name", INQ_VM_OWNED, false},
    {"java/lang/Thread", "scopedValueBindings", INQ_VM_OWNED, false},
    {"java/lang/VirtualThread", "next", INQ_VM_OWNED, false},
    {"jdk/internal/vm/Continuation", "tail", INQ_VM_OWNED, true},
    {"jdk/internal/vm/StackChunk", "parent", INQ_VM_OWNED, true},
};

static struct special_field special(const char *holder, const char *name) {
    for (size_t i = 0; *holder == 'j' && i < COUNT_OF(special_fields); i++) {
        if (strcmp(name, special_fields[i].name) == 0 &&
            strcmp(holder, special_fields[i].holder) == 0)
            return special_fields[i];
    }
    return (struct special_field){0};
}

bool is_off_limits(const field_entry *field) {
    return (field->flags & INQ_VM_OWNED) &&
           special(classes[field->holder].name, field->name).is_off_limits;
}

static bool has_name(const list *found, const char *name) {
    for (size_t i = 0; i < found->count; i++) {
        if (LIST_AT(found, field_entry, i).name == name)
            return true;
    }
    return false;
}

/* Reflection would load the field's type, so it serves only when an obfuscator reused the name. */
static uint32_t offset_of(JNIEnv *env, jclass class, const field_entry *field, const char *name) {
    bool is_static = field->flags & INQ_STATIC;
    jobject key = name ? plain_jni->NewStringUTF(env, name)
                       : (*env)->ToReflectedField(env, class, field->jni_id, is_static);
    jlong offset = 0;
    if (key && name)
        offset = (*env)->CallLongMethod(env, unsafe, offset_by_name, class, key);
    else if (key)
        offset =
            (*env)->CallLongMethod(env, unsafe, is_static ? static_offset : instance_offset, key);
    if ((*env)->ExceptionCheck(env))
        offset = 0;
    (*env)->DeleteLocalRef(env, key);
    return (uint32_t)offset;
}

void read_fields(JNIEnv *env, jclass class, const char *class_name, list *found) {
    jint count = 0;
    jfieldID *ids = NULL;
    jvmtiError error = (*jvmti)->GetClassFields(jvmti, class, &count, &ids);
    if (error) {
        fail("the VM refused to list the fields of %s (JVMTI error %d)", class_name, error);
        return;
    }
    count -=
        strcmp(class_name, "java/lang/Thread") == 0 || strcmp(class_name, "java/lang/Class") == 0;
    for (jint i = 0; i < count && !(*env)->ExceptionCheck(env); i++) {
        char *name = NULL;
        char *descriptor = NULL;
        jint access = 0;
        (*jvmti)->GetFieldModifiers(jvmti, class, ids[i], &access);
        if (!succeeds((*jvmti)->GetFieldName(jvmti, class, ids[i], &name, &descriptor, NULL),
                      "name a field"))
            break;
        field_entry field = {
            .name = intern(span_of(name)),
            .descriptor = intern(span_of(descriptor)),
            .jni_id = ids[i],
            .flags = special(class_name, name).flags | (access & ACC_STATIC ? INQ_STATIC : 0),
        };
        field.offset = offset_of(env, class, &field, has_name(found, field.name) ? NULL : name);
        LIST_APPEND(found, field_entry, field);
        jvmti_free(name);
        jvmti_free(descriptor);
    }
    jvmti_free(ids);
}
