/*
 * The live objects of a replay against those that the JVM strongly reaches at a checkpoint.
 *
 * They must be the same for the program's own classes. For the JDK's they cannot be: JVMTI's walk
 * skips the fields of a java.lang.Class, and no trace shows which constants a class has resolved.
 */
#include "heap/lifetimes.h"
#include "support/jvm.h"

typedef struct reached {
    GArray *targets;

} reached;

typedef struct comparison {
    live_heap *heap;
    GHashTable *reached;     /* by id: what the JVM reaches, through any reference */
    GHashTable *by_mirror;   /* class ids */
    GHashTable *weakly_held; /* the ids of weak and phantom referents */
    GHashTable *allocated;   /* class ids, by object */
    size_t checkpoints, own_objects;
} comparison;

static void free_reached(void *object) {
    g_array_unref(((reached *)object)->targets);
    g_free(object);
}

static void add_reached(comparison *self, const inq_event *event) {
    reached *object = g_hash_table_lookup(self->reached, GSIZE_TO_POINTER(event->object));
    if (!object) {
        object = g_new(reached, 1);
        *object = (reached){g_array_new(FALSE, FALSE, sizeof(inq_object_id))};
        g_hash_table_insert(self->reached, GSIZE_TO_POINTER(event->object), object);
    }
    const live_class *class = &self->heap->classes[GPOINTER_TO_UINT(
        g_hash_table_lookup(self->by_mirror, GSIZE_TO_POINTER(event->mirror)))];
    bool is_weak = class->strength == INQ_WEAK || class->strength == INQ_PHANTOM;
    for (uint32_t i = 0; i < event->values.count; i++) {
        if (is_weak && event->index + i == class->referent_slot)
            g_hash_table_add(self->weakly_held, GSIZE_TO_POINTER(event->values.ids[i]));
        else
            g_array_append_val(object->targets, event->values.ids[i]);
    }
}

/* Adds all that the set strongly reaches in the JVM's graph. */
static void close_set(const comparison *self, GHashTable *set) {
    GQueue queue = G_QUEUE_INIT;
    g_autoptr(GList) members = g_hash_table_get_keys(set);
    for (const GList *each = members; each; each = each->next)
        g_queue_push_tail(&queue, each->data);
    while (queue.length) {
        const reached *object = g_hash_table_lookup(self->reached, g_queue_pop_head(&queue));
        for (guint i = 0; object && i < object->targets->len; i++) {
            void *target = GSIZE_TO_POINTER(g_array_index(object->targets, inq_object_id, i));
            if (target && g_hash_table_add(set, target))
                g_queue_push_tail(&queue, target);
        }
    }
}

/* What no weak referent leads to is strongly reached, and so is all that it leads to. */
static GHashTable *strongly_reached(const comparison *self) {
    close_set(self, self->weakly_held);
    GHashTable *strong = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) all = g_hash_table_get_keys(self->reached);
    for (const GList *each = all; each; each = each->next) {
        if (!g_hash_table_contains(self->weakly_held, each->data))
            g_hash_table_add(strong, each->data);
    }
    close_set(self, strong);
    return strong;
}

static bool is_own(const comparison *self, inq_class_id class_id) {
    const char *name = inq_trace_class(self->heap->trace, class_id)->name;
    return g_str_has_prefix(name, "Reachable") || g_str_has_prefix(name, "org.h2.");
}

static void compare(comparison *self) {
    const live_heap *heap = self->heap;
    g_autoptr(GHashTable) strong = strongly_reached(self);
    size_t only_ours = 0;
    for (size_t i = 0; i < heap->count; i++) {
        const live_object *object = &heap->objects[heap->order[i]];
        bool is_shared = g_hash_table_remove(strong, GSIZE_TO_POINTER(object->id));
        if (!is_shared && is_own(self, object->class_id))
            g_error("the JVM does not reach a %s",
                    inq_trace_class(heap->trace, object->class_id)->name);
        only_ours += !is_shared;
        self->own_objects += is_own(self, object->class_id);
    }
    g_autoptr(GList) only_theirs = g_hash_table_get_keys(strong);
    size_t missing = 0;
    for (const GList *each = only_theirs; each; each = each->next) {
        inq_class_id class_id = GPOINTER_TO_UINT(g_hash_table_lookup(self->allocated, each->data));
        if (is_own(self, class_id))
            g_error("a %s died too early", inq_trace_class(heap->trace, class_id)->name);
        missing += class_id != 0;
    }
    g_test_message("%zu live; %zu only here, %zu allocated ones only in the JVM", heap->count,
                   only_ours, missing);
    g_assert_cmpuint(only_ours, <, heap->count / 20);
    g_assert_cmpuint(missing, <, heap->count / 200);
    self->checkpoints++;
}

