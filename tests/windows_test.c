/* Long runs: windows, a limit on size or pauses, reused ids, and the process's memory. */
#include "support/digest.h"
#include "support/jvm.h"

enum {
    BATCH = 1000, /* as in Service.java */
    NANOS_PER_MILLISECOND = 1000000,
    MEGABYTE = 1 << 20,
};

static child start_service(const char *trace, const char *options) {
    child service = child_start(agent_command(trace, options, WORDS("Service")));
    child_await(&service, "ready");
    return service;
}

static void serve_up_to(const child *service, int requests) {
    child_send_line(service);
    child_await(service, text_of("served %d", requests));
}

static bool is_complete(const char *path) {
    inq_trace *trace = inq_trace_open(path);
    while (inq_trace_next(trace))
        continue;
    bool complete = inq_trace_status(trace) == INQ_COMPLETE;
    inq_trace_close(trace);
    return complete;
}

static void await_complete(const child *service, const char *trace) {
    while (!is_complete(trace)) {
        g_assert_cmpint(g_get_monotonic_time(), <, service->deadline);
        g_usleep(100 * G_TIME_SPAN_MILLISECOND);
    }
}

/* A window stands alone: it is complete, begins with the heap as it was, and replays exactly. */
static const digest *expect_window(const char *trace) {
    const digest *all = digest_trace(trace);
    g_assert_cmpint(inq_trace_status(all->trace), ==, INQ_COMPLETE);
    g_assert_cmpuint(count_events(all, INQ_SNAPSHOT), >, 0);
    expect_exact(trace);
    return all;
}

static void test_delay_and_duration(void) {
    const char *trace = scratch_path("app.inq");
    child service = start_service(trace, "strict,verify,delay=2000,duration=500");
    await_complete(&service, trace);
    serve_up_to(&service, BATCH);
    assert_status(child_finish(&service), 0);

    const digest *all = expect_window(trace);
    expect_events(all, BATCH, INQ_FOUND, "Service$Setting");
    expect_events(all, 0, INQ_ALLOC, "Service$*");
    g_assert_cmpuint(count_events(all, INQ_ALLOC, "Churn$Node", .thread = "busy"), >, 0);
    g_assert_cmpuint(all->latest[INQ_TIME].nanos, >, 400 * NANOS_PER_MILLISECOND);
    g_assert_false(g_file_test(nth_trace(trace, 2), G_FILE_TEST_EXISTS));
}

static void test_every(void) {
    const char *trace = scratch_path("app.inq");
    child service = start_service(trace, "strict,verify,duration=300,every=700");
    await_complete(&service, nth_trace(trace, 3));
    assert_status(child_finish(&service), 0);
    for (int window = 1; window <= 3; window++) {
        const digest *all = expect_window(nth_trace(trace, window));
        g_assert_cmpstr(inq_trace_property(all->trace, "window"), ==, text_of("%d", window));
    }
}

static void test_opened_by_hand(void) {
    const char *trace = scratch_path("app.inq");
    child service = start_service(trace, "strict,verify,delay=never");
    const char *pid = text_of("%d", service.pid);
    g_assert_false(g_file_test(trace, G_FILE_TEST_EXISTS));

    for (int window = 1; window <= 2; window++) {
        int before = (2 * window - 1) * BATCH;
        serve_up_to(&service, before);
        assert_status(run_inquest("window", "open", pid), 0);
        serve_up_to(&service, before + BATCH);
        assert_status(run_inquest("window", "close", pid), 0);

        const digest *all = expect_window(nth_trace(trace, window));
        expect_events(all, before, INQ_FOUND, "Service$Request");
        expect_events(all, BATCH, INQ_ALLOC, "Service$Request", .context = "Service.main:*");
    }
    assert_status(child_finish(&service), 0);
}

static void test_max_size_keeps_the_newest(void) {
    const int max_size = 6 * MEGABYTE;
    recording run =
        record_java(text_of("verify,max-size=%d", max_size), WORDS("Churn", "2000000", "10000"));

    g_autofree char *directory = g_path_get_dirname(run.trace);
    g_autoptr(GDir) files = g_dir_open(directory, 0, NULL);
    gint64 bytes = 0, kept = 0, oldest = G_MAXINT64, newest = 0;
    for (const char *name; (name = g_dir_read_name(files)); kept++) {
        const inq_trace *trace = expect_window(text_of("%s/%s", directory, name))->trace;
        gint64 window = g_ascii_strtoll(inq_trace_property(trace, "window"), NULL, 10);
        oldest = MIN(oldest, window);
        newest = MAX(newest, window);
        bytes += (gint64)inq_trace_size(trace);
    }
    g_assert_cmpint(bytes, <=, max_size);
    g_assert_cmpint(oldest, >, 1);
    g_assert_cmpint(kept, >, 1);
    g_assert_cmpint(kept, ==, newest - oldest + 1);
}

