/* The events of a trace. One table drives the enum, the writer, the reader and the dump. */
#ifndef INQUEST_EVENTS_H
#define INQUEST_EVENTS_H

#include <stdint.h>

/* Zero means "none" in each of these: null, no superclass, no application frame, no thread. */
typedef uint64_t inq_object_id; /* below 2^62 */
typedef uint64_t inq_thread_id; /* Java's own thread id */
typedef uint32_t inq_class_id;
typedef uint32_t inq_field_id;
typedef uint32_t inq_method_id;
typedef uint32_t inq_site_id;

/*
 * EVENT(code, NAME, name, members), where each member is M(coding, member of inq_event).
 * docs/trace-format.md specifies the codings and what each event means. A code is part of the file
 * format: never change or reuse one.
 */
/* clang-format off */
#define INQ_DEFINITIONS(EVENT, M)                                                                  \
    EVENT(1, PROPERTY, property, M(TEXT, name) M(TEXT, text))                                      \
    EVENT(2, CLASS, class,       M(NUMBER, class_id) M(PLAIN, super_id) M(TEXT, descriptor)        \
                                 M(PLAIN, size) M(PLAIN, element_size) M(PLAIN, strength)          \
                                 M(PLAIN, flags))                                                  \
    EVENT(3, INTERFACE, interface, M(NUMBER, class_id) M(PLAIN, super_id))                         \
    EVENT(4, FIELD, field,       M(NUMBER, field) M(NUMBER, class_id) M(TEXT, name)                \
                                 M(TEXT, descriptor) M(PLAIN, offset) M(PLAIN, flags))             \
    EVENT(5, METHOD, method,     M(NUMBER, method) M(TEXT, holder) M(TEXT, name)                   \
                                 M(TEXT, descriptor) M(TEXT, file) M(PLAIN, flags))                \
    EVENT(6, SITE, site,         M(NUMBER, site) M(NUMBER, method) M(PLAIN, line))                 \
    EVENT(7, THREAD, thread,     M(NUMBER, subject) M(TEXT, name) M(PLAIN, flags))

