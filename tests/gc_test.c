/* `inquest gc` on small traces whose answers are known. */
#include "handmade_trace.h"

#define EXAMPLE(name) SOURCE_DIR "/examples/gc/" name
#define GO_PLUGIN BUILD_DIR "/examples/go_hybrid.so"

static json_t *gc_json(const char *trace, words options) {
    outcome result = run_words(concat_words(WORDS(INQUEST, "gc", trace, "--json"), options));
    assert_status(result, 0);
    return outcome_json(result);
}

static json_t *nth(const json_t *object, const char *key, size_t n) {
    json_t *found = json_array_get(json_object_get(object, key), n);
    g_assert_nonnull(found);
    return found;
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static const char *without_frames(const char *path) {
    g_autoptr(GRegex) local = g_regex_new("^(Add|Del) LR .*\n", G_REGEX_MULTILINE, 0, NULL);
    return scratch_file("heap.txt",
                        keep(g_regex_replace(local, file_text(path), -1, 0, "", 0, NULL)));
}

typedef struct scenario {
    const char *name;
    /* Whether cms, g1 and shenandoah can lose an object, under each of the `breakages`. */
    const char *verdicts;
} scenario;

static const char *const breakages[][2] = {
    {"--top", "1"},          {"--barrier", "none"},     {"--barrier", "satb-black"},
    {"--without", "rescan"}, {"--barrier", "dijkstra"}, {"--barrier", "yuasa-one-by-one"},
    {"--plugin", GO_PLUGIN},
};

static const scenario scenarios[] = {
    {"lost-object", "--- LLL LLL --- --- LLL --- "},
    {"upstream-cut", "--- LLL LLL --- --- LLL --- "},
    {"new-holder", "--- LLL LLL --- --- LLL --- "},
    {"stack-hiding", "--- -LL -LL L-- --- LLL --- "},
    {"grey-stack", "--- --- --- --- --- LLL --- "},
};

static const char *verdicts_on(const char *trace) {
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(breakages); i++) {
        json_t *answer = gc_json(trace, WORDS("--explore", "--collector", "cms,g1,shenandoah",
                                              breakages[i][0], breakages[i][1]));
        for (size_t each = 0; each < 3; each++)
            g_string_append_c(all,
                              json_count(nth(answer, "results", each), "lost_objects") ? 'L' : '-');
        g_string_append_c(all, ' ');
    }
    return keep(g_string_free(all, FALSE));
}

static void test_textbook(gconstpointer data) {
    const scenario *it = data;
    const char *text = text_of(EXAMPLE("%s.txt"), it->name), *imported = scratch_path("t.inq");
    assert_status(run_inquest("import", text, "-o", imported), 0);
    g_assert_cmpstr(verdicts_on(text), ==, it->verdicts);
    g_assert_cmpstr(verdicts_on(imported), ==, it->verdicts);
    g_assert_cmpstr(verdicts_on(without_frames(text)), ==, it->verdicts);
}

static void assert_step(const json_t *finding, size_t n, const char *expected) {
    const json_t *step = nth(finding, "witness", n);
    g_assert_cmpstr(text_of("%s %s %s %s", text_at(step, "step"), text_at(step, "thread"),
                            text_at(step, "method"), text_at(step, "slot") ?: "-"),
                    ==, expected);
}

static void test_witness(void) {
    const char *page = scratch_path("lost.html");
    json_t *answer =
        gc_json(EXAMPLE("upstream-cut.txt"),
                WORDS("--explore", "--collector", "g1", "--barrier", "none", "--html", page));
    const json_t *finding = nth(answer, "findings", 0);
    g_assert_cmpstr(text_at(finding, "kind"), ==, "lost_object");
    g_assert_cmpstr(text_at(finding, "class"), ==, "X");
    assert_step(finding, 0, "hide reader Demo.copy A#1.f");
    assert_step(finding, 1, "cut writer Demo.cut B#2.f");
    assert_step(finding, 3, "use reader Demo.use -");
    /* Start, scan A, the two stores, scan B, end. */
    g_assert_cmpuint(json_array_size(json_object_get(json_object_get(finding, "picture"), "steps")),
                     ==, 6);
    assert_contains(file_text(page), "The marker scans A#1.");
    assert_status(run_inquest("gc", EXAMPLE("upstream-cut.txt"), "--explore", "--barrier", "none",
                              "--fail-on", "lost_object"),
                  1);
}

