/* On a program whose allocations are known, the trace has exactly those, although C2 runs it. */
#include "support/digest.h"
#include "support/jvm.h"

enum {
    ROUNDS = 100000 /* as in Counts.java */
};

static recording run;

static const digest *counted(void) {
    static const digest *all;
    if (!all) {
        run = record_java("", WORDS(UNDER_C2, "Counts"));
        all = digest_trace(run.trace);
    }
    return all;
}

static const char *line(const char *marker) {
    return marked_site("java/Counts.java", marker);
}

static void test_objects(void) {
    const digest *all = counted();
    const char *point = "Counts$Point";
    expect_events(all, ROUNDS, INQ_ALLOC, point, .site = line("local"));
    expect_events(all, ROUNDS, INQ_ALLOC, point, .site = line("escaping"));
    expect_events(all, ROUNDS, INQ_ALLOC, point, .site = line("clone"));
    expect_events(all, ROUNDS, INQ_ALLOC, point, .site = line("aastore"));
    expect_events(all, ROUNDS / 5, INQ_ALLOC, point, .site = line("nested"));
    expect_events(all, 4 * ROUNDS + ROUNDS / 5, INQ_ALLOC, point);
    expect_events(all, 4 * ROUNDS + ROUNDS / 5, INQ_ALLOC, point, .thread = "counted");
}

static void test_arrays(void) {
    const digest *all = counted();
    expect_events(all, ROUNDS, INQ_ALLOC_ARRAY, "int[]", .site = line("ints"));
    expect_events(all, ROUNDS, INQ_ALLOC_ARRAY, "long[]", .site = line("longs"));
    expect_events(all, ROUNDS, INQ_ALLOC_ARRAY, "Counts$Point[]", .site = line("points"));
    expect_events(all, ROUNDS, INQ_ALLOC_ARRAY, "short[][]", .site = line("matrix"));
    expect_events(all, 2 * ROUNDS, INQ_ALLOC_ARRAY, "short[]", .site = line("matrix"));

    /* A 16-byte header, and each length from 0 to 7 equally often. */
    tally longs = tally_events(all, EVENTS(INQ_ALLOC_ARRAY, .site = line("longs")));
    g_assert_cmpuint(longs.bytes, ==, ROUNDS * (16 + 28));
}

static void test_what_intrinsics_allocate(void) {
    const digest *all = counted();
    expect_events(all, ROUNDS, INQ_ALLOC, "java.lang.Integer", .context = line("boxed"));
    expect_events(all, ROUNDS, INQ_ALLOC_ARRAY, "Counts$Point[]", .context = line("copyOf"));
    expect_events(all, ROUNDS, INQ_ALLOC, "java.lang.StringBuilder", .site = line("builder"));
    expect_events(all, ROUNDS, INQ_ALLOC, "java.lang.String", .context = line("builder"));
    expect_events(all, 2 * ROUNDS, INQ_ALLOC_ARRAY, "byte[]", .context = line("builder"));
    expect_events(all, ROUNDS, INQ_ALLOC_ARRAY, "byte[]", .site = "java.lang.StringUTF16.newBytes*",
                  .context = line("wide"));
}

static void test_stores(void) {
    const digest *all = counted();
    expect_events(all, ROUNDS, INQ_STORE, .field = "Counts$Point.label", .site = line("putfield"));
    expect_events(all, ROUNDS, INQ_STORE, .field = "Counts.kept", .site = line("putstatic"));
    expect_events(all, ROUNDS, INQ_STORE_ELEMENT, .site = line("aastore"), .thread = "counted");
}

static void test_bytes_agree_with_the_jvm(void) {
    const digest *all = counted();
    guint64 recorded = tally_events(all, EVENTS(INQ_ALLOC, .thread = "counted")).bytes +
                       tally_events(all, EVENTS(INQ_ALLOC_ARRAY, .thread = "counted")).bytes;
    double reported = g_ascii_strtod(run.out, NULL);
    g_assert_cmpfloat_with_epsilon((double)recorded, reported, 0.02 * reported);
}

static void test_summary_agrees(void) {
    expect_events(counted(), 1, INQ_THREAD_START, .thread = "counted");
    json_t *summary = outcome_json(run_inquest("summary", run.trace, "--json"));
    g_assert_true(json_is_true(json_object_get(summary, "complete")));
    json_int_t allocated = 0;
    size_t index;
    json_t *entry;
    json_array_foreach(json_object_get(summary, "classes"), index, entry) {
        if (g_str_equal(json_string_value(json_object_get(entry, "name")), "Counts$Point"))
            allocated += json_count(entry, "allocated");
    }
    g_assert_cmpint(allocated, ==, 4 * ROUNDS + ROUNDS / 5);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/counts/objects", test_objects);
    g_test_add_func("/counts/arrays", test_arrays);
    g_test_add_func("/counts/intrinsics", test_what_intrinsics_allocate);
    g_test_add_func("/counts/stores", test_stores);
    g_test_add_func("/counts/bytes", test_bytes_agree_with_the_jvm);
    g_test_add_func("/counts/summary", test_summary_agrees);
    return g_test_run();
}
