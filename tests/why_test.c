/* `heap` and `why` on traces whose every event is known. */
#include "handmade_trace.h"

/* clang-format off */
enum { OLD = 1, LIST, FIRST, SECOND, LATE, LINKS };
/* clang-format on */

#define AT_SECOND(to, second) EMIT(to, TIME, .nanos = (second)*UINT64_C(1000000000))
#define IN_LIBRARY(line) .site = GROW_237, .context = (line)
#define AT_LINE(line) .site = (line), .context = (line)

/* OLD is a root, and has held LIST since before the recording. FIRST goes into that and holds
 * SECOND, until the worker puts LATE in its place. LATE then gains a long list. */
static const char *shop_trace(void) {
    static const char *path;
    if (path)
        return path;
    trace_writer *to = begin_trace(path = scratch_path("shop.inq"));
    EMIT(to, FOUND, .class_id = ORDER, .object = OLD, .size = 24);
    EMIT(to, FOUND, .class_id = OBJECT_ARRAY, .object = LIST, .length = 4, .size = 32);
    EMIT(to, OBSERVE, .field = NEXT, .object = OLD, .value = LIST);
    EMIT(to, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = OLD);
    AT_SECOND(to, 1);
    emit_order(to, ORDER, FIRST);
    emit_order(to, ORDER, SECOND);
    EMIT(to, STORE_ELEMENT, IN_LIBRARY(CHECKOUT_10), .object = LIST, .index = 2, .value = FIRST);
    AT_SECOND(to, 2);
    EMIT(to, STORE, AT_LINE(CHECKOUT_20), .field = NEXT, .object = FIRST, .value = SECOND);
    EMIT(to, OBSERVE_ELEMENTS, .object = LIST, .index = 1, .values = {(uint64_t[]){0, FIRST}, 2});
    AT_SECOND(to, 3);
    EMIT(to, SWITCH, .thread = WORKER);
    emit_order(to, ORDER, LATE);
    EMIT(to, STORE_ELEMENT, IN_LIBRARY(CHECKOUT_20), .object = LIST, .index = 2, .value = LATE);
    AT_SECOND(to, 4);
    for (inq_object_id link = LINKS; link < LINKS + 100; link++) {
        emit_order(to, ORDER, link);
        EMIT(to, STORE, AT_LINE(CHECKOUT_10), .field = NEXT, .object = link - 1, .value = link);
    }
    end_trace(to);
    return path;
}

static json_t *ask(words arguments) {
    outcome result = run_words(
        concat_words(WORDS(INQUEST), concat_words(arguments, WORDS(shop_trace(), "--json"))));
    assert_status(result, 0);
    return outcome_json(result);
}

static json_t *finding_of(const json_t *answer, const char *kind) {
    size_t i;
    json_t *each;
    json_array_foreach(json_object_get(answer, "findings"), i, each) {
        if (g_str_equal(json_string_value(json_object_get(each, "kind")), kind))
            return each;
    }
    g_error("no finding of kind %s", kind);
}

/* One member of each row. */
static void expect_column(const json_t *holder, const char *table, const char *key,
                          const char *expected) {
    json_auto_t *column = json_array();
    size_t i;
    json_t *row;
    json_array_foreach(json_object_get(holder, table), i, row) {
        json_t *cell = json_object_get(row, key);
        json_array_append(column, json_is_object(cell) ? json_object_get(cell, "line") : cell);
    }
    assert_json(column, expected);
}

static void each_edge_has_its_store(void) {
    json_t *holder = finding_of(ask(WORDS("why", "4", "--at", "2s")), "holder");
    expect_column(holder, "chain", "reference", "['root', '.next', '[2]', '.next']");
    expect_column(holder, "chain", "before_recording", "[null, true, false, false]");
    expect_column(holder, "chain", "stored_by", "[null, null, 10, 20]");
    expect_column(holder, "chain", "site", "[null, null, 237, 20]");
    expect_column(holder, "chain", "nanos", "[null, null, 1000000000, 2000000000]");
    assert_json(json_object_get(holder, "held"), "'native'");

    holder = finding_of(ask(WORDS("why", "5")), "holder");
    expect_column(holder, "chain", "thread", "[null, null, 'worker']");
    assert_contains(run_inquest("why", shop_trace(), "5").out, "before recording");
}

