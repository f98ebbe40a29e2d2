/* Death times against an oracle that traces the whole heap after every event. */
#include "handmade_trace.h"
#include "heap/bookmark.h"
#include "heap/moment.h"
#include "heap/sieve.h"
#include "inquest/heap.h"

#include <signal.h>
#include <sys/resource.h>

/* clang-format off */
enum { CLASS_CLASS = OBJECT_ARRAY + 1, WEAK, SOFT, PLUGIN };     /* classes */
enum { WEAK_REFERENT = NEXT + 1, SOFT_REFERENT, PLUGIN_STATIC }; /* fields */
enum { MIRROR = 1, LOADER };                                     /* objects */
enum { SLOTS = 3, LOCALS = 2, DEPTH = 4, SNAPSHOT_ROOTS = 3, RECENT = 12 };
/* clang-format on */

#define ALIVE UINT64_MAX

typedef struct model_object {
    inq_class_id class_id;
    inq_object_id slots[SLOTS];
    uint64_t last_named, died, marked_at;
    int added; /* as a root */
} model_object;

typedef struct model_thread {
    size_t depth;
    inq_object_id locals[DEPTH][LOCALS];
} model_thread;

typedef struct model {
    GRand *random;
    GArray *events; /* of inq_event; a copy's values are `value` and `loader` */
    GArray *objects;
    model_thread threads[2];
    inq_object_id roots[SNAPSHOT_ROOTS], next_roots[SNAPSHOT_ROOTS];
    size_t next_root_count;
    bool is_loaded;
} model;

static model_object *object_at(const model *m, inq_object_id id) {
    return &g_array_index(m->objects, model_object, id);
}

static uint32_t below(model *m, uint32_t limit) {
    return (uint32_t)g_rand_int_range(m->random, 0, (int)limit);
}

