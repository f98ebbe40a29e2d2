/* Small traces that claim much, under a cap on memory and time. */
#include "handmade_trace.h"
#include "support/capped.h"

static void expect_refusal(const char *command, const char *path) {
#ifdef __SANITIZE_ADDRESS__
    g_test_skip("ASan ends the program itself when memory runs out");
    return;
#endif
    outcome result = run_capped(MODEST_CAPS, command, path);
    assert_status(result, 2);
    assert_contains(result.err, text_of("%s: there is too little memory", path));
}

static void test_huge_array(void) {
    const char *path = scratch_path("array.inq");
    trace_writer *to = begin_trace(path);
    EMIT(to, ALLOC_ARRAY, .class_id = OBJECT_ARRAY, .object = 1, .length = INT32_MAX);
    EMIT(to, CHECK_OBJECT, .object = 1);
    end_trace(to);
    expect_refusal("summary", path);
    expect_refusal("leaks", path);
    expect_refusal("verify", path);
}

static void test_endless_list(void) {
    const char *path = scratch_path("list.inq");
    trace_writer *to = begin_trace(path);
    emit_order(to, ORDER, 1);
    EMIT(to, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = 1);
    for (inq_object_id id = 2; id < 4000000; id++) {
        emit_order(to, ORDER, id);
        EMIT(to, STORE, .field = NEXT, .object = id - 1, .value = id);
    }
    end_trace(to);
    expect_refusal("summary", path);
}

static void test_many_censuses(void) {
    const char *path = scratch_path("censuses.inq");
    trace_writer *to = begin_trace(path);
    for (int i = 0; i < 100000; i++)
        EMIT(to, CENSUS);
    end_trace(to);
    assert_status(run_capped(MODEST_CAPS, "summary", path), 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trace-bombs/huge-array", test_huge_array);
    g_test_add_func("/trace-bombs/endless-list", test_endless_list);
    g_test_add_func("/trace-bombs/many-censuses", test_many_censuses);
    return g_test_run();
}