/* `generational` loses an object here, which says nothing of the others. */
static void test_no_loss_is_no_verdict(void) {
    outcome result = run_inquest("gc", EXAMPLE("new-holder.txt"), "--barrier", "none");
    assert_contains(result.out, "generational with no barrier loses 1 live object");
    assert_contains(result.out, "g1 with no barrier can lose 1 live object");
    assert_contains(result.out, "g1 loses nothing at this pace");
    assert_contains(result.out, "small enough for `--explore`");
    assert_contains(result.out, "to start stw: the trace makes too little garbage");
    const json_t *g1 =
        nth(gc_json(EXAMPLE("new-holder.txt"), WORDS("--barrier=satb-black")), "results", 0);
    g_assert_cmpint(json_count(g1, "lost_objects"), ==, 1);
    g_assert_true(json_is_true(json_object_get(g1, "lost_on_other_schedule")));
    result = run_inquest("gc", EXAMPLE("lost-object.txt"), "--collector=g1,cms", "--heap=1M");
    assert_contains(result.out, "to start cms, g1: try a smaller one");
    assert_status(run_inquest("gc", EXAMPLE("lost-object.txt"), "--fail-on=lost_object"), 0);
    assert_status(run_inquest("gc", EXAMPLE("lost-object.txt"), "--fail-on=lost_object",
                              "--barrier=satb-black"),
                  1);
}

static void test_pauses_explored(void) {
    words options = WORDS("--explore", "--collector", "stw,generational");
    json_t *right = gc_json(EXAMPLE("lost-object.txt"), options);
    json_t *wrong =
        gc_json(EXAMPLE("lost-object.txt"), concat_words(options, WORDS("--barrier", "none")));
    g_assert_cmpint(json_count(nth(right, "results", 1), "lost_objects"), ==, 0);
    g_assert_cmpint(json_count(nth(wrong, "results", 0), "lost_objects"), ==, 0);
    g_assert_cmpint(json_count(nth(wrong, "results", 1), "lost_objects"), ==, 1);
}

enum {
    RING = 1,
    RING_LENGTH = 100,
    ORDERS = 5000,
    ORDER_BYTES = 24,
    LIVE_BYTES = 16 + 4 * RING_LENGTH + (RING_LENGTH + 1) * ORDER_BYTES,
};

/* Each order lives while the next hundred are made. If `is_used`, it has a dead neighbour, and is
 * stored into just before it dies. */
static const char *ring_trace(bool is_used) {
    const char *path = scratch_path("ring.inq");
    trace_writer *to = begin_trace(path);
    EMIT(to, ALLOC_ARRAY, .class_id = OBJECT_ARRAY, .object = RING, .length = RING_LENGTH);
    EMIT(to, ROOT_ADD, .root_kind = INQ_ROOT_VM, .object = RING);
    for (uint32_t i = 0; i < ORDERS; i++) {
        emit_order(to, ORDER, 2 + i);
        if (is_used)
            emit_order(to, ORDER, 2 + ORDERS + i);
        if (is_used && i >= RING_LENGTH)
            EMIT(to, STORE, .site = GROW_237, .field = NEXT, .object = 2 + i - RING_LENGTH);
        EMIT(to, STORE_ELEMENT, .site = CHECKOUT_20, .object = RING, .index = i % RING_LENGTH,
             .value = 2 + i);
    }
    end_trace(to);
    return path;
}

static void test_defaults(void) {
    const char *trace = ring_trace(false);
    json_t *answer = gc_json(trace, NULL);
    g_assert_cmpint(json_count(answer, "peak_live_bytes"), ==, LIVE_BYTES);
    g_assert_cmpuint(json_array_size(json_object_get(answer, "results")), ==, 5);
    for (size_t i = 0; i < 5; i++) {
        const json_t *result = nth(answer, "results", i);
        g_assert_cmpint(json_count(result, "cycles"), >=, 3);
        g_assert_cmpint(json_count(result, "lost_objects"), ==, 0);
        g_assert_cmpint(json_count(result, "barriers"), ==, i ? ORDERS : 0);
        g_assert_cmpint(json_count(result, "peak_bytes"), <=, json_count(result, "heap_bytes"));
        g_assert_cmpint(json_count(result, "floating_bytes") > 0, ==, i >= 2);
        g_assert_true(json_is_true(json_object_get(result, "approximate")));
    }
    g_assert_true(json_equal(answer, gc_json(trace, NULL)));
}

