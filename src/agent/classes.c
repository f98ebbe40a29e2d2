#include "agent/classes.h"

#include "agent/application.h"
#include "agent/failure.h"
#include "agent/fields.h"
#include "agent/frames.h"
#include "agent/java.h"

#include <java_lang_InquestClasses.h>
#include <stdlib.h>
#include <string.h>

#define HOOKS(name) java_lang_InquestClasses_##name
_Static_assert(sizeof(slot) == HOOKS(SLOT_SIZE) && offsetof(slot, site) == HOOKS(SITE) &&
                   offsetof(slot, offset) == HOOKS(OFFSET) &&
                   offsetof(slot, holder) == HOOKS(HOLDER) &&
                   offsetof(layout, announced_in) == HOOKS(ANNOUNCED_IN),
               "the hooks read these structures");

enum {
    INSTANCE_RUN,
    STATIC_RUN,
    EARLY_RUN,
    RUN_COUNT
};

class_entry *classes;
field_entry *fields;
layout **layouts;

/* Held across JNI calls that only touch handles: never across one that can run Java. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t class_count, field_count;
static jfieldID type_field;

bool classes_start(JNIEnv *env) {
    static layout empty;
    classes = pages_reserve(CLASS_LIMIT * sizeof *classes);
    fields = pages_reserve(FIELD_LIMIT * sizeof *fields);
    layouts = pages_reserve(CLASS_LIMIT * sizeof(layout *));
    type_field =
        (*env)->GetFieldID(env, (*env)->FindClass(env, "java/lang/Class"), CLASS_ID_FIELD, "I");
    if (java_threw(env))
        fail("this JVM is not supported: it did not let us rewrite java.lang.Class");
    if (failure())
        return false;
    layouts[0] = &empty;
    return fields_start(env);
}

jlong classes_first_element(JNIEnv *env) {
    class_entry array = {0};
    read_sizes(env, (*env)->FindClass(env, "[Ljava/lang/Object;"), &array);
    return array.size;
}

static void add_slots(list *slots, uint32_t class_id, int run) {
    const class_entry *class = &classes[class_id];
    if (run != STATIC_RUN && class->super)
        add_slots(slots, class->super, run);
    for (uint32_t id = class->first_field; id < class->first_field + class->field_count; id++) {
        const field_entry *field = &fields[id];
        if (!is_reference_type(span_of(field->descriptor)) || is_off_limits(field) ||
            !(field->flags & INQ_STATIC) == (run == STATIC_RUN))
            continue;
        uint32_t site =
            run == EARLY_RUN ? early_store_site(class->name, field->name, field->descriptor) : 0;
        if (run != EARLY_RUN || site)
            LIST_APPEND(slots, slot, (slot){id, site, field->offset, class_id});
    }
}

static layout *new_layout(uint32_t class_id) {
    list slots = {0};
    layout header = {0};
    for (int run = 0; run <= RUN_COUNT; run++) {
        header.run_starts[run] = (int32_t)(sizeof header + slots.count * sizeof(slot));
        if (run < RUN_COUNT)
            add_slots(&slots, class_id, run);
    }
    layout *made = malloc((size_t)header.run_starts[RUN_COUNT]);
    if (made) {
        *made = header;
        if (slots.count)
            memcpy(made->slots, slots.items, slots.count * sizeof(slot));
    }
    list_free(&slots);
    return made;
}

static jint type_of(uint32_t class_id) {
    static const char *const filled_by_vm[] = {
        "java/lang/StackTraceElement", "java/lang/StackFrameInfo",
        "java/lang/ClassFrameInfo",    "java/lang/LiveStackFrameInfo",
        "java/lang/invoke/MemberName", "[Ljava/lang/StackFrameInfo;",
        "[Ljava/lang/ClassFrameInfo;", "[Ljava/lang/Class;"};
    const class_entry *class = &classes[class_id];
    const int32_t *starts = layouts[class_id]->run_starts;
    jint type = (jint)class_id;
    type |= class->element_size ? HOOKS(ARRAY) : 0;
    type |= starts[EARLY_RUN] < starts[RUN_COUNT] ? HOOKS(HAS_EARLY_STORES) : 0;
    type |= strcmp(class->name, "java/lang/VirtualThread") == 0 ? HOOKS(VIRTUAL_THREAD) : 0;
    for (size_t i = 0; i < COUNT_OF(filled_by_vm); i++)
        type |= strcmp(class->name, filled_by_vm[i]) == 0 ? HOOKS(FILLED_BY_VM) : 0;
    return type;
}

static inq_strength strength_of(const class_entry *class) {
    static const char *const names[] = {[INQ_SOFT] = "java/lang/ref/SoftReference",
                                        [INQ_WEAK] = "java/lang/ref/WeakReference",
                                        [INQ_FINAL] = "java/lang/ref/FinalReference",
                                        [INQ_PHANTOM] = "java/lang/ref/PhantomReference"};
    for (inq_strength strength = INQ_SOFT; strength <= INQ_PHANTOM; strength++) {
        if (strcmp(class->name, names[strength]) == 0)
            return strength;
    }
    return classes[class->super].strength;
}

static void read_supertypes(JNIEnv *env, jclass class, class_entry *entry) {
    jclass super = (*env)->GetSuperclass(env, class);
    entry->super = super ? classes_register(env, super) : 0;
    jint count = 0;
    jclass *interfaces = NULL;
    if ((*env)->ExceptionCheck(env) ||
        (*jvmti)->GetImplementedInterfaces(jvmti, class, &count, &interfaces) != JVMTI_ERROR_NONE)
        return;
    entry->interfaces = count ? calloc((size_t)count, sizeof *entry->interfaces) : NULL;
    for (jint i = 0; entry->interfaces && i < count && !(*env)->ExceptionCheck(env); i++)
        entry->interfaces[entry->interface_count++] = classes_register(env, interfaces[i]);
    jvmti_free(interfaces);
}

/* The JIT makes instances of some exceptions without linking their classes. */
static void ensure_linked(JNIEnv *env, jclass class) {
    jint status = 0;
    (*jvmti)->GetClassStatus(jvmti, class, &status);
    if (!(status &
          (JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_ARRAY | JVMTI_CLASS_STATUS_PRIMITIVE)))
        (*env)->GetMethodID(env, class, "hashCode", "()I");
}

