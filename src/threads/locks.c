#include "threads/locks.h"

#include "threads/activity.h"

static unsigned innermost_traits(const dump_thread *thread) {
    return thread->stack->depth ? thread->stack->frames[0]->traits : 0;
}

/* The JMX tools have one word for several kinds of wait, and compiled code hides what a thread in
 * Object.wait() waits on: that is then the monitor it took last. */
static void correct_wait(dump_thread *thread) {
    unsigned innermost = innermost_traits(thread);
    bool is_blocked = thread->state == THREAD_BLOCKED;
    if (innermost & FRAME_WAITS && !lock_is_named(thread->awaited) &&
        dump_thread_held_count(thread) && dump_thread_held(thread, 0).depth != HELD_SYNCHRONIZER) {
        thread->awaited = dump_thread_held(thread, 0).name;
        thread->wait = MAX(thread->wait, WAIT_NOTIFY);
    }
    if (thread->wait == WAIT_NOTIFY && is_blocked)
        thread->wait = WAIT_MONITOR;
    else if (thread->wait == WAIT_MONITOR && innermost & FRAME_WAITS && !is_blocked)
        thread->wait = WAIT_NOTIFY; /* JDK 9 to 11 say "re-lock" of every wait */
    else if (thread->wait && thread->wait != WAIT_CLASS && innermost & FRAME_PARKS && !is_blocked)
        thread->wait = WAIT_PARK;
}

/* A thread lists a monitor that wait() has released among those that it has locked. */
static bool really_holds(const dump_thread *thread, held_lock lock) {
    return lock.depth == HELD_SYNCHRONIZER || thread->wait == WAIT_PARK ||
           !lock_equal(lock.name, thread->awaited);
}

/* Some JDKs say "locked" of the monitor that a BLOCKED thread is still trying to enter. */
static bool may_be_entering(const dump_thread *thread, guint index) {
    return index == 0 && thread->state == THREAD_BLOCKED && thread->wait == WAIT_NONE &&
           dump_thread_held(thread, 0).depth == 0;
}

/* From each lock to its owner, or to NULL if two claim it: identity hashes can collide. An
 * object's monitor has nothing to do with what the object is as a synchronizer. */
static GHashTable *find_owners(const thread_dump *dump, bool of_synchronizers) {
    GHashTable *owners = g_hash_table_new(lock_key_hash, lock_keys_equal);
    for (EACH_THREAD(thread, dump->threads)) {
        for (guint i = 0; i < dump_thread_held_count(thread); i++) {
            held_lock *lock = &g_array_index(thread->held, held_lock, i);
            if ((lock->depth == HELD_SYNCHRONIZER) != of_synchronizers ||
                !really_holds(thread, *lock) || may_be_entering(thread, i))
                continue;
            void *owner;
            bool has_rival =
                g_hash_table_lookup_extended(owners, &lock->name, NULL, &owner) && owner != thread;
            g_hash_table_insert(owners, &lock->name, has_rival ? NULL : thread);
        }
    }
    return owners;
}

static void settle_doubtful_monitors(const thread_dump *dump, GHashTable *owners) {
    for (EACH_THREAD(thread, dump->threads)) {
        if (!dump_thread_held_count(thread) || !may_be_entering(thread, 0))
            continue;
        lock_name *lock = &g_array_index(thread->held, held_lock, 0).name;
        if (!g_hash_table_contains(owners, lock)) {
            g_hash_table_insert(owners, lock, thread);
        } else if (g_hash_table_lookup(owners, lock) != thread) {
            thread->wait = WAIT_MONITOR;
            thread->awaited = *lock;
        }
    }
}