#define ADD(m, KIND, ...)                                                                          \
    g_array_append_vals((m)->events, &(inq_event){.kind = INQ_##KIND, __VA_ARGS__}, 1)

static void add_object(model *m, inq_class_id class_id) {
    inq_event event = {class_id == OBJECT_ARRAY ? INQ_ALLOC_ARRAY : INQ_ALLOC, .class_id = class_id,
                       .object = m->objects->len, .length = SLOTS};
    g_array_append_val(m->events, event);
    g_array_append_vals(m->objects, &(model_object){class_id, .died = ALIVE}, 1);
}

/* Mostly a recent object, and now and then one that has long seemed dead. */
static inq_object_id any_object(model *m) {
    uint32_t count = m->objects->len - 1;
    return count - below(m, below(m, 2000) ? MIN(count, RECENT) : count);
}

static inq_object_id any_value(model *m) {
    return below(m, 4) ? any_object(m) : 0;
}

static void add_store(model *m) {
    static const inq_field_id fields[] = {[ORDER] = NEXT,
                                          [CLASS_CLASS] = PLUGIN_STATIC,
                                          [WEAK] = WEAK_REFERENT,
                                          [SOFT] = SOFT_REFERENT,
                                          [PLUGIN] = 0};
    inq_object_id holder = any_object(m);
    inq_class_id class_id = object_at(m, holder)->class_id;
    inq_object_id value = any_value(m), second = any_value(m);
    if (class_id == OBJECT_ARRAY && below(m, 4))
        ADD(m, STORE_ELEMENT, .object = holder, .index = below(m, SLOTS), .value = value);
    else if (class_id == OBJECT_ARRAY)
        ADD(m, COPY, .object = holder, .index = 1, .value = value, .loader = second);
    else if ((class_id == WEAK || class_id == SOFT) && !value)
        ADD(m, REFERENT_CLEAR, .object = holder, .field = fields[class_id]);
    else if (fields[class_id])
        ADD(m, STORE, .object = holder, .field = fields[class_id], .value = value);
}

static void add_frame_event(model *m, size_t *depth) {
    uint32_t choice = below(m, 4);
    if (*depth == 0 || (choice == 0 && *depth < DEPTH)) {
        ADD(m, ENTER, .site = CHECKOUT_10);
        ++*depth;
    } else if (choice == 1) {
        ADD(m, RETURN, .site = CHECKOUT_20, .value = any_value(m));
        --*depth;
    } else {
        ADD(m, LOCAL, .site = CHECKOUT_20, .index = below(m, LOCALS), .value = any_value(m));
    }
}

static void add_snapshot(model *m) {
    ADD(m, ROOTS, .root_kinds = 1 << INQ_ROOT_JNI_LOCAL);
    for (int i = 0; i < SNAPSHOT_ROOTS; i++)
        ADD(m, ROOT, .root_kind = INQ_ROOT_JNI_LOCAL, .object = any_object(m), .subject = MAIN);
    ADD(m, ROOTS_END, .pause_nanos = 1);
}

/* A class with a static, whose loader keeps it, and whose instances come in the first half. */
static void invent(model *m, guint count) {
    static const inq_class_id classes[] = {ORDER, ORDER, OBJECT_ARRAY, OBJECT_ARRAY,
                                           WEAK,  SOFT,  PLUGIN};
    add_object(m, CLASS_CLASS);
    add_object(m, ORDER);
    ADD(m, CLASS_LOAD, .class_id = PLUGIN, .object = MIRROR, .loader = LOADER);
    ADD(m, ROOT_ADD, .root_kind = INQ_ROOT_CLASS_LOADER, .object = MIRROR, .loader = LOADER);
    size_t depths[2] = {0}, thread = 0;
    inq_object_id added = 0;
    while (m->events->len < count) {
        uint32_t choice = below(m, 100);
        if (choice < 35) {
            add_object(m, classes[below(m, G_N_ELEMENTS(classes) - (m->events->len > count / 2))]);
        } else if (choice < 75) {
            add_store(m);
        } else if (choice < 95) {
            add_frame_event(m, &depths[thread]);
        } else if (choice < 97) {
            thread = !thread;
            ADD(m, SWITCH, .thread = thread ? WORKER : MAIN);
        } else if (choice < 98) {
            add_snapshot(m);
        } else if (added) {
            ADD(m, ROOT_DELETE, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = added);
            added = 0;
        } else {
            added = any_object(m);
            ADD(m, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = added);
        }
    }
}

static const char *write_trace(const model *m) {
    const char *path = scratch_path("random.inq");
    trace_writer *to = begin_trace(path);
    EMIT(to, CLASS, .class_id = CLASS_CLASS, .descriptor = "Ljava/lang/Class;", .size = 96);
    EMIT(to, CLASS, .class_id = WEAK, .descriptor = "LWeak;", .size = 32, .strength = INQ_WEAK);
    EMIT(to, CLASS, .class_id = SOFT, .descriptor = "LSoft;", .size = 32, .strength = INQ_SOFT);
    EMIT(to, CLASS, .class_id = PLUGIN, .descriptor = "LPlugin;", .size = 16);
    for (inq_class_id id = WEAK; id <= PLUGIN; id++)
        EMIT(to, FIELD, .field = WEAK_REFERENT + id - WEAK, .class_id = id, .name = "held",
             .descriptor = "Ljava/lang/Object;", .flags = id == PLUGIN ? INQ_STATIC : INQ_REFERENT);
    for (guint i = 0; i < m->events->len; i++) {
        inq_event event = g_array_index(m->events, inq_event, i);
        inq_object_id values[] = {event.value, event.loader};
        event.values = (inq_objects){values, G_N_ELEMENTS(values)};
        trace_write(to, &event);
    }
    end_trace(to);
    return path;
}

static void apply(model *m, const inq_event *event, model_thread **thread) {
    model_object *object = object_at(m, event->object);
    switch (event->kind) {
    case INQ_COPY:
        object->slots[event->index + 1] = event->loader;
        /* fall through */
    case INQ_STORE:
    case INQ_STORE_ELEMENT:
    case INQ_REFERENT_CLEAR:
        object->slots[event->index] = event->value;
        break;
    case INQ_SWITCH:
        *thread = &m->threads[event->thread == WORKER];
        break;
    case INQ_ENTER:
        (*thread)->depth++;
        break;
    case INQ_LOCAL:
        (*thread)->locals[(*thread)->depth - 1][event->index] = event->value;
        break;
    case INQ_RETURN:
        memset((*thread)->locals[--(*thread)->depth], 0, sizeof(*thread)->locals[0]);
        break;
    case INQ_ROOT:
        m->next_roots[m->next_root_count++] = event->object;
        break;
    case INQ_ROOTS_END:
        memcpy(m->roots, m->next_roots, sizeof m->roots);
        m->next_root_count = 0;
        break;
    case INQ_ROOT_ADD:
    case INQ_ROOT_DELETE:
        object->added += event->loader ? 0 : event->kind == INQ_ROOT_ADD ? 1 : -1;
        m->is_loaded = true;
        break;
    default:
        break;
    }
}

static void mark(const model *m, inq_object_id id, uint64_t now) {
    model_object *object = object_at(m, id);
    if (!id || object->marked_at == now)
        return;
    object->marked_at = now;
    for (int slot = 0; object->class_id != WEAK && slot < SLOTS; slot++)
        mark(m, object->slots[slot], now);
    if (object->class_id == PLUGIN || (id == LOADER && m->is_loaded))
        mark(m, MIRROR, now);
    if (id == MIRROR && m->is_loaded)
        mark(m, LOADER, now);
}

static void mark_roots(const model *m, const GArray *living, uint64_t now) {
    for (size_t i = 0; i < SNAPSHOT_ROOTS; i++) {
        mark(m, m->roots[i], now);
        mark(m, i < m->next_root_count ? m->next_roots[i] : 0, now);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(m->threads) * DEPTH * LOCALS; i++)
        mark(m, m->threads[i % 2].locals[i / 2 % DEPTH][i / 2 / DEPTH], now);
    for (guint i = 0; i < living->len; i++) {
        inq_object_id id = g_array_index(living, inq_object_id, i);
        if (object_at(m, id)->last_named > now || object_at(m, id)->added)
            mark(m, id, now);
    }
}

/* Event 0 is the first switch of threads, so the model's are numbered from 1. */
static void find_deaths(model *m) {
    for (guint i = 0; i < m->events->len; i++) {
        const inq_event *event = &g_array_index(m->events, inq_event, i);
        inq_object_id named[] = {event->object, event->value, event->loader,
                                 event->class_id == PLUGIN ? MIRROR : 0};
        for (size_t j = 0; j < G_N_ELEMENTS(named); j++)
            object_at(m, named[j])->last_named = i + 1;
    }
    g_autoptr(GArray) living = g_array_new(FALSE, FALSE, sizeof(inq_object_id));
    model_thread *thread = m->threads;
    for (uint64_t now = 1; now <= m->events->len; now++) {
        const inq_event *event = &g_array_index(m->events, inq_event, now - 1);
        if (event->kind == INQ_ALLOC || event->kind == INQ_ALLOC_ARRAY)
            g_array_append_val(living, event->object);
        apply(m, event, &thread);
        mark_roots(m, living, now);
        for (guint i = living->len; i-- > 0;) {
            model_object *object = object_at(m, g_array_index(living, inq_object_id, i));
            if (object->marked_at != now) {
                object->died = now;
                g_array_remove_index_fast(living, i);
            }
        }
    }
}

static void check_death(void *data, const inq_object *object, uint64_t died) {
    model_object *expected = object_at(data, object->id);
    g_assert_cmpuint(died, ==, expected->died);
    expected->died = 0;
}

static void check_survivor(void *data, const inq_object *object) {
    check_death(data, object, ALIVE);
}

static void assert_all_told(model *m) {
    for (guint id = 1; id < m->objects->len; id++)
        g_assert_cmpuint(object_at(m, id)->died, ==, 0);
}

static void check_replayed_death(void *data, const live_object *object, uint64_t died) {
    check_death(data, &(inq_object){.id = object->id}, died);
}

/* What dies before the bookmark is told on the way there, and the rest after the return. */
static void replay_with_detour(model *m, inq_trace *trace, uint64_t marked_at) {
    g_autoptr(future) known = future_scan(trace, NULL);
    lifetimes replay = {live_heap_new(trace, known), check_replayed_death, .data = m};
    heap_advance(&replay, 0, marked_at, NULL);
    g_autoptr(bookmark) mark = bookmark_new(&replay);
    replay.on_death = NULL;
    heap_advance(&replay, marked_at, UINT64_MAX, NULL);
    lifetimes_collect(&replay);

    g_assert_true(bookmark_return(mark, &replay));
    replay.on_death = check_replayed_death;
    heap_advance(&replay, marked_at, UINT64_MAX, NULL);
    lifetimes_collect(&replay);
    for (size_t i = 0; i < replay.heap->count; i++)
        check_replayed_death(m, &replay.heap->objects[replay.heap->order[i]], ALIVE);
    live_heap_free(replay.heap);
}

static void replay_by_library(model *m, inq_trace *trace, uint32_t collect_every) {
    inq_heap *heap = inq_heap_new(trace);
    inq_heap_on_death(heap, check_death, m);
    while (inq_heap_next(heap)) {
        if (below(m, collect_every) == 0)
            inq_heap_collect(heap);
    }
    inq_heap_collect(heap);
    inq_heap_each_object(heap, check_survivor, m);
    inq_heap_free(heap);
}

static void check_random_trace(guint32 seed, guint events, uint32_t collect_every) {
    model m = {g_rand_new_with_seed(seed), g_array_new(FALSE, FALSE, sizeof(inq_event)),
               .objects = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(model_object)), 1)};
    invent(&m, events);
    find_deaths(&m);

    inq_trace *trace = inq_trace_open(write_trace(&m));
    GArray *expected = g_array_copy(m.objects);
    replay_by_library(&m, trace, collect_every);
    assert_all_told(&m);
    g_array_unref(m.objects);
    m.objects = expected;
    replay_with_detour(&m, trace, 1 + below(&m, events));
    assert_all_told(&m);

    inq_trace_close(trace);
    g_array_unref(m.objects);
    g_array_unref(m.events);
    g_rand_free(m.random);
}