static json_t *one_result(const char *trace, const char *collector, words options) {
    return nth(gc_json(trace, concat_words(WORDS("--collector", collector), options)), "results",
               0);
}

static void test_stw_cycles(void) {
    /* Each collection leaves the ring and its orders, and room for 250 more. */
    const char *heap = text_of("%d", LIVE_BYTES + 249 * ORDER_BYTES);
    const json_t *result = one_result(ring_trace(false), "stw", WORDS("--heap", heap));
    g_assert_cmpint(json_count(result, "cycles"), ==, (ORDERS - RING_LENGTH - 1) / 250);
}

static void test_promotion(void) {
    const char *trace = ring_trace(false);
    /* Half of a survivor space holds all that lives, and none of it lasts for 15 collections. */
    const json_t *roomy = one_result(trace, "generational", WORDS("--heap=1M", "--nursery=60000"));
    g_assert_cmpint(json_count(roomy, "young_cycles"), ==, ORDERS * ORDER_BYTES / 48000);
    g_assert_cmpint(json_count(roomy, "promoted_bytes"), ==, 0);
    /* This one holds 50 of the 100 orders, once the ring is old. */
    const json_t *tight = one_result(trace, "generational", WORDS("--heap=1M", "--nursery=12000"));
    g_assert_cmpint(json_count(tight, "young_cycles"), ==, 12);
    g_assert_cmpint(json_count(tight, "promoted_bytes"), >=, 12 * 50 * ORDER_BYTES);
    g_assert_cmpint(json_count(tight, "promoted_bytes"), <=, 12 * 50 * ORDER_BYTES + 900);
    g_assert_cmpint(json_count(tight, "cards_scanned"), >, 0);
}

static void test_pace(void) {
    const char *trace = ring_trace(false);
    const json_t *slow = one_result(trace, "g1", WORDS("--heap=3x", "--pace=0.1"));
    const json_t *fast = one_result(trace, "g1", WORDS("--heap=3x", "--pace=1000"));
    g_assert_cmpint(json_count(slow, "stalls"), >, 0);
    g_assert_cmpint(json_count(fast, "stalls"), ==, 0);
    g_assert_cmpint(json_count(slow, "floating_bytes"), >, 10 * json_count(fast, "floating_bytes"));
    g_assert_cmpint(json_count(slow, "slow_paths"), ==, json_count(slow, "queued"));
}

static void test_sweep(void) {
    json_t *answer =
        gc_json(ring_trace(false), WORDS("--collector=stw,g1", "--pace=1", "--heap=20K,2K,3K,20K"));
    g_assert_cmpuint(json_array_size(json_object_get(answer, "results")), ==, 6);
    g_assert_true(json_is_true(json_object_get(nth(answer, "results", 0), "out_of_memory")));
    assert_json(json_object_get(answer, "needs"),
                "[{'collector': 'stw', 'to_finish_bytes': 3072, 'smooth_bytes': 3072},"
                " {'collector': 'g1', 'to_finish_bytes': 3072, 'smooth_bytes': 20480}]");
}

static void test_out_of_memory(void) {
    json_t *answer = gc_json(ring_trace(false), WORDS("--heap=2K"));
    for (size_t i = 0; i < 5; i++)
        g_assert_cmpstr(text_at(nth(answer, "findings", i), "kind"), ==, "out_of_memory");
}

