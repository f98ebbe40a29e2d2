/* The frames level: every entry has its exit, and the replayed locals are the JVM's. */
#include "heap/stacks.h"
#include "support/digest.h"
#include "support/jvm.h"

enum {
    ROUNDS = 10000, /* as in Frames.java */
    DEEP_LOCALS = 2 * 50,
};

static const char *whole_trace(void) {
    static const char *trace;
    if (!trace)
        trace = expect_faithful("level=frames", WORDS(UNDER_C2, "Frames")).trace;
    return trace;
}

static void expect_calls(const digest *all) {
    expect_events(all, ROUNDS, INQ_ENTER, .site = "Frames.pick:*");
    expect_events(all, 4 * ROUNDS, INQ_PARAMETER, .site = "Frames.pick:*");
    expect_events(all, ROUNDS, INQ_LOCAL, .site = marked_site("java/Frames.java", "local"));
    expect_events(all, ROUNDS, INQ_RETURN, .site = marked_site("java/Frames.java", "return"));
    expect_events(all, ROUNDS, INQ_UNWIND, .site = "Frames.fail:*");
    expect_events(all, ROUNDS, INQ_EXIT, .site = "Frames.round:*");

    expect_events(all, 3 * ROUNDS, INQ_ENTER, .site = "Frames$Leaf.<init>:*");
    expect_events(all, ROUNDS, INQ_EXIT, .site = "Frames$Leaf.<init>:*");
    expect_events(all, 2 * ROUNDS, INQ_UNWIND, .site = "Frames$Leaf.<init>:*");
    expect_events(all, ROUNDS, INQ_UNWIND, .site = "Frames$Middle.<init>:*");
    expect_events(all, 2 * ROUNDS, INQ_UNWIND, .site = "Frames$Base.<init>:*");
}

static void test_calls_are_counted(void) {
    const digest *all = digest_trace(whole_trace());
    g_assert_cmpstr(inq_trace_property(all->trace, "level"), ==, "frames");
    expect_calls(all);
    g_assert_cmpuint(count_events(all, INQ_ENTER, .site = "java.lang.Throwable.*"), >, ROUNDS);
}

/* With no help from the replay's tolerance: each event is of the top frame. */
static void expect_nested(const char *path, const char *thread_pattern) {
    inq_trace *trace = inq_trace_open(path);
    stacks all;
    stacks_init(&all, trace);
    guint64 checked = 0;
    for (const inq_event *event; (event = inq_trace_next(trace)); stacks_apply(&all, event)) {
        if (event->kind <= INQ_ENTER || event->kind > INQ_UNWIND ||
            !g_pattern_match_simple(thread_pattern, inq_trace_thread(trace, event->thread)->name))
            continue;
        const thread_stack *stack = stacks_of(&all, event->thread);
        inq_method_id top = stack && stack->depth ? stack_top(stack)->method : 0;
        inq_method_id own = inq_trace_site(trace, event->site)->method;
        g_assert_cmpstr(inq_trace_method(trace, top)->name, ==, inq_trace_method(trace, own)->name);
        checked++;
    }
    g_assert_cmpuint(checked, >, ROUNDS);
    stacks_clear(&all);
    inq_trace_close(trace);
}

static void test_frames_nest(void) {
    expect_nested(whole_trace(), "main");
}

static void test_locals_are_the_jvms(void) {
    g_assert_cmpint(json_count(verify_trace(whole_trace()), "locals_checked"), >, DEEP_LOCALS);
    recording run = record_java("verify,level=frames,without=locals", WORDS("Frames"));
    g_assert_cmpint(json_count(verify_trace(run.trace), "mismatches"), >=, DEEP_LOCALS / 2);
}