static void test_short_traces(void) {
    for (guint32 seed = 1; seed <= 100; seed++)
        check_random_trace(seed, 20 * seed, seed % 2 ? 5 : 1000);
}

/* Long enough for several epochs, and for collections of the young alone. */
static void test_long_trace(void) {
    check_random_trace(1, 300000, 100000);
}

/* Enough late mentions to fill their map several times, among ids that leave holes. */
static void test_late_mentions(void) {
    const uint32_t count = 400000;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree uint64_t *last = g_new(uint64_t, count);
    const char *path = scratch_path("late.inq");
    trace_writer *to = begin_trace(path);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t holder = (uint32_t)g_rand_int_range(random, 0, (int)i + 1);
        emit_order(to, ORDER, 1 + i + i / 5 * 3);
        EMIT(to, STORE, .field = NEXT, .object = 1 + holder + holder / 5 * 3);
        last[i] = 2 * i + 1;
        last[holder] = 2 * i + 2;
    }
    end_trace(to);

    inq_trace *trace = inq_trace_open(path);
    g_autoptr(future) known = future_scan(trace, NULL);
    future_cursor cursor;
    future_cursor_init(&cursor, known);
    for (uint32_t i = 0; i < count; i++)
        g_assert_cmpuint(future_last_mention(&cursor, 2 * i + 1), ==, last[i]);
    future_cursor_clear(&cursor);
    inq_trace_close(trace);
}

