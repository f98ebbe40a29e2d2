/* The example runtime: correct as built, and each of its races is where its source says. */
#include "support/mishaps.h"

#define FIBERS BUILD_DIR "/examples/fibers/fibers"

typedef struct example {
    const char *scenario;
    int clean_runs;
    const char *option, *file, *mark, *stall;
} example;

static const example cancel = {
    "cancel", 30, "--race=slot", "slots.c", "window of RACE_SLOT", "hold=6ms,times=9"};
static const example search = {"search",   120, "--race=frame", "driver.c", "window of RACE_FRAME",
                               "hold=50ms"};
static const example naps = {"naps",     150, "--race=park", "slots.c", "window of RACE_PARK",
                             "hold=20ms"};

static const char *source_of(const example *race) {
    return text_of("%s/examples/fibers/%s", SOURCE_DIR, race->file);
}

static const char *stall_in_window(const example *race) {
    return text_of("%s:%u,%s", race->file, line_with(source_of(race), race->mark), race->stall);
}

static void test_passes(const void *data) {
    const example *race = data;
    const char *script =
        text_of("for i in $(seq %d); do \"$0\" %s || exit; done", race->clean_runs, race->scenario);
    outcome result = run_command("sh", "-c", script, FIBERS);
    assert_status(result, 0);
    g_assert_cmpstr(result.err, ==, "");
    stress_json(
        NULL, WORDS("--runs", "5", "--stall", stall_in_window(race), "--", FIBERS, race->scenario),
        0);
}

/* Returns what the runtime itself printed. On a busy machine a stall may miss, but not always. */
static const char *provoke(const example *race) {
    const char *logs = scratch_path("logs");
    words command = WORDS(INQUEST, "stress", "--runs", "3", "--logs", logs, "--force", "--stall",
                          stall_in_window(race), "--", FIBERS, race->scenario, race->option);
    outcome result = run_words(command);
    for (int tries = 0; tries < 100 && result.status == 0; tries++)
        result = run_words(command);
    assert_status(result, 1);
    return file_text(text_of("%s/failure-1.log", logs));
}

static void assert_matches(const char *text, const char *pattern) {
    if (!g_regex_match_simple(pattern, text, 0, 0))
        g_error("nothing like %s in:\n%s", pattern, text);
}

static void test_slot_race(void) {
    assert_matches(provoke(&cancel),
                   "empty slot is parked on: fibers\\[(\\d+)\\] == NULL, parked\\[\\1\\] == 1");
}

static void test_frame_race(void) {
    const char *said = provoke(&search);
    assert_matches(said, text_of("crash: SIGSEGV.*\ncancel at driver.c:%u\\b",
                                 line_with(source_of(&search), search.mark)));
    assert_matches(said, "drive at driver.c:\\d+");
}

static void test_park_race(void) {
    assert_matches(provoke(&naps), "is parked, but its wait for its timer is over");
}

static void test_survives_stalls(const void *data) {
    const example *race = data;
    json_t *report = stress_json(NULL, WORDS("--runs", "2000", "--", FIBERS, race->scenario), 0);
    g_assert_cmpint(json_count(json_object_get(report, "stalled"), "runs"), >=, 5000 / 3 + 1);
}

static void test_is_found(const void *data) {
    const example *race = data;
    json_t *report = stress_json(NULL, WORDS("--", FIBERS, race->scenario, race->option), 1);
    json_t *first = json_array_get(json_object_get(report, "suspects"), 0);
    g_assert_true(g_str_has_suffix(json_text(first, "file"), race->file));
    g_auto(GStrv) lines = g_strsplit(file_text(source_of(race)), "\n", -1);
    assert_contains(lines[json_count(first, "line") - 1], race->mark);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    const example *const all[] = {&cancel, &search, &naps};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        const char *name = all[i]->scenario;
        g_test_add_data_func(text_of("/fibers/%s/passes", name), all[i], test_passes);
        if (g_test_slow()) {
            g_test_add_data_func(text_of("/fibers/%s/survives-stalls", name), all[i],
                                 test_survives_stalls);
            g_test_add_data_func(text_of("/fibers/%s/is-found", name), all[i], test_is_found);
        }
    }
    g_test_add_func("/fibers/cancel/race", test_slot_race);
    g_test_add_func("/fibers/search/race", test_frame_race);
    g_test_add_func("/fibers/naps/race", test_park_race);
    return g_test_run();
}
