/* Who waits for whom, for the page to draw. */
#include "threads/findings.h"

enum {
    MOST_NODES = 150
};

typedef struct lock_graph {
    inquiry *words;
    report_graph *drawing;
    GHashTable *nodes; /* from a thread to its node's number */
} lock_graph;

static size_t node_of(lock_graph *graph, const dump_thread *thread) {
    void *number;
    if (g_hash_table_lookup_extended(graph->nodes, thread, NULL, &number))
        return GPOINTER_TO_SIZE(number);
    size_t node = report_add_node(graph->drawing,
                                  say(graph->words, "%s\n%s", say_thread(graph->words, thread),
                                      say_site(graph->words, thread)),
                                  thread->is_in_cycle ? REPORT_ALARM
                                  : thread->blocker   ? REPORT_PLAIN
                                                      : REPORT_BLACK);
    g_hash_table_insert(graph->nodes, (void *)thread, GSIZE_TO_POINTER(node));
    return node;
}

static const void *key_of_blocker(const dump_thread *thread) {
    return thread->blocker;
}

/* Of the threads that wait for one thread, those that block nobody share a node for each lock. */
static void draw_waiters(lock_graph *graph, const GPtrArray *waiters, GHashTable *blockers) {
    inquiry *words = graph->words;
    size_t to = node_of(graph, ((dump_thread *)waiters->pdata[0])->blocker);
    g_autoptr(GHashTable) by_lock = g_hash_table_new_full(lock_key_hash, lock_keys_equal, NULL,
                                                          (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) crowds = g_ptr_array_new();
    for (EACH_THREAD(waiter, waiters)) {
        if (g_hash_table_contains(blockers, waiter)) {
            if (g_hash_table_size(graph->nodes) < MOST_NODES)
                report_add_edge(graph->drawing, node_of(graph, waiter), to,
                                say_awaited(words, waiter),
                                waiter->is_in_cycle ? REPORT_ALARM : REPORT_PLAIN);
            continue;
        }
        if (!g_hash_table_contains(by_lock, &waiter->awaited)) {
            g_ptr_array_add(crowds, g_ptr_array_new());
            g_hash_table_insert(by_lock, &waiter->awaited, crowds->pdata[crowds->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_lock, &waiter->awaited), waiter);
    }
    for (guint i = 0; i < MIN(crowds->len, MOST_OF_A_KIND); i++) {
        const GPtrArray *crowd = crowds->pdata[i];
        const dump_thread *first = crowd->pdata[0];
        const char *who =
            crowd->len == 1 ? say_thread(words, first) : say_count(words, crowd->len, "thread");
        size_t from = report_add_node(
            graph->drawing, say(words, "%s\n%s", who, say_site(words, first)), REPORT_PLAIN);
        report_add_edge(graph->drawing, from, to, say_awaited(words, first), REPORT_PLAIN);
    }
}

void show_lock_graph(inquiry *self, report *out) {
    g_autoptr(GPtrArray) groups = groups_by(self->dump->threads, key_of_blocker);
    if (groups->len == 0)
        return;
    g_autoptr(GHashTable) blockers = g_hash_table_new(NULL, NULL);
    for (EACH_THREAD(thread, self->dump->threads))
        g_hash_table_add(blockers, thread->blocker);
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    lock_graph graph = {self, report_add_graph(out, "lock_graph", "Who waits for whom"), nodes};
    guint drawn = 0;
    for (; drawn < groups->len && g_hash_table_size(nodes) < MOST_NODES; drawn++)
        draw_waiters(&graph, groups->pdata[drawn], blockers);
    if (drawn < groups->len)
        report_add_note(self->out, "The lock graph shows the %u most awaited of %u threads.", drawn,
                        groups->len);
}