static void expect_next_of_thirds(void *data, const inq_event *event) {
    uint64_t *expected = data;
    g_assert_cmpuint(event->number, ==, *expected);
    g_assert_cmpuint(event->nanos, ==, event->number - 2);
    *expected += 3;
}

/* More pass it than the other thread has room for. */
static void test_sieve(void) {
    const char *path = scratch_path("sieved.inq");
    trace_writer *to = begin_trace(path);
    for (uint64_t number = 1; number < 400000; number += 3) {
        EMIT(to, TIME, .nanos = number);
        EMIT(to, STORE, .field = NEXT, .object = 8, .value = 7 + (1 << 20));
        if (number % 2)
            EMIT(to, STORE, .field = NEXT, .object = 8, .value = 7);
        else
            EMIT(to, COPY, .object = 9, .values = {(inq_object_id[]){8, 7}, 2});
    }
    end_trace(to);

    inq_trace *trace = inq_trace_open(path);
    while (inq_trace_next(trace))
        continue;
    id_map chosen;
    id_map_init(&chosen);
    *id_map_place(&chosen, 7) = 1;
    for (uint64_t from = 3; from <= 9; from += 3) {
        uint64_t expected = from;
        sieve_trace(trace, &chosen, from, 399000, expect_next_of_thirds, &expected);
        g_assert_cmpuint(expected, ==, 399003);
    }
    id_map_clear(&chosen);
    inq_trace_close(trace);
}

/* main keeps one order for good, and another for three seconds. A third is dropped at once. */
static const char *three_orders(void) {
    const uint64_t second = 1000000000;
    const char *path = scratch_path("orders.inq");
    trace_writer *to = begin_trace(path);
    emit_order(to, ORDER, 1);
    EMIT(to, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = 1);
    EMIT(to, TIME, .nanos = second);
    EMIT(to, ALLOC, .site = GROW_237, .context = CHECKOUT_20, .class_id = ORDER, .object = 2);
    EMIT(to, STORE, .field = NEXT, .object = 1, .value = 2);
    emit_order(to, ORDER, 3);
    EMIT(to, TIME, .nanos = 4 * second);
    EMIT(to, STORE, .field = NEXT, .object = 1);
    EMIT(to, TIME, .nanos = 6 * second);
    end_trace(to);
    return path;
}

