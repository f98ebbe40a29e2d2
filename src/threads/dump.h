/* What thread dumps say, in whichever dialect. Texts and stacks belong to the set's store. */
#ifndef INQUEST_THREADS_DUMP_H
#define INQUEST_THREADS_DUMP_H

#include "process/each.h"
#include "threads/stacks.h"

typedef enum thread_state {
    THREAD_UNSTATED,
    THREAD_NEW,
    THREAD_RUNNABLE,
    THREAD_BLOCKED,
    THREAD_WAITING,
    THREAD_TIMED_WAITING,
    THREAD_TERMINATED,
} thread_state;

/* java.lang.Thread.State's name for it, or NULL. */
const char *thread_state_name(thread_state state);
thread_state thread_state_named(slice name);

/* The number is an address or an identity hash. A class's initialization has only the type. */
typedef struct lock_name {
    uint64_t number;
    const char *type;
} lock_name;

static inline bool lock_is_named(lock_name lock) {
    return lock.number || lock.type;
}

static inline bool lock_equal(lock_name a, lock_name b) {
    return a.number == b.number && a.type == b.type;
}

/* For hash tables whose keys point to ids or addresses, or to lock_names. */
guint dump_number_hash(const void *number);
guint lock_key_hash(const void *lock);
gboolean lock_keys_equal(const void *a, const void *b);

enum {
    HELD_SYNCHRONIZER = -1
};

typedef struct held_lock {
    lock_name name;
    int depth; /* of the frame that took the monitor, or HELD_SYNCHRONIZER */
} held_lock;

typedef enum wait_kind {
    WAIT_NONE,
    WAIT_NOTIFY,  /* in Object.wait(), having released the monitor */
    WAIT_PARK,    /* for a lock of java.util.concurrent, or for a condition, a future... */
    WAIT_MONITOR, /* to enter it */
    WAIT_CLASS,   /* for another thread to initialize it */
} wait_kind;

typedef enum thread_activity {
    DOING_NOTHING, /* it has no Java frames */
    DOING_IDLE,
    DOING_RUN,
    DOING_NETWORK,
    DOING_LOCK,
    DOING_CONNECTION, /* waits for one from a pool */
    DOING_PERMIT,     /* or for room in a queue */
    DOING_RESULT,     /* of another task */
    DOING_SLEEP,
    DOING_WAIT,
    DOING_CARRY,
} thread_activity;

typedef struct dump_thread dump_thread;
struct dump_thread {
    const char *name;
    uint64_t id, os_id, address; /* Java's, the system's and the VM's; 0 if unknown */
    uint64_t line;
    int64_t cpu_nanos, age_nanos; /* negative if unknown */
    thread_state state;
    bool is_java, is_virtual, is_daemon;
    bool is_unlisted; /* a virtual thread that appears only under its carrier */
    const java_stack *stack;
    wait_kind wait;
    lock_name awaited;
    uint64_t owner_id;   /* of what it waits for, where the dump says so outright */
    uint64_t carried_id; /* of the virtual thread that it carries */
    GArray *held;        /* of held_lock, innermost first and synchronizers last; or NULL */

    /* The rest is worked out afterwards. */
    const char *pool, *family; /* its name, with a * for the last number or for each */
    thread_activity activity;
    dump_thread *carrier;
    dump_thread *blocker; /* holds what it waits for */
    bool blocker_is_inferred;
    dump_thread *root; /* where its chain of blockers ends, or enters a cycle */
    unsigned blocked;  /* how many threads have it as their root */
    bool is_in_cycle;
    bool is_explained;    /* by a finding */
    dump_thread *earlier; /* itself, in the dump before */
};

dump_thread *dump_thread_new(void);
void dump_thread_free(dump_thread *thread);
void dump_thread_hold(dump_thread *thread, lock_name lock, int depth);

static inline guint dump_thread_held_count(const dump_thread *thread) {
    return thread->held ? thread->held->len : 0;
}

static inline held_lock dump_thread_held(const dump_thread *thread, guint index) {
    return g_array_index(thread->held, held_lock, index);
}

/* For a walk down the stack, and then HELD_SYNCHRONIZER: gives each lock taken up to that depth.
 * `next` starts at 0. NULL when there are no more so far. */
const held_lock *dump_thread_next_held(const dump_thread *thread, int depth, guint *next);

typedef enum dump_dialect {
    DUMP_HOTSPOT,
    DUMP_VISUALVM,
    DUMP_JCONSOLE,
    DUMP_THREAD_INFO,
    DUMP_ACTUATOR,
    DUMP_JAVACORE,
    DUMP_FILE_TEXT, /* Thread.dump_to_file */
    DUMP_FILE_JSON,
} dump_dialect;

const char *dump_dialect_name(dump_dialect dialect);

typedef struct thread_dump {
    const char *file;
    uint64_t line;
    dump_dialect dialect;
    const char *vm;   /* as the dump describes it, or NULL */
    const char *time; /* likewise */
    int64_t micros;   /* that time, taken for UTC if it has no zone; 0 if unknown */
    uint64_t pid;
    bool is_cut;
    bool lists_synchronizers; /* as with jstack -l */
    bool is_merged;           /* with the virtual threads of a Thread.dump_to_file */
    unsigned reported_deadlocks;
    GPtrArray *threads;

    /* The rest is worked out afterwards. */
    bool has_locks;                      /* it would show them, if there were any */
    GPtrArray *cycles;                   /* one thread of each */
    struct thread_dump *earlier, *later; /* of the same JVM */
} thread_dump;

/* The end of `vm`, from the version number on. */
slice thread_dump_version(const thread_dump *dump);

/* Whether it was taken a thread at a time, while the others ran on. */
static inline bool thread_dump_is_sampled(const thread_dump *dump) {
    return dump->dialect == DUMP_FILE_TEXT || dump->dialect == DUMP_FILE_JSON;
}

static inline bool thread_dump_lists_virtual_threads(const thread_dump *dump) {
    return thread_dump_is_sampled(dump) || dump->is_merged;
}

/* for (EACH_THREAD(thread, threads)), over a GPtrArray. */
#define EACH_THREAD(thread, array) EACH_OF(dump_thread, thread, array)

/* Whether its JVM uses virtual threads, be they listed or not. */
bool thread_dump_has_virtual_threads(const thread_dump *dump);

/* From the address of a Java id to its thread. */
GHashTable *thread_dump_index(const thread_dump *dump);

typedef struct dump_set {
    GPtrArray *dumps;
    stack_store *store;
} dump_set;

dump_set *dump_set_new(void);
void dump_set_free(dump_set *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dump_set, dump_set_free)
thread_dump *dump_set_add(dump_set *set, const char *file, uint64_t line, dump_dialect dialect);
/* Does nothing unless the text is a date and time, and says whether it is. */
bool dump_set_time(dump_set *set, thread_dump *dump, slice text);

#endif