static void test_fault(void) {
    const char *trace = ring_trace(true);
    const json_t *sound = one_result(trace, "shenandoah", WORDS("--heap=64K", "--pace=50"));
    g_assert_cmpint(json_count(sound, "updated_references"), >, 0);
    g_assert_cmpint(json_count(sound, "stale_references"), ==, 0);

    json_t *answer = gc_json(trace, WORDS("--fault", "--heap=64K", "--pace=50"));
    const json_t *finding = nth(answer, "findings", 0), *use = json_object_get(finding, "use");
    g_assert_cmpstr(text_at(finding, "kind"), ==, "stale_reference");
    g_assert_true(g_ascii_strtoull(text_at(finding, "from"), NULL, 16) >> 31);
    g_assert_cmpint(json_count(use, "event"), >, json_count(finding, "failed_at"));
    g_assert_cmpstr(text_at(use, "by"), ==, "program");
    assert_json(json_object_get(use, "place"),
                "{'method': 'java.util.ArrayList.grow', 'line': 237}");
}

static void test_own_plugin(void) {
    const char *plugin = scratch_path("mine.so");
    assert_status(run_command("cc", "-shared", "-fPIC", "-I", SOURCE_DIR "/include",
                              EXAMPLE("go_hybrid.c"), "-o", plugin),
                  0);
    const json_t *result = one_result(ring_trace(false), "g1", WORDS("--plugin", plugin));
    g_assert_cmpstr(text_at(result, "barrier"), ==, "go-hybrid");
    g_assert_cmpint(json_count(result, "active_barriers"), >, 0);
    g_assert_cmpint(json_count(result, "lost_objects"), ==, 0);
}

static void assert_refused(const char *trace, words options, const char *message) {
    outcome result = run_words(concat_words(WORDS(INQUEST, "gc", trace), options));
    assert_status(result, 2);
    assert_contains(result.err, message);
    g_assert_cmpstr(result.out, ==, "");
}

static void test_refusals(void) {
    const char *small = EXAMPLE("lost-object.txt");
    assert_refused(ring_trace(false), WORDS("--explore"), "more than 16 objects");
    assert_refused(small, WORDS("--explore", "--heap=1M"), "takes no size");
    assert_refused(small, WORDS("--collector=g1,zgc"), "no collector `zgc`");
    assert_refused(small, WORDS("--barrier=magic"), "satb-black");
    assert_refused(small, WORDS("--without=luck"), "weak-read or rescan");
    assert_refused(small, WORDS("--heap", ""), "--heap needs a size");
    assert_refused(small, WORDS("--without", ""), "weak-read or rescan");
    assert_refused(small, WORDS("--heap=lots"), "--heap needs a size");
    assert_refused(small, WORDS("--heap=1M", "--nursery=1M"), "less than --heap");
    assert_refused(small, WORDS("--pace=0"), "--pace needs");
    assert_refused(small, WORDS("--fault", "--collector=g1"), "needs the collector shenandoah");
    assert_refused(small, WORDS("--plugin", EXAMPLE("go_hybrid.c")), "must be compiled first");
    assert_refused(small, WORDS("--plugin", small), "cannot load the plugin");
    assert_refused(scratch_file("dump", "Full thread dump OpenJDK\n"), NULL, "a thread dump");
    assert_refused(scratch_file("bad.txt", text_of("Put H1:oops\n%s", file_text(small))), NULL,
                   "bad.txt, line 1");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (const scenario *each = scenarios; each < scenarios + G_N_ELEMENTS(scenarios); each++)
        g_test_add_data_func(text_of("/gc/textbook/%s", each->name), each, test_textbook);
    g_test_add_func("/gc/witness", test_witness);
    g_test_add_func("/gc/no-loss-is-no-verdict", test_no_loss_is_no_verdict);
    g_test_add_func("/gc/pauses-explored", test_pauses_explored);
    g_test_add_func("/gc/defaults", test_defaults);
    g_test_add_func("/gc/stw-cycles", test_stw_cycles);
    g_test_add_func("/gc/promotion", test_promotion);
    g_test_add_func("/gc/pace", test_pace);
    g_test_add_func("/gc/sweep", test_sweep);
    g_test_add_func("/gc/out-of-memory", test_out_of_memory);
    g_test_add_func("/gc/fault", test_fault);
    g_test_add_func("/gc/own-plugin", test_own_plugin);
    g_test_add_func("/gc/refusals", test_refusals);
    return g_test_run();
}