static void test_summary(void) {
    json_t *summary = outcome_json(run_inquest("summary", "--json", three_orders()));
    assert_json(json_object_get(summary, "peak"),
                "{'live_bytes': 48, 'live_objects': 2, 'nanos': 1000000000, 'event': 4}");
    g_assert_cmpint(json_count(summary, "live_bytes"), ==, 24);
    assert_json(json_object_get(summary, "context_lifetimes"),
                "[{'mean_live_bytes': 24, 'allocated': 2, 'survivors': 1, 'class': 'shop.Order',"
                "  'mean_lifetime_nanos': 3000000000, 'mean_lifetime_bytes': 24,"
                "  'method': 'shop.Shop.checkout', 'line': 10},"
                " {'mean_live_bytes': 12, 'allocated': 1, 'survivors': 0, 'class': 'shop.Order',"
                "  'mean_lifetime_nanos': 3000000000, 'mean_lifetime_bytes': 24,"
                "  'method': 'shop.Shop.checkout', 'line': 20}]");
    const json_t *live = json_object_get(summary, "live");
    assert_json(json_array_get(live, json_array_size(live) / 2 - 1),
                "{'nanos': 3000000000, 'bytes': 48, 'objects': 2}");
    assert_json(json_array_get(live, json_array_size(live) - 1),
                "{'nanos': 6000000000, 'bytes': 24, 'objects': 1}");
}

/* Of 4,096 orders of 24 bytes, 999 are last named when 100 more have been allocated. */
static void test_survival(void) {
    const char *path = scratch_path("survival.inq");
    trace_writer *to = begin_trace(path);
    for (inq_object_id id = 1; id <= 4096; id++) {
        emit_order(to, ORDER, id);
        if (id > 100 && id % 4 == 0)
            EMIT(to, STORE, .field = NEXT, .object = id - 100);
    }
    end_trace(to);
    json_t *curve =
        json_object_get(outcome_json(run_inquest("summary", "--json", path)), "survival");
    assert_json(curve, "[{'age_bytes': 1024, 'objects': 0.243896484375, 'bytes': 0.243896484375},"
                       " {'age_bytes': 2048, 'objects': 0.243896484375, 'bytes': 0.243896484375},"
                       " {'age_bytes': 4096, 'objects': 0.0, 'bytes': 0.0}]");
}

static void test_bookmark_on_full_disk(void) {
    inq_trace *trace = inq_trace_open(three_orders());
    g_autoptr(future) known = future_scan(trace, NULL);
    lifetimes replay = {.heap = live_heap_new(trace, known)};
    heap_advance(&replay, 0, 5, NULL);

    struct rlimit usual;
    g_assert_no_errno(getrlimit(RLIMIT_FSIZE, &usual));
    signal(SIGXFSZ, SIG_IGN);
    g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, usual.rlim_max}));
    g_autoptr(bookmark) mark = bookmark_new(&replay);
    g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &usual));

    g_assert_false(bookmark_return(mark, &replay));
    heap_advance(&replay, 0, 6, NULL);
    g_assert_cmpuint(replay.heap->count, ==, 2);
    live_heap_free(replay.heap);
    inq_trace_close(trace);
}

static void test_no_temporary_file(void) {
    outcome result = run_command("env", "TMPDIR=/nonexistent", INQUEST, "summary", three_orders());
    assert_status(result, 2);
    assert_contains(result.err, "/nonexistent: No such file or directory; set TMPDIR");
}

/* As its own comment says to build it, from an installed library. */
static void test_example(void) {
#ifdef __SANITIZE_ADDRESS__
    g_test_skip("a sanitized library needs a sanitized program");
#else
    const char *prefix = scratch_path("prefix");
    assert_status(
        run_command("cmake", "--install", BUILD_DIR, "--component", "library", "--prefix", prefix),
        0);
    outcome result = run_command(
        "sh", "-c",
        "export PKG_CONFIG_PATH=$(dirname $(find $1 -name inquest.pc)); "
        "cc \"$2\" $(pkg-config --cflags --libs inquest) -o $1/tenure && $1/tenure $3 2500",
        "sh", prefix, SOURCE_DIR "/examples/analysis/tenure.c", three_orders());
    assert_status(result, 0);
    g_assert_cmpstr(result.out, ==, "          24 shop.Order\n");
#endif
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lifetimes/short-traces", test_short_traces);
    g_test_add_func("/lifetimes/long-trace", test_long_trace);
    g_test_add_func("/lifetimes/late-mentions", test_late_mentions);
    g_test_add_func("/lifetimes/sieve", test_sieve);
    g_test_add_func("/lifetimes/summary", test_summary);
    g_test_add_func("/lifetimes/survival", test_survival);
    g_test_add_func("/lifetimes/no-temporary-file", test_no_temporary_file);
    g_test_add_func("/lifetimes/bookmark-on-full-disk", test_bookmark_on_full_disk);
    g_test_add_func("/lifetimes/example", test_example);
    return g_test_run();
}
