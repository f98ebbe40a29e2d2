/* Real leaks in real JVMs, each beside a larger innocent holder. */
#include "support/jvm.h"
#include "workloads.h"

#include <string.h>

typedef struct scenario {
    const char *name, *class_prefix;
    json_int_t objects;   /* that it leaks */
    const char *resource; /* a key of the suspect that counts them too */
    bool is_slow;
} scenario;

#define ORDER "leaks.Scenarios$Order"

static const scenario scenarios[] = {
    {"staticMap", ORDER, .objects = 6000},
    {"listeners", "leaks.Scenarios$$Lambda", .objects = 1500},
    {"threadLocal", ORDER, .objects = 6000},
    {"classLoader", "leaks.Module", 150, .resource = "class_loaders"},
    {"queue", ORDER, .objects = 6000},
    {"mutatedKey", "leaks.Scenarios$Key", .objects = 6000},
    {"innerClass", "leaks.Scenarios$Screen$Handler", .objects = 6000},
    {"staleSlot", ORDER, .objects = 6000},
    {"twoLines", ORDER, .objects = 6000},
    {"library", "vendor.Formatter", .objects = 6000},
    {"directBuffers", "java.nio.DirectByteBuffer", 300, .resource = "direct_buffers"},
    {"threads", "java.lang.Thread", 60, .resource = "threads"},
    {"copied", ORDER, .objects = 6000},
    {"unmanaged", "leaks.Scenarios$Managed", .objects = 6000},
    {"prepended", "leaks.Scenarios$Scope", 6000, .is_slow = true},
    {"copiedMap", ORDER, 6000, .is_slow = true},
    {"sifted", "leaks.Scenarios$Key", 6000, .is_slow = true},
    {"builder", "byte[]", 1, .is_slow = true},
    {"identityMap", "leaks.Scenarios$Key", 6000, .is_slow = true},
    {"weakValue", "leaks.Scenarios$Screen$Handler", 6000, .is_slow = true},
    {"besideWindow", ORDER, 1000, .is_slow = true},
    {"fewAndSmall", "leaks.Scenarios$Key", 300, .is_slow = true},
    {"proxies", "$Proxy", 150, .is_slow = true},
};

static json_t *find_leaks(const char *options, words arguments) {
    return outcome_json(run_inquest("leaks", "--json", record_java(options, arguments).trace));
}

static json_int_t marked_line(const char *name) {
    const char *source = file_text(SOURCE_DIR "/tests/java/leaks/Scenarios.java");
    const char *mark = strstr(source, text_of("// %s\n", name));
    g_assert_nonnull(mark);
    json_int_t line = 1;
    for (; source < mark; source++)
        line += *source == '\n';
    return line;
}

static void expect_leak(const scenario *wanted, const char *options) {
    json_t *suspects =
        json_object_get(find_leaks(options, WORDS("leaks.Scenarios", wanted->name)), "suspects");
    if (json_array_size(suspects) != 1)
        g_error("expected one suspect, not %s", json_dumps(suspects, JSON_INDENT(1)));
    const json_t *first = json_array_get(suspects, 0);
    const json_t *stored_by = json_object_get(first, "stored_by");
    g_assert_cmpint(json_count(stored_by, "line"), ==, marked_line(wanted->name));
    assert_contains(json_string_value(json_object_get(stored_by, "method")), wanted->name);
    assert_contains(json_string_value(json_object_get(first, "class")), wanted->class_prefix);
    const json_t *chain = json_object_get(first, "chain");
    const json_t *last = json_array_get(chain, json_array_size(chain) - 1);
    assert_contains(json_string_value(json_object_get(last, "class")), wanted->class_prefix);

    /* Only those from the stages of steady growth count, so the first few may not. */
    json_int_t objects = json_count(first, "objects");
    g_assert_cmpint(objects, <=, wanted->objects + 1);
    g_assert_cmpint(2 * objects, >, wanted->objects);
    if (wanted->resource) /* one step of the program may straddle the start of those stages */
        g_assert_cmpint(llabs(json_count(first, wanted->resource) - objects), <=, 1);
}

static void test_leak(const void *wanted) {
    expect_leak(wanted, "");
}

static void test_frames_level(void) {
    expect_leak(&scenarios[4], "level=frames");
}

static void test_late_window(void) {
    json_t *suspects =
        json_object_get(find_leaks("delay=300", WORDS("leaks.Scenarios", "slowly")), "suspects");
    g_assert_cmpint(json_count(json_object_get(json_array_get(suspects, 0), "stored_by"), "line"),
                    ==, marked_line("staticMap"));
}

static void expect_no_leak(words arguments) {
    json_t *suspects = json_object_get(find_leaks("", arguments), "suspects");
    if (!suspects || json_array_size(suspects))
        g_error("a false alarm: %s", json_dumps(suspects, JSON_INDENT(1)));
}

static void test_innocent(const void *name) {
    expect_no_leak(WORDS("leaks.Scenarios", name));
}

static void test_hello(void) {
    expect_no_leak(WORDS("Hello"));
}

static void test_locales(void) {
    expect_no_leak(WORDS("leaks.Locales"));
}

static void test_workload(const void *data) {
    const workload *program = data;
    if (g_file_test(program->jar, G_FILE_TEST_EXISTS))
        expect_no_leak(WORDS("-cp", program->jar, program->main_class, "100"));
    else
        g_test_skip("`scripts/acceptance heap` builds this program");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        if (!scenarios[i].is_slow || g_test_slow())
            g_test_add_data_func(text_of("/leaks/%s", scenarios[i].name), &scenarios[i], test_leak);
    }
    g_test_add_data_func("/leaks/none/innocent", "innocent", test_innocent);
    g_test_add_data_func("/leaks/none/soft-key", "softKey", test_innocent);
    g_test_add_data_func("/leaks/none/managed", "managed", test_innocent);
    g_test_add_func("/leaks/none/hello", test_hello);
    if (g_test_slow()) {
        g_test_add_func("/leaks/frames-level", test_frames_level);
        g_test_add_func("/leaks/late-window", test_late_window);
        g_test_add_data_func("/leaks/none/soft", "soft", test_innocent);
        g_test_add_data_func("/leaks/none/weak", "weak", test_innocent);
        g_test_add_func("/leaks/none/locales", test_locales);
        for (size_t i = 0; i < WORKLOAD_COUNT; i++)
            g_test_add_data_func(text_of("/leaks/programs/%s", workload_at(i)->name),
                                 workload_at(i), test_workload);
    }
    return g_test_run();
}