static bool read_class(JNIEnv *env, jclass class, class_entry *entry, list *own_fields) {
    ensure_linked(env, class);
    char *signature = NULL;
    if (!succeeds((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL), "name a class"))
        return false;
    entry->descriptor = intern(span_of(signature));
    entry->name = intern(class_file_name(signature));
    jboolean is_interface = false;
    jobject loader = NULL;
    (*jvmti)->IsInterface(jvmti, class, &is_interface);
    (*jvmti)->GetClassLoader(jvmti, class, &loader);
    entry->can_unload = loader || strchr(signature, '.');
    jvmti_free(signature);
    entry->flags =
        (is_interface ? INQ_IS_INTERFACE : 0) |
        (*entry->name != '[' && is_application(span_of(entry->name)) ? INQ_APPLICATION : 0);
    read_sizes(env, class, entry);
    read_supertypes(env, class, entry);
    entry->strength = strength_of(entry);
    if (!(*env)->ExceptionCheck(env))
        read_fields(env, class, entry->name, own_fields);
    return !(*env)->ExceptionCheck(env) && !failure();
}

/* 0 if that failed the recording. */
static jint add_class(JNIEnv *env, jclass class, class_entry entry, const list *own_fields) {
    if (class_count + 1 == CLASS_LIMIT || field_count + own_fields->count >= FIELD_LIMIT) {
        fail("the program has loaded more than %d classes or %d fields", CLASS_LIMIT, FIELD_LIMIT);
        return 0;
    }
    uint32_t id = ++class_count;
    entry.mirror = (*env)->NewWeakGlobalRef(env, class);
    entry.first_field = field_count + 1;
    entry.field_count = (uint32_t)own_fields->count;
    classes[id] = entry;
    for (size_t i = 0; i < own_fields->count; i++) {
        fields[++field_count] = LIST_AT(own_fields, field_entry, i);
        fields[field_count].holder = id;
    }
    layouts[id] = new_layout(id);
    if (!layouts[id])
        fail_for_memory();
    return layouts[id] ? type_of(id) : 0;
}

uint32_t classes_register(JNIEnv *env, jclass class) {
    jint type = (*env)->GetIntField(env, class, type_field);
    if (type || failure() || (*env)->PushLocalFrame(env, 64) != JNI_OK)
        return (uint32_t)type & HOOKS(ID);
    class_entry entry = {0};
    list own_fields = {0};
    bool is_added = false;
    if (read_class(env, class, &entry, &own_fields)) {
        pthread_mutex_lock(&lock);
        type = (*env)->GetIntField(env, class, type_field);
        is_added = type == 0;
        if (is_added) {
            type = add_class(env, class, entry, &own_fields);
            __atomic_thread_fence(__ATOMIC_RELEASE);
            (*env)->SetIntField(env, class, type_field, type);
        }
        pthread_mutex_unlock(&lock);
    }
    if (!is_added)
        free(entry.interfaces);
    list_free(&own_fields);
    (*env)->PopLocalFrame(env, NULL);
    return (uint32_t)type & HOOKS(ID);
}

/* As the JVM resolves a field: the class, then its interfaces, then its superclass. */
static uint32_t find_named(uint32_t class_id, const probe *store) {
    const class_entry *class = &classes[class_id];
    for (uint32_t id = class->first_field; id < class->first_field + class->field_count; id++) {
        if (fields[id].name == store->name && fields[id].descriptor == store->descriptor)
            return id;
    }
    uint32_t found = 0;
    for (uint32_t i = 0; !found && i < class->interface_count; i++)
        found = find_named(class->interfaces[i], store);
    return found || !class->super ? found : find_named(class->super, store);
}

void classes_resolve(uint32_t number, uint32_t class_id) {
    const probe *store = &probes[number];
    uint32_t named = class_id;
    while (named && classes[named].name != store->owner)
        named = classes[named].super;
    uint32_t field = find_named(named ? named : class_id, store);
    if (!field) {
        fail("cannot find the field %s.%s", store->owner, store->name);
        return;
    }
    probe_slots[number].offset = fields[field].offset;
    probe_slots[number].holder = fields[field].holder;
    probe_slots[number].field = field;
}

const field_entry *classes_find_field(uint32_t class_id, jfieldID jni_id) {
    for (; class_id; class_id = classes[class_id].super) {
        const field_entry *first = &fields[classes[class_id].first_field];
        for (const field_entry *field = first; field < first + classes[class_id].field_count;
             field++) {
            if (field->jni_id == jni_id)
                return field;
        }
    }
    return NULL;
}

uint32_t classes_count(void) {
    pthread_mutex_lock(&lock);
    uint32_t count = class_count;
    pthread_mutex_unlock(&lock);
    return count;
}

void classes_find_unloaded(JNIEnv *env, list *ids) {
    uint32_t count = classes_count();
    for (uint32_t id = 1; id <= count; id++) {
        class_entry *class = &classes[id];
        if (!class->can_unload || !class->mirror || !(*env)->IsSameObject(env, class->mirror, NULL))
            continue;
        (*env)->DeleteWeakGlobalRef(env, class->mirror);
        class->mirror = NULL;
        LIST_APPEND(ids, uint32_t, id);
    }
}
