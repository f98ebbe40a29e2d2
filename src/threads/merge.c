#include "threads/merge.h"

enum {
    SAME_MOMENT_SECONDS = 30,
    ZONE_SECONDS = 15 * 60, /* every time zone is a multiple of this from UTC */
};

bool merge_is_possible(const thread_dump *print, const thread_dump *file) {
    int64_t seconds = ABS(file->micros - print->micros) / G_USEC_PER_SEC % ZONE_SECONDS;
    return print->dialect == DUMP_HOTSPOT && !print->is_merged && thread_dump_is_sampled(file) &&
           print->file == file->file && print->pid && print->pid == file->pid &&
           MIN(seconds, ZONE_SECONDS - seconds) <= SAME_MOMENT_SECONDS;
}

void merge_dumps(thread_dump *print, thread_dump *file) {
    g_autoptr(GHashTable) known = thread_dump_index(print);
    g_autoptr(GHashTable) peers = g_hash_table_new(lock_key_hash, lock_keys_equal);
    for (EACH_THREAD(thread, file->threads)) {
        dump_thread *twin = g_hash_table_lookup(known, &thread->id);
        if (twin && twin->blocker && thread->wait == twin->wait && !thread->blocker &&
            lock_is_named(thread->awaited))
            g_hash_table_insert(peers, &thread->awaited, twin);
    }
    for (EACH_THREAD(thread, file->threads)) {
        dump_thread *twin = g_hash_table_lookup(known, &thread->id);
        dump_thread *blocker = thread->blocker;
        const dump_thread *peer = g_hash_table_lookup(peers, &thread->awaited);
        if (blocker && g_hash_table_contains(known, &blocker->id))
            blocker = g_hash_table_lookup(known, &blocker->id);
        else if (blocker && !blocker->is_virtual)
            blocker = NULL; /* it started between the two */
        thread->blocker = blocker ? blocker : peer ? peer->blocker : NULL;
        if (twin && !twin->blocker && twin->wait == thread->wait)
            twin->blocker = thread->blocker;
        if (twin && twin->is_unlisted) {
            twin->name = thread->name;
            twin->state = thread->state;
            twin->is_unlisted = false;
        }
    }
    for (guint i = 0; i < file->threads->len; i++) {
        dump_thread *thread = file->threads->pdata[i];
        thread->carrier = NULL;
        if (thread->is_virtual && !g_hash_table_contains(known, &thread->id))
            g_ptr_array_add(print->threads, g_steal_pointer(&file->threads->pdata[i]));
    }
    g_autoptr(GHashTable) all = thread_dump_index(print);
    for (EACH_THREAD(thread, print->threads)) {
        dump_thread *carried = g_hash_table_lookup(all, &thread->carried_id);
        if (carried)
            carried->carrier = thread;
    }
    print->is_merged = true;
    print->is_cut |= file->is_cut;
}