static void test_max_pause_leaves_a_gap(void) {
    words program = WORDS("Churn", "1500000", "1000000");
    recording run = record_java("verify=100,max-pause=1", program);
    g_assert_cmpstr(run.out, ==, plain_output(program));
    const digest *all = digest_trace(run.trace);
    g_assert_cmpuint(count_events(all, INQ_GAP, .reason = inq_gap_name(INQ_GAP_SNAPSHOT)), >, 0);
    expect_events(all, 2 * 1500000, INQ_ALLOC, "Churn$Node");
}

static void test_ids_are_reused(void) {
    const int nodes = 4 << 18; /* on each of two threads: eight times the id space */
    recording run = expect_faithful("id-bits=18", WORDS("Churn", text_of("%d", nodes), "10000"));
    const digest *all = digest_trace(run.trace);
    expect_events(all, 2 * nodes, INQ_ALLOC, "Churn$Node");
    g_assert_cmpuint(count_events(all, INQ_CENSUS), >, 0);
}

/* One object in fifty lives on, so that no long stretch of ids is free. */
static void test_ids_are_reused_among_survivors(void) {
    recording run =
        expect_faithful("id-bits=18", WORDS("-Drounds=6000", "escapes.Route", "SERIALISATION"));
    g_assert_cmpuint(count_events(digest_trace(run.trace), INQ_CENSUS), >, 0);
}

static void test_ids_are_reused_between_windows(void) {
    const char *trace = scratch_path("app.inq");
    child service = start_service(trace, "strict,verify,id-bits=18,duration=300,every=1500");
    await_complete(&service, nth_trace(trace, 2));
    assert_status(child_finish(&service), 0);
    expect_events(expect_window(nth_trace(trace, 2)), BATCH, INQ_FOUND, "Service$Setting");
}

static void test_ids_are_reused_in_a_crowd(void) {
    recording run = record_java("verify=100,id-bits=18,duration=300,every=500", WORDS("Crowd"));
    g_assert_cmpstr(run.err, ==, "");
    expect_window(run.trace);
    for (int n = 2; g_file_test(nth_trace(run.trace, n), G_FILE_TEST_EXISTS); n++)
        expect_window(nth_trace(run.trace, n));
}

/* Windows follow so closely that the exit is likely to meet the collection that opens one. */
static void test_exit_as_a_window_opens(void) {
    for (int run = 0; run < 3 && require_jvm_flags(WORDS("-XX:+UseZGC")); run++)
        record_java("duration=1,every=2", WORDS("-XX:+UseZGC", "Churn", "200000", "100000"));
}

static void test_memory_each_second(void) {
    const char *trace = scratch_path("app.inq");
    child service = child_start(agent_command(trace, "strict", WORDS("-Xms64m", "Service")));
    child_await(&service, "ready");
    g_usleep(2500 * G_TIME_SPAN_MILLISECOND);
    assert_status(child_finish(&service), 0);

    const digest *all = digest_trace(trace);
    g_assert_cmpuint(count_events(all, INQ_MEMORY), >=, 2);
    const inq_event *memory = &all->latest[INQ_MEMORY];
    g_assert_cmpuint(memory->direct / MEGABYTE, ==, 32);
    g_assert_cmpuint(memory->resident, >, memory->direct);
    g_assert_cmpuint(memory->heap, >=, 60 * MEGABYTE);
    g_assert_cmpuint(memory->metaspace, >, MEGABYTE);
    g_assert_cmpuint(memory->threads, >=, 3);
    g_assert_true(memory->limit == 0 || memory->limit > memory->resident);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/windows/delay-and-duration", test_delay_and_duration);
    g_test_add_func("/windows/every", test_every);
    g_test_add_func("/windows/opened-by-hand", test_opened_by_hand);
    g_test_add_func("/windows/max-size", test_max_size_keeps_the_newest);
    g_test_add_func("/windows/max-pause", test_max_pause_leaves_a_gap);
    g_test_add_func("/windows/id-reuse", test_ids_are_reused);
    g_test_add_func("/windows/id-reuse-among-survivors", test_ids_are_reused_among_survivors);
    g_test_add_func("/windows/id-reuse-between-windows", test_ids_are_reused_between_windows);
    g_test_add_func("/windows/id-reuse-in-a-crowd", test_ids_are_reused_in_a_crowd);
    g_test_add_func("/windows/exit-as-one-opens", test_exit_as_a_window_opens);
    g_test_add_func("/windows/memory", test_memory_each_second);
    return g_test_run();
}
