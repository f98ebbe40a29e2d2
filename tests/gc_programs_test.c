/* `inquest gc` on recordings of real programs. All the benchmark's run with `-m slow`. */
#include "support/jvm.h"
#include "workloads.h"

#include <glib/gstdio.h>

#define GO_PLUGIN BUILD_DIR "/examples/go_hybrid.so"

static json_t *gc_json(const char *trace, words options) {
    outcome result = run_words(concat_words(WORDS(INQUEST, "gc", trace, "--json"), options));
    assert_status(result, 0);
    return outcome_json(result);
}

static json_t *first(const json_t *answer, const char *key) {
    return json_array_get(json_object_get(answer, key), 0);
}

/* Returns whether the results are marked approximate. */
static bool assert_no_loss(const char *trace, words options) {
    size_t i;
    const json_t *result;
    const json_t *results = json_object_get(gc_json(trace, options), "results");
    json_array_foreach(results, i, result) {
        g_assert_false(json_is_true(json_object_get(result, "out_of_memory")));
        g_assert_cmpint(json_count(result, "cycles"), >, 0);
        g_assert_cmpint(json_count(result, "lost_objects"), ==, 0);
        g_test_message("%s: %d active barriers, %d slow, %d redundant",
                       json_string_value(json_object_get(result, "collector")),
                       (int)json_count(result, "active_barriers"),
                       (int)json_count(result, "slow_paths"),
                       (int)json_count(result, "redundant_barriers"));
    }
    return json_is_true(json_object_get(json_array_get(results, 0), "approximate"));
}

/* Returns the names of the witness's steps, each with its place. */
static const char *witness_of(const char *trace, words options) {
    json_t *answer = gc_json(trace, concat_words(WORDS("--heap=4M"), options));
    g_assert_cmpint(json_count(first(answer, "results"), "lost_objects"), >, 0);
    GString *steps = g_string_new(NULL);
    size_t i;
    const json_t *step;
    json_array_foreach(json_object_get(first(answer, "findings"), "witness"), i, step) {
        g_string_append_printf(steps, "%s %s:%d, ",
                               json_string_value(json_object_get(step, "step")),
                               json_string_value(json_object_get(step, "method")) ?: "",
                               (int)json_integer_value(json_object_get(step, "line")));
    }
    return keep(g_string_free(steps, FALSE));
}

static void assert_lost_in_juggling(const char *trace, words options) {
    const char *steps = witness_of(trace, options);
    assert_contains(steps, "hide Juggler.");
    if (!strstr(steps, "weak_read Juggler.pickUp"))
        assert_contains(steps, "cut Juggler.");
    assert_contains(steps, "use Juggler.");
}

/* At the frames level, a quick run checks only the sound collectors. */
static void test_broken(gconstpointer level) {
    const char *trace = record_java(level, WORDS("Juggler")).trace;
    g_assert_true(assert_no_loss(trace, WORDS("--heap=4M")));
    if (*(const char *)level && !g_test_slow())
        return;
    assert_no_loss(trace, WORDS("--heap=4M", "--plugin", GO_PLUGIN));
    assert_lost_in_juggling(trace, WORDS("--collector=g1", "--barrier=none"));
    assert_lost_in_juggling(trace, WORDS("--collector=cms", "--barrier=none"));
    assert_lost_in_juggling(trace, WORDS("--collector=shenandoah", "--barrier=satb-black"));
    assert_contains(witness_of(trace, WORDS("--collector=generational", "--barrier=none")), "hide");
    assert_contains(witness_of(trace, WORDS("--collector=g1", "--without=weak-read")),
                    "weak_read Juggler.pickUp");
    assert_contains(witness_of(trace, WORDS("--collector=cms", "--without=rescan")),
                    "use Juggler.");
    assert_contains(witness_of(trace, WORDS("--barrier=yuasa-one-by-one")), "hide");

    const json_t *stale = first(gc_json(trace, WORDS("--heap=4M", "--fault")), "findings");
    g_assert_cmpstr(json_string_value(json_object_get(stale, "kind")), ==, "stale_reference");
    g_assert_nonnull(json_object_get(stale, "use"));
}