static void note(comparison *self, const inq_event *event) {
    void *id = GSIZE_TO_POINTER(event->object), *class_id = GUINT_TO_POINTER(event->class_id);
    if (event->kind == INQ_ALLOC || event->kind == INQ_ALLOC_ARRAY)
        g_hash_table_insert(self->allocated, id, class_id);
    if (event->kind == INQ_CLASS_LOAD)
        g_hash_table_insert(self->by_mirror, id, class_id);
    if (event->kind == INQ_CHECK_OBJECT)
        add_reached(self, event);
    if (event->kind == INQ_CHECKPOINT) {
        g_hash_table_remove_all(self->reached);
        g_hash_table_remove_all(self->weakly_held);
    }
}

static bool is_movement(const inq_event *event) {
    return event->thread && ((event->kind >= INQ_ALLOC && event->kind <= INQ_REFERENT_CLEAR) ||
                             event->kind == INQ_THREAD_END);
}

/* The numbers of the checkpoints' ends for which the program stood still: from before the snapshot
 * of the roots until a thread that was stopped in a hook would have made its record. */
static GHashTable *find_still_checkpoints(inq_trace *trace) {
    const uint64_t settling = 50000000;
    GHashTable *still = g_hash_table_new(NULL, NULL);
    uint64_t roots_nanos = 0, moved_nanos = 0, end_nanos = 0, end = 0;
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        if (event->kind == INQ_ROOTS)
            roots_nanos = event->nanos;
        if (event->kind == INQ_CHECKPOINT_END && moved_nanos < roots_nanos) {
            end = event->number;
            end_nanos = event->nanos;
            g_hash_table_add(still, GSIZE_TO_POINTER(end));
        }
        if (!is_movement(event))
            continue;
        moved_nanos = event->nanos;
        if (moved_nanos < end_nanos + settling)
            g_hash_table_remove(still, GSIZE_TO_POINTER(end));
    }
    return still;
}

static void expect_agreement(const char *options, words arguments, size_t fewest_checkpoints) {
    inq_trace *trace = inq_trace_open(record_java(options, arguments).trace);
    g_autoptr(GHashTable) still = find_still_checkpoints(trace);
    g_autoptr(future) known = future_scan(trace, NULL);
    g_autoptr(live_heap) heap = live_heap_new(trace, known);
    g_autoptr(GHashTable) all = g_hash_table_new_full(NULL, NULL, NULL, free_reached);
    g_autoptr(GHashTable) by_mirror = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) weakly_held = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) allocated = g_hash_table_new(NULL, NULL);
    comparison self = {heap, all, by_mirror, weakly_held, .allocated = allocated};
    lifetimes replay = {.heap = heap};

    for (const inq_event *event; (event = inq_trace_next(trace));) {
        lifetimes_apply(&replay, event);
        note(&self, event);
        if (event->kind == INQ_CHECKPOINT_END &&
            g_hash_table_contains(still, GSIZE_TO_POINTER(event->number))) {
            lifetimes_collect(&replay);
            compare(&self);
        }
    }
    g_assert_cmpuint(self.checkpoints, >=, fewest_checkpoints);
    g_assert_cmpuint(self.own_objects, >, 500);
    inq_trace_close(trace);
}

static void test_heap_level(void) {
    expect_agreement("verify=150", WORDS("Reachable"), 2);
}

static void test_frames_level(void) {
    expect_agreement("verify=150,level=frames", WORDS("Reachable"), 2);
}

static void test_database(void) {
    expect_agreement("verify=60000", WORDS("-cp", WORKLOADS, "H2", "1"), 1);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/reachability/heap-level", test_heap_level);
    g_test_add_func("/reachability/frames-level", test_frames_level);
    if (g_test_slow())
        g_test_add_func("/reachability/database", test_database);
    return g_test_run();
}