static void a_list_is_folded_and_merged(void) {
    json_t *holder = finding_of(ask(WORDS("why", "105")), "holder");
    expect_column(holder, "chain", "id", "['1', '2', '5', '6', null, '105']");
    expect_column(holder, "chain", "skipped", "[0, 0, 0, 0, 98, 0]");
    json_t *orders = ask(WORDS("why", "Order"));
    g_assert_cmpint(json_count(orders, "objects"), ==, 102);
    g_assert_cmpint(json_count(orders, "retained"), ==, 102 * 24 + 32);
    expect_column(orders, "paths", "objects", "[1, 101]");
    expect_column(orders, "paths", "retained", "[2480, 2424]");
}

static void a_death_has_its_cause(void) {
    json_t *second = ask(WORDS("why", "4"));
    assert_json(json_object_get(second, "alive"), "false");
    g_assert_cmpint(json_count(json_object_get(second, "died"), "nanos"), ==, 3000000000);
    json_t *death = finding_of(second, "death");
    assert_contains(json_string_value(json_object_get(death, "title")),
                    "Shop.checkout:20 (through ArrayList.grow:237) in thread worker overwrote [2] "
                    "of Object[] 2");
    expect_column(death, "chain", "id", "['1', '2', '3', '4']");
    expect_column(ask(WORDS("why", "3")), "history", "what",
                  "['allocated', 'stored in [2] of Object[] 2', 'its .next set to Order 4', "
                  "'seen in [2] of Object[] 2', 'dropped from [2] of Object[] 2', 'dies']");
    json_t *late = ask(WORDS("why", "5", "--at", "1s"));
    finding_of(late, "unborn");
    assert_json(json_object_get(late, "died"), "null");
    assert_status(run_inquest("why", "999", shop_trace()), 2);
}

static void a_long_history_keeps_its_ends(void) {
    const char *path = scratch_path("busy.inq");
    trace_writer *to = begin_trace(path);
    emit_order(to, ORDER, OLD);
    for (int i = 0; i < 5000; i++)
        EMIT(to, STORE, AT_LINE(CHECKOUT_10), .field = NEXT, .object = OLD);
    EMIT(to, STORE, AT_LINE(CHECKOUT_20), .field = NEXT, .object = OLD);
    AT_SECOND(to, 1);
    end_trace(to);
    json_t *answer = outcome_json(run_inquest("why", "1", path, "--json"));
    json_t *history = json_object_get(answer, "history");
    g_assert_cmpint(json_count(answer, "history_left_out"), ==, 5002 - 1000);
    assert_json(json_object_get(json_array_get(history, 0), "kind"), "'alloc'");
    g_assert_cmpint(json_count(json_object_get(json_array_get(history, 999), "site"), "line"), ==,
                    20);
    assert_contains(json_string_value(json_object_get(finding_of(answer, "death"), "title")),
                    "used it for the last time");
}

static void moments_and_their_difference(void) {
    g_assert_cmpint(json_count(ask(WORDS("heap", "--at", "2s")), "live_objects"), ==, 4);
    json_t *heap = ask(WORDS("heap", "--since", "2s"));
    g_assert_cmpint(json_count(heap, "live_bytes"), ==, 102 * 24 + 32);
    expect_column(heap, "classes", "objects", "[102, 1]");
    expect_column(heap, "changes", "objects_change", "[99]");
    expect_column(heap, "growth", "bytes_change", "[2376]");
    json_t *old = json_array_get(json_object_get(heap, "dominators"), 0);
    assert_contains(run_inquest("heap", shop_trace()).out, "Order, from a JNI global reference");
    expect_column(old, "children", "field", "['next']");
    expect_column(json_array_get(json_object_get(old, "children"), 0), "children", "objects",
                  "[101]");
}

