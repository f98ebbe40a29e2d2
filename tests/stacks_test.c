#include "handmade_trace.h"
#include "heap/stacks.h"

typedef struct story {
    const char *path;
    trace_writer *to;
    GString *log;
} story;

static story begin_story(void) {
    const char *path = scratch_path("app.inq");
    return (story){path, begin_trace(path), g_string_new(NULL)};
}

/* Such as "checkout(5 0 7) ". */
static void describe(GString *log, const thread_stack *stack, const stack_frame *frame) {
    g_string_append(log, frame->method == CHECKOUT ? "checkout(" : "grow(");
    for (uint32_t slot = 0; slot < frame->slot_count; slot++)
        g_string_append_printf(log, "%s%lu", slot ? " " : "", stack_slot(stack, frame, slot));
    g_string_append(log, ") ");
}

static void log_pop(void *log, const thread_stack *stack) {
    g_string_append(log, "pop ");
    describe(log, stack, stack_top(stack));
}

/* What was popped and overwritten, then what is left on each thread's stack. */
static const char *replayed(story told) {
    end_trace(told.to);
    inq_trace *trace = inq_trace_open(told.path);
    stacks all;
    stacks_init(&all, trace);
    all.before_pop = log_pop;
    all.listener = told.log;
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        inq_object_id old = stacks_apply(&all, event);
        if (old)
            g_string_append_printf(told.log, "was %lu ", old);
    }
    for (inq_thread_id thread = MAIN; thread <= WORKER; thread++) {
        const thread_stack *stack = stacks_of(&all, thread);
        if (stack)
            g_string_append_printf(told.log, "%s: ", inq_trace_thread(trace, thread)->name);
        for (size_t i = 0; stack && i < stack->depth; i++)
            describe(told.log, stack, &stack->frames[i]);
    }
    stacks_clear(&all);
    inq_trace_close(trace);
    return keep(g_strchomp(g_string_free(told.log, FALSE)));
}

static void test_calls(void) {
    story s = begin_story();
    EMIT(s.to, ENTER, .site = CHECKOUT_10);
    EMIT(s.to, PARAMETER, .site = CHECKOUT_10, .index = 0, .value = 5);
    EMIT(s.to, ENTER, .site = GROW_237);
    EMIT(s.to, PARAMETER, .site = GROW_237, .index = 0, .value = 6);
    EMIT(s.to, LOCAL, .site = GROW_237, .index = 1, .value = 7);
    EMIT(s.to, RETURN, .site = GROW_237, .value = 7);
    EMIT(s.to, LOCAL, .site = CHECKOUT_20, .index = 3, .value = 8);
    EMIT(s.to, LOCAL, .site = CHECKOUT_20, .index = 0, .value = 0);
    EMIT(s.to, LOCAL, .site = CHECKOUT_20, .index = UINT32_MAX, .value = 9);
    g_assert_cmpstr(replayed(s), ==, "pop grow(6 7) was 5 main: checkout(0 0 0 8)");
}

static void test_lost_exits(void) {
    story s = begin_story();
    for (inq_object_id id = 1; id <= 4; id++) {
        inq_site_id site = id % 2 ? CHECKOUT_10 : GROW_237;
        EMIT(s.to, ENTER, .site = site);
        EMIT(s.to, PARAMETER, .site = site, .value = id);
    }
    EMIT(s.to, UNWIND, .site = CHECKOUT_20);
    EMIT(s.to, LOCAL, .site = CHECKOUT_20, .index = 1, .value = 9);
    g_assert_cmpstr(replayed(s), ==, "pop grow(4) pop checkout(3) pop grow(2) main: checkout(1 9)");
}

static void test_unseen_entries(void) {
    story s = begin_story();
    EMIT(s.to, EXIT, .site = GROW_237);
    EMIT(s.to, LOCAL, .site = CHECKOUT_20, .index = 1, .value = 9);
    EMIT(s.to, EXIT, .site = GROW_237);
    g_assert_cmpstr(replayed(s), ==, "main: checkout(0 9)");
}

static void test_threads(void) {
    story s = begin_story();
    EMIT(s.to, LOCAL, .site = CHECKOUT_10, .value = 1);
    EMIT(s.to, SWITCH, .thread = WORKER);
    EMIT(s.to, LOCAL, .site = CHECKOUT_10, .value = 2);
    EMIT(s.to, SWITCH, .thread = MAIN);
    EMIT(s.to, THREAD_END);
    g_assert_cmpstr(replayed(s), ==, "pop checkout(1) worker: checkout(2)");
}

static void test_deep_recursion(void) {
    story s = begin_story();
    g_autoptr(GString) expected = g_string_new(NULL);
    for (inq_object_id id = 1; id <= 5000; id++) {
        EMIT(s.to, ENTER, .site = GROW_237);
        EMIT(s.to, LOCAL, .site = GROW_237, .index = 1, .value = id);
        g_string_append_printf(expected, "pop grow(0 %lu) ", 5001 - id);
    }
    EMIT(s.to, THREAD_END);
    g_assert_cmpstr(replayed(s), ==, g_strchomp(expected->str));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stacks/calls", test_calls);
    g_test_add_func("/stacks/lost-exits", test_lost_exits);
    g_test_add_func("/stacks/unseen-entries", test_unseen_entries);
    g_test_add_func("/stacks/threads", test_threads);
    g_test_add_func("/stacks/deep-recursion", test_deep_recursion);
    return g_test_run();
}
