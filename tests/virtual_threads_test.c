/* Events name the virtual thread, not its carrier, and a parked one's locals are roots. */
#include "support/digest.h"
#include "support/jvm.h"

enum {
    THREADS = 100, /* as in VirtualThreads.java */
    LINKS = 500,
};

/* NULL, and the test is skipped, on a JDK without virtual threads. */
static const char *virtual_trace(void) {
    static const char *trace;
    if (jdk_version() < 21) {
        g_test_skip("virtual threads need JDK 21");
    } else if (!trace) {
        const char *classes = compile_java(SOURCE_DIR "/tests/java21/VirtualThreads.java");
        trace = expect_faithful("verify=50", WORDS("-cp", classes, "VirtualThreads")).trace;
    }
    return trace;
}

static void test_events_name_the_virtual_thread(void) {
    if (!virtual_trace())
        return;
    const digest *all = digest_trace(virtual_trace());
    const char *line = marked_site("java21/VirtualThreads.java", "link");
    for (int i = 0; i < THREADS && !g_test_failed(); i++)
        expect_events(all, LINKS, INQ_ALLOC, "VirtualThreads$Link", .context = line,
                      .thread = text_of("virtual-%d", i));
}

static void test_parked_locals_are_roots(void) {
    if (!virtual_trace())
        return;
    inq_trace *trace = inq_trace_open(virtual_trace());
    inq_object_id local = 0;
    inq_thread_id owner = 0;
    bool rooted = false;
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        if (event->kind == INQ_ALLOC &&
            g_str_equal(inq_trace_class(trace, event->class_id)->name, "VirtualThreads$Local")) {
            local = event->object;
            owner = event->thread;
        } else if (event->kind == INQ_ROOTS && event->root_kinds & 1U << INQ_ROOT_STACK) {
            rooted = false;
        } else if (event->kind == INQ_ROOT && event->object == local) {
            rooted |= event->root_kind == INQ_ROOT_STACK && event->subject == owner;
        }
    }
    g_assert_cmpstr(inq_trace_thread(trace, owner)->name, ==, "parked");
    g_assert_true(inq_trace_thread(trace, owner)->flags & INQ_VIRTUAL);
    g_assert_true(rooted);
    inq_trace_close(trace);
}

static void test_timers_have_hooks(void) {
    if (virtual_trace())
        g_assert_cmpuint(count_events(digest_trace(virtual_trace()), INQ_STORE,
                                      .site = jdk_version() == 21 ? "*$ScheduledFutureTask.<init>:*"
                                                                  : "*Task.<init>:*"),
                         >, 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/virtual-threads/events", test_events_name_the_virtual_thread);
    g_test_add_func("/virtual-threads/roots", test_parked_locals_are_roots);
    g_test_add_func("/virtual-threads/timers", test_timers_have_hooks);
    return g_test_run();
}