#define INQ_HAPPENINGS(EVENT, M)                                                                   \
    EVENT(16, ALLOC, alloc,      M(KEY, site) M(KEY, context) M(KEY, class_id) M(FRESH, object))   \
    EVENT(17, ALLOC_ARRAY, alloc_array,                                                            \
                                 M(KEY, site) M(KEY, context) M(KEY, class_id) M(FRESH, object)    \
                                 M(PLAIN, length))                                                 \
    EVENT(18, FOUND, found,      M(KEY, class_id) M(FRESH, object) M(PLAIN, length)                \
                                 M(PLAIN, size))                                                   \
    EVENT(19, STORE, store,      M(KEY, site) M(KEY, context) M(KEY, field) M(OBJECT, object)      \
                                 M(OBJECT, value))                                                 \
    EVENT(20, STORE_ELEMENT, store_element,                                                        \
                                 M(KEY, site) M(KEY, context) M(OBJECT, object) M(NUMBER, index)   \
                                 M(OBJECT, value))                                                 \
    EVENT(21, COPY, copy,        M(KEY, site) M(KEY, context) M(OBJECT, object) M(PLAIN, index)    \
                                 M(OBJECTS, values))                                               \
    EVENT(22, OBSERVE, observe,  M(KEY, site) M(KEY, context) M(KEY, field) M(OBJECT, object)      \
                                 M(OBJECT, value))                                                 \
    EVENT(23, OBSERVE_ELEMENTS, observe_elements,                                                  \
                                 M(KEY, site) M(KEY, context) M(OBJECT, object) M(PLAIN, index)    \
                                 M(OBJECTS, values))                                               \
    EVENT(24, REFERENT_READ, referent_read,                                                        \
                                 M(KEY, site) M(KEY, context) M(OBJECT, object) M(OBJECT, value))  \
    EVENT(25, REFERENT_CLEAR, referent_clear,                                                      \
                                 M(KEY, site) M(KEY, context) M(KEY, field) M(OBJECT, object))     \
    EVENT(26, CLASS_LOAD, class_load, M(NUMBER, class_id) M(OBJECT, object) M(OBJECT, loader))     \
    EVENT(27, CLASS_UNLOAD, class_unload, M(NUMBER, class_id))                                     \
    EVENT(28, SWITCH, switch,    M(NUMBER, thread))                                                \
    EVENT(29, THREAD_START, thread_start, M(OBJECT, object))                                       \
    EVENT(30, THREAD_END, thread_end, )                                                            \
    EVENT(31, TIME, time,        M(NUMBER, nanos))                                                 \
    EVENT(32, GC_START, gc_start, )                                                                \
    EVENT(33, GC_END, gc_end, )                                                                    \
    EVENT(34, ROOTS, roots,      M(PLAIN, root_kinds))                                             \
    EVENT(35, ROOT, root,        M(KEY, root_kind) M(KEY, site) M(OBJECT, object)                  \
                                 M(NUMBER, subject))                                               \
    EVENT(36, ROOTS_END, roots_end, M(PLAIN, pause_nanos))                                         \
    EVENT(37, SNAPSHOT, snapshot, )                                                                \
    EVENT(38, SNAPSHOT_END, snapshot_end, M(PLAIN, pause_nanos))                                   \
    EVENT(39, GAP, gap,          M(PLAIN, gap) M(TEXT, text))                                      \
    EVENT(40, CHECKPOINT, checkpoint, )                                                            \
    EVENT(41, CHECK_OBJECT, check_object,                                                          \
                                 M(OBJECT, object) M(OBJECT, mirror) M(PLAIN, flags)               \
                                 M(PLAIN, length) M(PLAIN, index) M(OBJECTS, values))              \
    EVENT(42, CHECKPOINT_END, checkpoint_end, M(PLAIN, pause_nanos))                               \
    EVENT(43, SURVIVORS, survivors, M(OBJECTS, values))                                            \
    EVENT(44, CENSUS, census,    M(PLAIN, pause_nanos))                                            \
    EVENT(45, MEMORY, memory,    M(NUMBER, resident) M(PLAIN, limit) M(PLAIN, heap)                \
                                 M(PLAIN, metaspace) M(PLAIN, direct) M(PLAIN, threads))           \
    EVENT(46, ENTER, enter,      M(KEY, site))                                                     \
    EVENT(47, PARAMETER, parameter, M(KEY, site) M(KEY, index) M(OBJECT, value))                   \
    EVENT(48, LOCAL, local,      M(KEY, site) M(KEY, index) M(OBJECT, value))                      \
    EVENT(49, EXIT, exit,        M(KEY, site))                                                     \
    EVENT(50, RETURN, return,    M(KEY, site) M(OBJECT, value))                                    \
    EVENT(51, UNWIND, unwind,    M(KEY, site))                                                     \
    EVENT(52, ROOT_ADD, root_add, M(KEY, root_kind) M(OBJECT, object) M(OBJECT, loader))           \
    EVENT(53, ROOT_DELETE, root_delete, M(KEY, root_kind) M(OBJECT, object) M(OBJECT, loader))     \
    EVENT(54, CHECK_LOCAL, check_local,                                                            \
                                 M(KEY, site) M(KEY, index) M(OBJECT, value) M(NUMBER, subject)    \
                                 M(PLAIN, depth))
/* clang-format on */

#define INQ_EVENTS(EVENT, M) INQ_DEFINITIONS(EVENT, M) INQ_HAPPENINGS(EVENT, M)
#define INQ_IGNORE_MEMBER(coding, member)

