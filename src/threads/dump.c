#include "threads/dump.h"

#include <xxhash.h>

static const char *const state_names[] = {
    NULL, "NEW", "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING", "TERMINATED",
};

const char *thread_state_name(thread_state state) {
    return state_names[state];
}

thread_state thread_state_named(slice name) {
    thread_state state = THREAD_TERMINATED;
    while (state != THREAD_UNSTATED && !slice_is(name, state_names[state]))
        state--;
    return state;
}

/* GLib's own looks only at the lower half. */
guint dump_number_hash(const void *number) {
    return (guint)XXH3_64bits(number, sizeof(uint64_t));
}

guint lock_key_hash(const void *lock) {
    const lock_name *name = lock;
    return dump_number_hash(&name->number) ^ g_direct_hash(name->type);
}

gboolean lock_keys_equal(const void *a, const void *b) {
    return lock_equal(*(const lock_name *)a, *(const lock_name *)b);
}

dump_thread *dump_thread_new(void) {
    dump_thread *thread = g_new(dump_thread, 1);
    *thread = (dump_thread){.name = "", .cpu_nanos = -1, .age_nanos = -1};
    return thread;
}

void dump_thread_free(dump_thread *thread) {
    if (thread && thread->held)
        g_array_unref(thread->held);
    g_free(thread);
}

void dump_thread_hold(dump_thread *thread, lock_name lock, int depth) {
    if (!thread->held)
        thread->held = g_array_new(FALSE, FALSE, sizeof(held_lock));
    g_array_append_vals(thread->held, &(held_lock){lock, depth}, 1);
}

const held_lock *dump_thread_next_held(const dump_thread *thread, int depth, guint *next) {
    if (*next == dump_thread_held_count(thread) ||
        (unsigned)dump_thread_held(thread, *next).depth > (unsigned)depth)
        return NULL;
    return &g_array_index(thread->held, held_lock, (*next)++);
}

const char *dump_dialect_name(dump_dialect dialect) {
    static const char *const names[] = {
        [DUMP_HOTSPOT] = "hotspot_text",        [DUMP_VISUALVM] = "visualvm_jmx",
        [DUMP_JCONSOLE] = "jconsole_jmx",       [DUMP_THREAD_INFO] = "thread_info",
        [DUMP_ACTUATOR] = "actuator_json",      [DUMP_JAVACORE] = "javacore",
        [DUMP_FILE_TEXT] = "dump_to_file_text", [DUMP_FILE_JSON] = "json",
    };
    return names[dialect];
}

slice thread_dump_version(const thread_dump *dump) {
    slice vm = slice_of(dump->vm ? dump->vm : "");
    slice_cut(&vm, "VM ", NULL);
    slice_skip(&vm, "(");
    return vm;
}

/* The first virtual thread starts an unparker or, from JDK 24 on, an unblocker. */
bool thread_dump_has_virtual_threads(const thread_dump *dump) {
    for (EACH_THREAD(thread, dump->threads)) {
        if (thread->is_virtual || thread->activity == DOING_CARRY ||
            g_str_has_prefix(thread->name, "VirtualThread-un"))
            return true;
    }
    return false;
}

GHashTable *thread_dump_index(const thread_dump *dump) {
    GHashTable *by_id = g_hash_table_new(dump_number_hash, g_int64_equal);
    for (EACH_THREAD(thread, dump->threads)) {
        if (thread->id)
            g_hash_table_insert(by_id, &thread->id, thread);
    }
    return by_id;
}

static void free_dump(void *data) {
    thread_dump *dump = data;
    g_ptr_array_unref(dump->threads);
    g_ptr_array_unref(dump->cycles);
    g_free(dump);
}

dump_set *dump_set_new(void) {
    dump_set *set = g_new(dump_set, 1);
    *set = (dump_set){g_ptr_array_new_with_free_func(free_dump), stack_store_new()};
    return set;
}

void dump_set_free(dump_set *set) {
    g_ptr_array_unref(set->dumps);
    stack_store_free(set->store);
    g_free(set);
}

thread_dump *dump_set_add(dump_set *set, const char *file, uint64_t line, dump_dialect dialect) {
    thread_dump *dump = g_new(thread_dump, 1);
    *dump = (thread_dump){
        .file = stack_store_text(set->store, slice_of(file)),
        .line = line,
        .dialect = dialect,
        .threads = g_ptr_array_new_with_free_func((GDestroyNotify)dump_thread_free),
        .cycles = g_ptr_array_new(),
    };
    g_ptr_array_add(set->dumps, dump);
    return dump;
}

bool dump_set_time(dump_set *set, thread_dump *dump, slice text) {
    if (text.length < strlen("2025-11-12 23:09:05") || text.length > 40 || text.start[4] != '-')
        return false;
    g_autofree char *iso = slice_dup(text);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(iso, utc);
    if (!time)
        return false;
    dump->time = stack_store_text(set->store, text);
    dump->micros = g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
    return true;
}