static void test_chosen_packages(void) {
    const char *trace = expect_faithful("frames=Frames", WORDS("Frames")).trace;
    json_t *summary = outcome_json(run_inquest("summary", trace, "--json"));
    g_assert_cmpstr(json_string_value(json_object_get(summary, "lifetimes")), ==, "bounded");
    const digest *all = digest_trace(trace);
    expect_calls(all);
    expect_events(all, 0, INQ_ENTER, .site = "java.*");
    g_assert_cmpuint(count_events(all, INQ_STORE, .site = "java.lang.Throwable.*"), >, ROUNDS);
}

static void test_window_begins_with_the_stacks(void) {
    recording run = expect_faithful("level=frames,delay=1500", WORDS("Frames", "2500"));
    g_assert_cmpint(json_count(verify_trace(run.trace), "locals_checked"), >, DEEP_LOCALS);
}

static void test_every_route(void) {
    expect_faithful("level=frames,verify=100", WORDS("-Drounds=300", "escapes.Route"));
}

/* The interpreter can stop anywhere in a hook. */
static void test_checkpoints_amid_constructors(void) {
    expect_faithful("level=frames,verify=20", WORDS("-Xint", "Births"));
}

static void test_virtual_threads(void) {
    if (jdk_version() < 21) {
        g_test_skip("virtual threads need JDK 21");
        return;
    }
    const char *classes = compile_java(SOURCE_DIR "/tests/java21/VirtualThreads.java");
    recording run =
        expect_faithful("level=frames,verify=50", WORDS("-cp", classes, "VirtualThreads"));
    expect_nested(run.trace, "virtual-*");
}

static void test_the_jit_takes_every_method(void) {
    const char *log =
        record_java("level=frames", WORDS("-Xbatch", "-XX:+PrintCompilation", "Frames")).out;
    assert_contains(log, "Frames::fail");
    g_assert_null(strstr(log, "COMPILE SKIPPED"));
}

/* Few ids, so that a root's object dies and a census passes before the root is seen to go. */
static void test_roots_come_and_go(void) {
    recording run = expect_faithful(
        "id-bits=18", WORDS("-Drounds=6000", "escapes.Route", "UNLOADING", "SERIALISATION"));
    const digest *all = digest_trace(run.trace);
    const char *loader = inq_root_kind_name(INQ_ROOT_CLASS_LOADER);
    expect_events(all, count_events(all, INQ_CLASS_LOAD), INQ_ROOT_ADD, .reason = loader);
    g_assert_cmpuint(count_events(all, INQ_ROOT_DELETE, .reason = loader), >=, 20);
    g_assert_cmpuint(count_events(all, INQ_ROOT_ADD, .reason = "jni_global"), >, 0);

    g_autoptr(GHashTable) counts = g_hash_table_new(g_direct_hash, g_direct_equal);
    inq_trace *trace = inq_trace_open(run.trace);
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        if (event->kind != INQ_ROOT_ADD && event->kind != INQ_ROOT_DELETE)
            continue;
        void *root = GSIZE_TO_POINTER(event->object * INQ_ROOT_KIND_COUNT + event->root_kind);
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, root));
        count += event->kind == INQ_ROOT_ADD ? 1 : -1;
        g_assert_cmpint(count, >=, 0);
        g_hash_table_insert(counts, root, GINT_TO_POINTER(count));
    }
    inq_trace_close(trace);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/frames/calls", test_calls_are_counted);
    g_test_add_func("/frames/nesting", test_frames_nest);
    g_test_add_func("/frames/locals", test_locals_are_the_jvms);
    g_test_add_func("/frames/packages", test_chosen_packages);
    g_test_add_func("/frames/window", test_window_begins_with_the_stacks);
    g_test_add_func("/frames/every-route", test_every_route);
    g_test_add_func("/frames/constructors", test_checkpoints_amid_constructors);
    g_test_add_func("/frames/virtual-threads", test_virtual_threads);
    g_test_add_func("/frames/jit", test_the_jit_takes_every_method);
    g_test_add_func("/frames/roots", test_roots_come_and_go);
    return g_test_run();
}
