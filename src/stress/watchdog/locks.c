/* From the futex that a thread sleeps on to glibc's lock around it, and to its holder. */
#include "binary/variables.h"
#include "crash/core/stack.h"
#include "crash/log.h"
#include "stress/watchdog/scene.h"

#include <linux/futex.h>
#include <pthread.h>

enum {
    CONTENDED = 2 /* a plain mutex's word while someone waits */
};

static scene_thread *thread_of(const scene_process *process, pid_t id) {
    for (EACH_OF(scene_thread, each, process->threads)) {
        if (each->about.id == id)
            return each;
    }
    return NULL;
}

/* Whether the program called a function with one of these in its name. */
static bool is_within(const scene_thread *thread, const char *names) {
    for (EACH_ITEM(scene_frame, frame, thread->frames)) {
        if (frame->is_own)
            break;
        if (crash_has_any(frame->function, names))
            return true;
    }
    return false;
}

/* A stripped libc has no names for most of its locking, so the shape of the data must do. */
static bool find_mutex(scene_thread *thread) {
    const futex_wait *futex = &thread->about.futex;
    pthread_mutex_t mutex;
    if (!image_read(thread->process->memory, futex->address, &mutex, sizeof mutex))
        return false;
    unsigned word = (unsigned)mutex.__data.__lock;
    pid_t owner = mutex.__data.__owner;
    bool word_names_owner = futex->inherits_priority || (word & FUTEX_WAITERS && owner &&
                                                         (pid_t)(word & FUTEX_TID_MASK) == owner);
    bool is_plain = futex->expected == CONTENDED && mutex.__data.__nusers > 0 &&
                    thread_of(thread->process, owner);
    if (!word_names_owner && !is_plain && !is_within(thread, "pthread_mutex_"))
        return false;
    thread->holder_id = word_names_owner ? (pid_t)(word & FUTEX_TID_MASK) : owner;
    return true;
}

/* It has two futexes, side by side. Only a writer leaves its id. */
static void find_writer(scene_thread *thread) {
    pthread_rwlock_t lock;
    thread->lock_address =
        (thread->lock_address & ~(uint64_t)7) - offsetof(pthread_rwlock_t, __data.__wrphase_futex);
    if (image_read(thread->process->memory, thread->lock_address, &lock, sizeof lock))
        thread->holder_id = lock.__data.__cur_writer;
}

static lock_kind find_lock(scene_thread *thread) {
    const futex_wait *futex = &thread->about.futex;
    thread->lock_address = futex->address;
    /* The kernel clears a thread's id when it ends, and wakes who waits on that. */
    if (!futex->is_private && thread_of(thread->process, (pid_t)futex->expected)) {
        thread->holder_id = (pid_t)futex->expected;
        return LOCK_THREAD;
    }
    if (is_within(thread, "pthread_rwlock_")) {
        find_writer(thread);
        return LOCK_READ_WRITE;
    }
    if (find_mutex(thread))
        return LOCK_MUTEX;
    return is_within(thread, "pthread_cond_") ? LOCK_CONDITION : LOCK_FUTEX;
}

/* A wait that will time out closes no cycle. */
static bool is_in_cycle(const scene_thread *start) {
    const scene_thread *at = start;
    for (guint steps = start->process->threads->len; steps--;) {
        if (at->about.futex.has_timeout || !(at = at->holder))
            return false;
        if (at == start)
            return true;
    }
    return false;
}

void scene_find_locks(scene_process *process) {
    for (EACH_OF(scene_thread, thread, process->threads)) {
        if (thread->about.wait != TASK_FUTEX)
            continue;
        thread->lock = process->memory ? find_lock(thread) : LOCK_FUTEX;
        thread->holder = thread_of(process, thread->holder_id);
    }
    for (EACH_OF(scene_thread, thread, process->threads))
        thread->is_in_cycle = is_in_cycle(thread);
}

void scene_name_locks(watchdog_scene *self, scene_process *process) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (EACH_OF(scene_thread, thread, process->threads)) {
        if (!process->memory || thread->lock == LOCK_NONE || thread->lock == LOCK_THREAD ||
            g_hash_table_lookup_extended(names, &thread->lock_address, NULL,
                                         (void **)&thread->lock_name))
            continue;
        g_autofree char *name =
            variable_at(process->memory, process->reader->names, thread->lock_address);
        /* Where in a condition variable its futex lies is of no interest. */
        if (name && thread->lock == LOCK_CONDITION)
            name[strcspn(name, "+")] = '\0';
        thread->lock_name = scene_keep(self, name);
        g_hash_table_insert(names, &thread->lock_address, (void *)thread->lock_name);
    }
}
