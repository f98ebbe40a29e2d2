#include "handmade_trace.h"

#include <unistd.h>

static json_t *summarize(const char *path, int status) {
    outcome result = run_inquest("summary", "--json", path);
    assert_status(result, status);
    return outcome_json(result);
}

static json_t *end_and_summarize(trace_writer *writer, const char *path) {
    end_trace(writer);
    return summarize(path, 0);
}

/* Shares are left out of the comparison, being fractions. */
static void assert_member(json_t *summary, const char *key, const char *expected) {
    json_t *member = json_object_get(summary, key);
    for (size_t i = 0; i < json_array_size(member); i++)
        json_object_del(json_array_get(member, i), "share");
    assert_json(member, expected);
}

static void test_allocations(void) {
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    emit_order(to, ORDER, 100);
    emit_order(to, ORDER_AGAIN, 101);
    EMIT(to, ALLOC_ARRAY, .site = GROW_237, .context = CHECKOUT_20, .class_id = OBJECT_ARRAY,
         .object = 102, .length = 9);
    EMIT(to, SWITCH, .thread = WORKER);
    EMIT(to, ALLOC_ARRAY, .site = GROW_237, .class_id = OBJECT_ARRAY, .object = 103, .length = 4);
    json_t *summary = end_and_summarize(to, path);

    assert_member(summary, "complete", "true");
    assert_member(summary, "main", "'shop.Shop'");
    assert_member(summary, "events", "6");
    assert_member(summary, "allocated", "4");
    assert_member(summary, "allocated_bytes", "136");
    assert_member(summary, "thread_count", "2");
    assert_member(summary, "memory", "null");
    assert_member(summary, "findings", "[]");
    assert_member(summary, "classes",
                  "[{'name': 'java.lang.Object[]', 'allocated': 2, 'bytes': 88},"
                  " {'name': 'shop.Order', 'allocated': 2, 'bytes': 48}]");
    assert_member(summary, "sites",
                  "[{'method': 'java.util.ArrayList.grow', 'line': 237,"
                  "  'class': 'java.lang.Object[]', 'allocated': 2, 'bytes': 88},"
                  " {'method': 'shop.Shop.checkout', 'line': 10,"
                  "  'class': 'shop.Order', 'allocated': 2, 'bytes': 48}]");
    assert_member(summary, "contexts",
                  "[{'method': 'shop.Shop.checkout', 'line': 20,"
                  "  'class': 'java.lang.Object[]', 'allocated': 1, 'bytes': 56},"
                  " {'method': 'shop.Shop.checkout', 'line': 10,"
                  "  'class': 'shop.Order', 'allocated': 2, 'bytes': 48},"
                  " {'method': null, 'line': null,"
                  "  'class': 'java.lang.Object[]', 'allocated': 1, 'bytes': 32}]");
    assert_member(summary, "threads",
                  "[{'name': 'main', 'id': 1, 'virtual': false, 'allocated': 3, 'bytes': 104},"
                  " {'name': 'worker', 'id': 31, 'virtual': true, 'allocated': 1, 'bytes': 32}]");
    assert_member(summary, "kinds",
                  "[{'kind': 'alloc', 'count': 2}, {'kind': 'alloc_array', 'count': 2},"
                  " {'kind': 'switch', 'count': 2}]");

    const char *text = run_inquest("summary", path).out;
    assert_contains(text, "48 B  35.3%        2  shop.Order\n");
    assert_contains(text, "allocations which the JIT would have removed");
}

static void test_stores(void) {
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    inq_objects three = {(inq_object_id[]){1, 0, 2}, 3};
    EMIT(to, STORE, .site = CHECKOUT_10, .context = CHECKOUT_10, .field = NEXT, .object = 1);
    EMIT(to, STORE_ELEMENT, .site = GROW_237, .context = CHECKOUT_10, .object = 3, .value = 1);
    EMIT(to, COPY, .site = GROW_237, .context = CHECKOUT_20, .object = 3, .values = three);
    EMIT(to, OBSERVE_ELEMENTS, .site = GROW_237, .object = 3, .values = three);
    json_t *summary = end_and_summarize(to, path);

    assert_member(summary, "stores", "5");
    assert_member(summary, "store_sites",
                  "[{'method': 'java.util.ArrayList.grow', 'line': 237, 'stores': 4},"
                  " {'method': 'shop.Shop.checkout', 'line': 10, 'stores': 1}]");
    assert_member(summary, "store_contexts",
                  "[{'method': 'shop.Shop.checkout', 'line': 20, 'stores': 3},"
                  " {'method': 'shop.Shop.checkout', 'line': 10, 'stores': 2}]");
}

static void test_found_objects(void) {
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    const inq_object_id found[] = {5, 6, 6, 70000, 900000};
    emit_order(to, ORDER, 4);
    for (size_t i = 0; i < G_N_ELEMENTS(found); i++)
        EMIT(to, FOUND, .class_id = ORDER, .object = found[i], .size = 24);
    emit_order(to, ORDER, 70000);
    emit_order(to, ORDER, 5);
    json_t *summary = end_and_summarize(to, path);
    assert_member(summary, "allocated", "3");
    assert_member(summary, "only_found", "2");
}