typedef enum inq_kind {
#define INQ_KIND(code, NAME, name, members) INQ_##NAME = (code),
    INQ_EVENTS(INQ_KIND, INQ_IGNORE_MEMBER)
#undef INQ_KIND
} inq_kind;

enum {
    INQ_FIRST_HAPPENING = 16, /* smaller codes are definitions */
    INQ_KIND_LIMIT = 64,
    INQ_VALUES_LIMIT = 1 << 16, /* ids in one event's list */
    INQ_TEXT_LIMIT = 1 << 17,   /* bytes in one text */
};
#define INQ_KIND_BIT(kind) (UINT64_C(1) << (kind))

typedef enum inq_flag {
    INQ_STATIC = 1 << 0,       /* field */
    INQ_VM_OWNED = 1 << 1,     /* field or check_object: the VM writes it out of our sight */
    INQ_REFERENT = 1 << 2,     /* field: Reference.referent, as strong as its object's class says */
    INQ_APPLICATION = 1 << 3,  /* class or method: the application's own code */
    INQ_IS_INTERFACE = 1 << 4, /* class */
    INQ_VIRTUAL = 1 << 5,      /* thread */
} inq_flag;

typedef enum inq_strength {
    INQ_STRONG,
    INQ_SOFT,
    INQ_WEAK,
    INQ_FINAL,
    INQ_PHANTOM,
} inq_strength;

typedef enum inq_root_kind {
    INQ_ROOT_THREAD,
    INQ_ROOT_STACK,
    INQ_ROOT_JNI_LOCAL,
    INQ_ROOT_JNI_GLOBAL,
    INQ_ROOT_MONITOR,
    INQ_ROOT_SYSTEM_CLASS,
    INQ_ROOT_VM,
    INQ_ROOT_CLASS_LOADER, /* only added and deleted: a snapshot has none */
    INQ_ROOT_KIND_COUNT
} inq_root_kind;

/* Why something was not recorded. */
typedef enum inq_gap {
    INQ_GAP_METHOD = 1,     /* a method or class was left as it came */
    INQ_GAP_STACK_OVERFLOW, /* a store may be missing until the next snapshot */
    INQ_GAP_SNAPSHOT,       /* a snapshot was skipped */
    INQ_GAP_OBJECT,         /* an object was used that could not be described */
} inq_gap;

typedef struct inq_objects {
    const inq_object_id *ids;
    uint32_t count;
} inq_objects;

/* Only the members that the table lists for `kind` are meaningful, and the first four. */
typedef struct inq_event {
    inq_kind kind;
    uint64_t number;      /* how many happenings came before */
    uint64_t nanos;       /* the latest time mark, from the start of the recording */
    inq_thread_id thread; /* whose event it is; 0 for the VM's and the recorder's */

    inq_site_id site;    /* where it happened */
    inq_site_id context; /* the nearest frame in the application's own code: `site`, if that is */
    inq_class_id class_id;
    inq_field_id field;
    inq_object_id object;
    inq_object_id value;
    inq_objects values;
    uint32_t index;
    uint32_t length;
    uint64_t size; /* bytes; the reader also works it out for alloc and alloc_array */

    inq_object_id loader;
    inq_object_id mirror;  /* the java.lang.Class object of `object` */
    inq_thread_id subject; /* the thread that the event is about */
    uint32_t root_kind;    /* an inq_root_kind */
    uint32_t root_kinds;   /* a bit for each inq_root_kind that the snapshot replaces */
    uint32_t depth;        /* of a frame, from the top of the JVM's own stack */
    uint32_t gap;          /* an inq_gap */
    uint32_t flags;        /* inq_flag bits */
    uint64_t pause_nanos;

    uint64_t resident, limit, heap, metaspace, direct, threads;

    inq_class_id super_id;
    inq_method_id method;
    uint32_t strength; /* an inq_strength */
    uint32_t element_size, offset, line;
    const char *name, *descriptor, *holder, *file, *text;
} inq_event;

#endif