static void expect_refusal(outcome result, const char *message) {
    assert_status(result, 2);
    assert_contains(result.err, message);
}

static void moments_must_be_in_order(void) {
    expect_refusal(run_inquest("heap", shop_trace(), "--since", "3s", "--at", "1s"),
                   "--since 3s is later than --at 1s");
    assert_contains(run_inquest("heap", shop_trace(), "--at", "1h").out, "the end of the trace");
}

static void a_trace_without_times_shows_none(void) {
    const char *path = scratch_path("timeless.inq");
    trace_writer *to = begin_trace(path);
    emit_order(to, ORDER, OLD);
    EMIT(to, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = OLD);
    emit_order(to, ORDER, FIRST);
    EMIT(to, STORE, AT_LINE(CHECKOUT_10), .field = NEXT, .object = OLD, .value = FIRST);
    EMIT(to, STORE, AT_LINE(CHECKOUT_20), .field = NEXT, .object = OLD);
    end_trace(to);
    json_t *answer = outcome_json(run_inquest("why", "3", path, "--json"));
    expect_column(finding_of(answer, "death"), "chain", "nanos", "[null, null]");
    expect_column(answer, "history", "nanos", "[null, null, null, null]");
    outcome text = run_inquest("why", "3", path);
    assert_contains(text.out, "It died at event ");
    g_assert_null(strstr(text.out, "0 ns"));
    expect_refusal(run_inquest("heap", path, "--at", "1s"), "has no times");
    expect_refusal(run_inquest("export", path, "--to", "hprof", "--at", "1s"), "has no times");
}

static void a_wrong_file_is_named(void) {
    const char *packed = scratch_path("shop.inq.gz");
    assert_status(run_command("sh", "-c", "gzip < \"$0\" > \"$1\"", shop_trace(), packed), 0);
    const char *const files[][2] = {
        {scratch_file("a", "Full thread dump OpenJDK:\n"), "try `inquest threads`"},
        {scratch_file("b", "# A fatal error has been detected by the Java"), "try `inquest crash`"},
        {scratch_file("c", "<hotspot_log version='160 1'>\n"), "try `inquest jit`"},
        {packed, "a compressed trace: unpack it with `gzip -dc"},
    };
    const words commands[] = {WORDS(INQUEST, "summary"),
                              WORDS(INQUEST, "verify"),
                              WORDS(INQUEST, "export", "--to", "ndjson"),
                              WORDS(INQUEST, "gc"),
                              WORDS(INQUEST, "leaks"),
                              WORDS(INQUEST, "heap"),
                              WORDS(INQUEST, "why", "Order")};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(files); j++)
            expect_refusal(run_words(concat_words(commands[i], WORDS(files[j][0]))), files[j][1]);
    }
    const char *dump = scratch_file("d", "JAVA PROFILE 1.0.2");
    expect_refusal(run_inquest("summary", dump), "try `inquest heap`");
    expect_refusal(run_inquest("summary", "-"), "name its file");
    expect_refusal(run_inquest("leaks", shop_trace(), shop_trace()), "try `inquest heap --since`");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/why/each-edge-has-its-store", each_edge_has_its_store);
    g_test_add_func("/why/a-list-is-folded-and-merged", a_list_is_folded_and_merged);
    g_test_add_func("/why/a-death-has-its-cause", a_death_has_its_cause);
    g_test_add_func("/why/a-long-history-keeps-its-ends", a_long_history_keeps_its_ends);
    g_test_add_func("/why/moments-and-their-difference", moments_and_their_difference);
    g_test_add_func("/why/moments-must-be-in-order", moments_must_be_in_order);
    g_test_add_func("/why/a-trace-without-times-shows-none", a_trace_without_times_shows_none);
    g_test_add_func("/why/a-wrong-file-is-named", a_wrong_file_is_named);
    return g_test_run();
}