static void test_the_recording_itself(void) {
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    EMIT(to, SNAPSHOT_END, .pause_nanos = 300);
    EMIT(to, ROOTS_END, .pause_nanos = 700);
    EMIT(to, CHECKPOINT_END, .pause_nanos = 9000);
    EMIT(to, MEMORY, .resident = 90, .heap = 40, .metaspace = 5, .direct = 1, .threads = 8);
    EMIT(to, GAP, .gap = INQ_GAP_METHOD, .text = "a.B.huge");
    EMIT(to, GAP, .gap = INQ_GAP_METHOD, .text = "a.B.vast");
    EMIT(to, GAP, .gap = INQ_GAP_METHOD, .text = "a.B.huge");
    EMIT(to, GC_START, );
    EMIT(to, GC_END, );
    EMIT(to, TIME, .nanos = 5000);
    EMIT(to, MEMORY, .resident = 70, .heap = 50, .metaspace = 6, .threads = 7);
    json_t *summary = end_and_summarize(to, path);

    assert_member(summary, "duration_nanos", "5000");
    assert_member(summary, "collections", "1");
    assert_member(summary, "longest_pause_nanos", "700");
    assert_member(summary, "longest_checkpoint_nanos", "9000");
    assert_member(summary, "memory",
                  "{'peak': {'resident': 90, 'limit': null, 'heap': 50, 'metaspace': 6,"
                  "          'direct': 1, 'threads': 8},"
                  " 'last': {'resident': 70, 'limit': null, 'heap': 50, 'metaspace': 6,"
                  "          'direct': 0, 'threads': 7}}");
    assert_member(summary, "not_recorded",
                  "[{'kind': 'method', 'text': 'a.B.huge', 'count': 2},"
                  " {'kind': 'method', 'text': 'a.B.vast', 'count': 1}]");
    assert_contains(run_inquest("summary", path).out, "a.B.huge (2 times)");
}

/* More tallies than the summary keeps at hand, visited at random. */
static void test_many_sites(void) {
    enum {
        SITES = 20000,
        OBJECTS = 100000
    };
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    for (uint32_t line = 0; line < SITES; line++)
        EMIT(to, SITE, .site = FREE_SITE + line, .method = GROW, .line = line + 1000);
    g_autofree int *expected = g_new0(int, SITES);
    for (inq_object_id id = 1; id <= OBJECTS; id++) {
        int line = g_test_rand_int_range(0, SITES);
        expected[line]++;
        EMIT(to, ALLOC, .site = FREE_SITE + line, .class_id = ORDER + id % 2, .object = id);
    }
    json_t *sites = json_object_get(end_and_summarize(to, path), "sites");
    json_int_t total = 0;
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *site = json_array_get(sites, i);
        g_assert_cmpint(json_count(site, "allocated"), ==,
                        expected[json_count(site, "line") - 1000]);
        total += json_count(site, "allocated");
    }
    g_assert_cmpint(total, ==, OBJECTS);
}

/* Two chunks of one allocation each. Returns the offset of the second one's last byte. */
static off_t write_two_chunks(const char *path) {
    trace_writer *to = begin_trace(path);
    for (inq_object_id id = 1; id <= 2; id++) {
        emit_order(to, ORDER, id);
        trace_writer_flush(to);
    }
    off_t last = (off_t)trace_writer_size(to) - 1;
    end_trace(to);
    return last;
}

static void test_incomplete(void) {
    const char *path = scratch_path("app.inq");
    g_assert_no_errno(truncate(path, write_two_chunks(path)));
    json_t *summary = summarize(path, 0);
    assert_member(summary, "complete", "false");
    assert_member(summary, "allocated", "1");
    assert_contains(run_inquest("summary", path).out, "The trace is incomplete");
}

static void test_damaged(void) {
    const char *path = scratch_path("app.inq");
    off_t last = write_two_chunks(path);
    int fd = open(path, O_RDWR);
    char byte = 0;
    g_assert_cmpint(pread(fd, &byte, 1, last), ==, 1);
    byte ^= 1;
    g_assert_cmpint(pwrite(fd, &byte, 1, last), ==, 1);
    close(fd);

    json_t *summary = summarize(path, 2);
    assert_member(summary, "complete", "false");
    assert_member(summary, "allocated", "1");
    assert_contains(run_inquest("summary", path).err, path);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/summary/allocations", test_allocations);
    g_test_add_func("/summary/stores", test_stores);
    g_test_add_func("/summary/found-objects", test_found_objects);
    g_test_add_func("/summary/the-recording-itself", test_the_recording_itself);
    g_test_add_func("/summary/many-sites", test_many_sites);
    g_test_add_func("/summary/incomplete", test_incomplete);
    g_test_add_func("/summary/damaged", test_damaged);
    return g_test_run();
}