static bool is_skipped_as_slow(bool is_quick) {
    if (!is_quick && !g_test_slow())
        g_test_skip("this runs only with -m slow");
    return !is_quick && !g_test_slow();
}

static void check_no_loss(const workload *program, const char *level, const char *percent) {
    const char *trace =
        record_java(level, WORDS("-cp", WORKLOADS, program->main_class, percent)).trace;
    g_assert_cmpint(assert_no_loss(trace, g_test_slow() ? NULL : WORDS("--heap=12M")), ==, !*level);
    if (g_test_slow() && !*level)
        assert_no_loss(trace, WORDS("--plugin", GO_PLUGIN));
    g_remove(trace);
}

static void test_heap_level(gconstpointer data) {
    const workload *program = data;
    if (!is_skipped_as_slow(g_str_equal(program->name, "h2-threads")))
        check_no_loss(program, "", g_test_slow() ? "3" : "1");
}

static void test_frames_level(gconstpointer program) {
    if (!is_skipped_as_slow(false))
        check_no_loss(program, "level=frames", "1");
}

typedef struct serial_log {
    json_int_t young_collections, promoted_bytes;
} serial_log;

static json_int_t number_in(const GMatchInfo *match, int group) {
    g_autofree char *digits = g_match_info_fetch(match, group);
    return g_ascii_strtoll(digits, NULL, 10);
}

static serial_log read_serial_log(const char *path) {
    g_autoptr(GRegex) pause =
        g_regex_new("Tenured: (\\d+)K\\S*->(\\d+)K.*\n.*Pause Young", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    serial_log log = {0};
    for (g_regex_match(pause, file_text(path), 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        log.young_collections++;
        log.promoted_bytes += 1024 * (number_in(match, 2) - number_in(match, 1));
    }
    return log;
}

static void assert_near(const char *what, json_int_t predicted, json_int_t real) {
    g_test_message("%s: predicted %" JSON_INTEGER_FORMAT ", logged %" JSON_INTEGER_FORMAT, what,
                   predicted, real);
    g_assert_cmpint(real, >, 0);
    g_assert_cmpfloat_with_epsilon((double)predicted / (double)real, 1, 0.15);
}

/* With room in metaspace, only allocation starts a collection. */
static void test_serial(gconstpointer data) {
    const workload *program = data;
    if (is_skipped_as_slow(g_str_equal(program->name, "h2")))
        return;
    const char *log = scratch_path("gc.log"), *nursery = g_test_slow() ? "10M" : "2560K";
    const char *trace =
        record_java("", WORDS("-XX:+UseSerialGC", "-Xms1G", "-Xmx1G", text_of("-Xmn%s", nursery),
                              "-XX:MetaspaceSize=256M", text_of("-Xlog:gc,gc+heap:file=%s", log),
                              "-cp", WORKLOADS, program->main_class, g_test_slow() ? "10" : "1"))
            .trace;
    const json_t *result =
        first(gc_json(trace, WORDS("--collector=generational", "--heap=1G", "--nursery", nursery)),
              "results");
    serial_log real = read_serial_log(log);
    assert_near("young collections", json_count(result, "young_cycles"), real.young_collections);
    assert_near("promoted bytes", json_count(result, "promoted_bytes"), real.promoted_bytes);
    g_remove(trace);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/gc/juggler/heap", "", test_broken);
    g_test_add_data_func("/gc/juggler/frames", "frames=Juggler", test_broken);
    for (const workload *each = workloads; each < workloads + G_N_ELEMENTS(workloads); each++) {
        g_test_add_data_func(text_of("/gc/no-loss/heap/%s", each->name), each, test_heap_level);
        g_test_add_data_func(text_of("/gc/no-loss/frames/%s", each->name), each, test_frames_level);
        g_test_add_data_func(text_of("/gc/serial/%s", each->name), each, test_serial);
    }
    return g_test_run();
}