/* From the name of each class whose static initializer is running to the thread that runs it. */
static GHashTable *find_initializers(const thread_dump *dump, GPtrArray *threads) {
    GHashTable *by_class = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (EACH_THREAD(thread, dump->threads)) {
        if (!(thread->stack->traits & FRAME_INITIALIZES))
            continue;
        g_ptr_array_add(threads, thread);
        for (unsigned depth = 0; depth < thread->stack->depth; depth++) {
            const java_frame *frame = thread->stack->frames[depth];
            if (frame->traits & FRAME_INITIALIZES)
                g_hash_table_insert(
                    by_class, g_strndup(frame->method, strlen(frame->method) - strlen(".<clinit>")),
                    thread);
        }
    }
    return by_class;
}

/* Where the class is not named, there must be only one other thread that initializes any. */
static dump_thread *only_other(const GPtrArray *initializers, const dump_thread *thread) {
    bool is_one_of_them = thread->stack->traits & FRAME_INITIALIZES;
    if (initializers->len != 1U + is_one_of_them)
        return NULL;
    return initializers->pdata[initializers->pdata[0] == thread];
}

static void find_class_blockers(const thread_dump *dump) {
    g_autoptr(GPtrArray) initializers = g_ptr_array_new();
    g_autoptr(GHashTable) by_class = find_initializers(dump, initializers);
    for (EACH_THREAD(thread, dump->threads)) {
        if (thread->wait != WAIT_CLASS)
            continue;
        dump_thread *blocker = thread->awaited.type
                                   ? g_hash_table_lookup(by_class, thread->awaited.type)
                                   : only_other(initializers, thread);
        thread->blocker = blocker == thread ? NULL : blocker;
        thread->blocker_is_inferred = !thread->awaited.type;
    }
    /* A thread that has claimed a class, but shows no initializer, waits for a supertype. */
    for (EACH_THREAD(thread, dump->threads)) {
        dump_thread *super = thread->wait == WAIT_CLASS ? thread->blocker : NULL;
        if (super && super->wait == WAIT_CLASS && !super->blocker) {
            super->blocker = thread;
            super->blocker_is_inferred = true;
        }
    }
}

void locks_find_blockers(thread_dump *dump) {
    dump->has_locks = !thread_dump_is_sampled(dump);
    for (EACH_THREAD(thread, dump->threads)) {
        correct_wait(thread);
        dump->has_locks |= thread->state != THREAD_UNSTATED; /* they came in the same JDK */
    }
    g_autoptr(GHashTable) monitors = find_owners(dump, false);
    g_autoptr(GHashTable) synchronizers = find_owners(dump, true);
    settle_doubtful_monitors(dump, monitors);
    g_autoptr(GHashTable) by_id = thread_dump_index(dump);
    for (EACH_THREAD(thread, dump->threads)) {
        dump_thread *carried = g_hash_table_lookup(by_id, &thread->carried_id);
        if (carried)
            carried->carrier = thread;
        if (thread->wait != WAIT_MONITOR && thread->wait != WAIT_PARK)
            continue;
        GHashTable *owners = thread->wait == WAIT_PARK ? synchronizers : monitors;
        thread->blocker = thread->owner_id ? g_hash_table_lookup(by_id, &thread->owner_id)
                                           : g_hash_table_lookup(owners, &thread->awaited);
    }
    find_class_blockers(dump);
}

/* A thread waits for at most one other. So a walk from any thread ends at one that waits for none,
 * joins an earlier walk, or meets itself. Each thread is visited twice. */
void locks_follow_chains(thread_dump *dump) {
    static dump_thread on_this_walk;
    for (EACH_THREAD(start, dump->threads)) {
        dump_thread *end = start;
        for (; !end->root && end->blocker; end = end->blocker)
            end->root = &on_this_walk;
        if (end->root == &on_this_walk) {
            g_ptr_array_add(dump->cycles, end);
            for (dump_thread *member = end; !member->is_in_cycle; member = member->blocker) {
                member->is_in_cycle = true;
                member->root = member;
            }
        }
        end->root = end->root ? end->root : end;
        for (dump_thread *each = start; each && each->root == &on_this_walk; each = each->blocker) {
            each->root = end->root;
            end->root->blocked++;
        }
    }
}
