/* The exports that replay the heap, on traces whose every answer is known. */
#include "handmade_trace.h"

/* Order 10 holds 11, which holds an array. A local holds 10 until its method ends. */
static const char *short_life(void) {
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    EMIT(to, FOUND, .class_id = ORDER, .object = 9, .size = 24);
    EMIT(to, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = 9);
    EMIT(to, ENTER, .site = CHECKOUT_10);
    EMIT(to, PARAMETER, .site = CHECKOUT_10, .index = 0, .value = 9);
    emit_order(to, ORDER, 10);
    EMIT(to, LOCAL, .site = CHECKOUT_10, .index = 1, .value = 10);
    emit_order(to, ORDER, 11);
    EMIT(to, STORE, .site = CHECKOUT_20, .field = NEXT, .object = 10, .value = 11);
    EMIT(to, OBSERVE, .field = NEXT, .object = 10, .value = 11);
    EMIT(to, SWITCH, .thread = WORKER);
    EMIT(to, ALLOC_ARRAY, .site = GROW_237, .class_id = OBJECT_ARRAY, .object = 12, .length = 20);
    EMIT(to, COPY, .object = 12, .index = 16, .values = {(inq_object_id[]){9, 0}, 2});
    EMIT(to, SWITCH, .thread = MAIN);
    EMIT(to, UNWIND, .site = CHECKOUT_20);
    emit_order(to, ORDER, 13);
    EMIT(to, STORE, .site = CHECKOUT_20, .field = NEXT, .object = 9, .value = 13);
    end_trace(to);
    return path;
}

static void test_elephant_tracks(void) {
    const char *names = scratch_path("app.names");
    outcome result =
        run_inquest("export", short_life(), "--to", "elephant-tracks", "--names", names);
    assert_status(result, 0);
    g_assert_cmpstr(result.out, ==,
                    "P 9 18 Lshop/Order; 0 0 1\n"
                    "M 1 9 1\n"
                    "N a 18 Lshop/Order; 1 0 1\n"
                    "N b 18 Lshop/Order; 1 0 1\n"
                    "U 0 a b 1 1\n"
                    "A c 60 [Ljava/lang/Object; 2 14 1f\n"
                    "U 0 c 9 10 1f\n"
                    "U 0 c 0 11 1f\n"
                    "D c 1f\n"
                    "X 1 9 0 1\n"
                    "D a 1\n"
                    "D b 1\n"
                    "N d 18 Lshop/Order; 1 0 1\n"
                    "U 0 9 d 1 1\n");
    g_assert_cmpstr(file_text(names), ==,
                    "C 0x1 shop/Order\n"
                    "F I 0x1 next 0x1 shop/Order Lshop/Order;\n"
                    "C 0x2 shop/Order\n"
                    "C 0x4 shop/Shop\n"
                    "N 0x1 0x4 shop/Shop checkout ()V I\n"
                    "C 0x5 java/util/ArrayList\n"
                    "N 0x2 0x5 java/util/ArrayList grow ()V S\n"
                    "S 0x1 0x4 0x1 Lshop/Order; 0\n"
                    "S 0x2 0x5 0x2 [Ljava/lang/Object; 1\n");
}

static void test_tracefilesim(void) {
    const char *names = scratch_path("app.cls");
    outcome result = run_inquest("export", short_life(), "--to", "tracefilesim", "--names", names);
    assert_status(result, 0);
    g_assert_cmpstr(result.out, ==,
                    "a T1 O1 S24 N1 C1\n+ T1 O1\n"
                    "a T1 O2 S24 N1 C1\n+ T1 O2\n"
                    "a T1 O3 S24 N1 C1\n+ T1 O3\n"
                    "w T1 P2 #0 O3\n"
                    "- T1 O3\n"
                    "a T31 O4 S176 N20 C3\n+ T31 O4\n"
                    "w T31 P4 #16 O1\n"
                    "w T31 P4 #17 O0\n"
                    "- T31 O4\n"
                    "- T1 O2\n"
                    "a T1 O5 S24 N1 C1\n+ T1 O5\n"
                    "w T1 P1 #0 O5\n"
                    "- T1 O5\n"
                    "% end");
    assert_contains(file_text(names), "\nC1 shop/Order\nC2 shop/Order\nC3 [Ljava/lang/Object;\n");
}

/* Enough to need several collections, whose edges must not show. */
static void test_long_trace(void) {
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (unsigned id = 1; id <= 200000; id++) {
        emit_order(to, ORDER, id);
        g_string_append_printf(expected, "N %x 18 Lshop/Order; 1 0 1\n", id);
        if (id == 1)
            continue;
        EMIT(to, STORE, .field = NEXT, .object = id - 1, .value = id);
        g_string_append_printf(expected, "U 0 %x %x 1 1\nD %x 1\n", id - 1, id, id - 1);
    }
    end_trace(to);
    g_string_append_printf(expected, "D %x 1\n", 200000);
    g_assert_true(
        g_str_equal(run_inquest("export", path, "--to", "elephant-tracks").out, expected->str));
}

static void test_dump_of_a_moment(void) {
    const char *trace = short_life();
    const struct {
        const char *when;
        int objects;
    } cases[] = {{"end", 2}, {"8", 3}, {"11", 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *dump = scratch_path("app.hprof");
        assert_status(
            run_inquest("export", trace, "--to", "hprof", "--at", cases[i].when, "-o", dump), 0);
        json_t *heap = outcome_json(run_inquest("heap", "--json", dump));
        int classes = cases[i].objects == 4 ? 2 : 1; /* a dump's classes are objects too */
        g_assert_cmpint(json_count(heap, "live_objects"), ==, cases[i].objects + classes);
    }
}

static void test_refusals(void) {
    const char *trace = short_life();
    const char *old = scratch_file("old", "precious"), *new = scratch_path("new");
    const struct {
        words arguments;
        const char *message;
    } cases[] = {
        {WORDS("ndjson", "--at", "peak"), "--at goes only with"},
        {WORDS("hprof", "--at", "noon"), "--at needs"},
        {WORDS("pprof", "--names", old), "--names goes only with"},
        {WORDS("tracefilesim", "--names", old), "--force"},
        {WORDS("tracefilesim", "--names", new), "different files"},
        {WORDS("elephant-tracks", "--force", "--names", trace), "is the input file"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_words(
            concat_words(WORDS(INQUEST, "export", trace, "-o", new, "--to"), cases[i].arguments));
        assert_status(result, 2);
        assert_contains(result.err, cases[i].message);
        g_assert_false(g_file_test(new, G_FILE_TEST_EXISTS));
    }
    for (words format = WORDS("hprof", "pprof", "elephant-tracks", "tracefilesim"); *format;
         format++) {
        outcome result = run_inquest("export", trace, "--to", *format, "-o", "/dev/full");
        assert_status(result, 2);
        assert_contains(result.err, "No space left");
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/export-heap/elephant-tracks", test_elephant_tracks);
    g_test_add_func("/export-heap/tracefilesim", test_tracefilesim);
    g_test_add_func("/export-heap/long-trace", test_long_trace);
    g_test_add_func("/export-heap/refusals", test_refusals);
    g_test_add_func("/export-heap/dump-of-a-moment", test_dump_of_a_moment);
    return g_test_run();
}
