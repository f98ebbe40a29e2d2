#include "handmade_trace.h"

#include <unistd.h>

#define EXPORT(...) run_inquest("export", "--to", "ndjson", __VA_ARGS__)

/* The lines of one kind. Every line must be JSON, with no key twice. */
static json_t *events_of(const char *ndjson, const char *kind) {
    json_t *events = json_array();
    g_test_queue_destroy((GDestroyNotify)json_delete, events);
    for (const char *end; (end = strchr(ndjson, '\n')); ndjson = end + 1) {
        json_auto_t *event = json_loadb(ndjson, end - ndjson, JSON_REJECT_DUPLICATES, NULL);
        g_assert_nonnull(event);
        if (g_str_equal(json_string_value(json_object_get(event, "kind")), kind))
            json_array_append(events, event);
    }
    g_assert_cmpstr(ndjson, ==, "");
    return events;
}

static const char *trace_of_orders(inq_object_id count) {
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    for (inq_object_id id = 1; id <= count; id++)
        emit_order(to, ORDER, id);
    end_trace(to);
    return path;
}

static void test_members_and_names(void) {
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    EMIT(to, TIME, .nanos = 77);
    emit_order(to, ORDER, 100);
    EMIT(to, STORE, .site = GROW_237, .field = NEXT, .object = 100, .value = 100);
    EMIT(to, SWITCH, .thread = 0);
    EMIT(to, COPY, .object = 9, .index = 2, .values = {(inq_object_id[]){100, 0}, 2});
    EMIT(to, ROOT, .root_kind = INQ_ROOT_STACK, .object = 100, .subject = WORKER);
    end_trace(to);
    outcome result = EXPORT(path, "-o", "-");
    assert_status(result, 0);

    assert_json(events_of(result.out, "alloc"),
                "[{'kind': 'alloc', 'number': 2, 'nanos': 77, 'thread': 1, 'thread_name': 'main',"
                "  'site': 1, 'site_name': 'shop.Shop.checkout:10',"
                "  'context': 1, 'context_name': 'shop.Shop.checkout:10',"
                "  'class_id': 1, 'class_name': 'shop.Order', 'object': 100, 'size': 24}]");
    assert_json(events_of(result.out, "store"),
                "[{'kind': 'store', 'number': 3, 'nanos': 77, 'thread': 1, 'thread_name': 'main',"
                "  'site': 3, 'site_name': 'java.util.ArrayList.grow:237', 'context': 0,"
                "  'field': 1, 'field_name': 'shop.Order.next', 'object': 100, 'value': 100}]");
    assert_json(events_of(result.out, "copy"),
                "[{'kind': 'copy', 'number': 5, 'nanos': 77, 'thread': 0, 'site': 0, 'context': 0,"
                "  'object': 9, 'index': 2, 'values': [100, 0]}]");
    assert_json(events_of(result.out, "root"),
                "[{'kind': 'root', 'number': 6, 'nanos': 77, 'thread': 0, 'root_kind': 1,"
                "  'root_kind_name': 'stack', 'site': 0, 'object': 100,"
                "  'subject': 31, 'subject_name': 'worker'}]");
    g_assert_cmpuint(json_array_size(events_of(result.out, "class")), ==, 3);
}

static void test_renamed_thread(void) {
    const char *path = scratch_path("app.inq");
    g_autofree char *padding = g_strnfill(100000, 'x'); /* longer than the output buffer */
    trace_writer *to = begin_trace(path);
    emit_order(to, ORDER, 1);
    trace_writer_flush(to);
    EMIT(to, THREAD, .subject = MAIN, .name = text_of("\"a\\\n\xff%s", padding));
    emit_order(to, ORDER, 2);
    end_trace(to);

    json_t *orders = events_of(EXPORT(path).out, "alloc");
    assert_json(json_object_get(json_array_get(orders, 0), "thread_name"), "'main'");
    g_assert_cmpstr(json_string_value(json_object_get(json_array_get(orders, 1), "thread_name")),
                    ==, text_of("\"a\\\n\uFFFD%s", padding));
}

static void test_many_events(void) {
    const char *output = scratch_path("app.ndjson");
    assert_status(EXPORT(trace_of_orders(20000), "-o", output), 0);
    json_t *orders = events_of(file_text(output), "alloc");
    g_assert_cmpuint(json_array_size(orders), ==, 20000);
    for (size_t i = 0; i < json_array_size(orders); i++)
        g_assert_cmpint(json_count(json_array_get(orders, i), "object"), ==, i + 1);
}

static void test_existing_output(void) {
    const char *trace = trace_of_orders(1);
    const char *output = scratch_file("out", "precious");
    outcome refused = EXPORT(trace, "-o", output);
    assert_status(refused, 2);
    assert_contains(refused.err, "--force");
    assert_status(EXPORT(scratch_file("not.inq", "no trace at all"), "-o", output, "--force"), 2);
    g_assert_cmpstr(file_text(output), ==, "precious");

    assert_status(EXPORT(trace, "-o", output, "--force"), 0);
    g_assert_cmpstr(file_text(output), ==, EXPORT(trace).out);
}

static void test_own_input(void) {
    const char *trace = trace_of_orders(1);
    const char *alias = scratch_path("alias");
    g_assert_no_errno(symlink(trace, alias));
    assert_status(EXPORT(trace, "-o", alias, "--force"), 2);
    assert_status(
        run_command("sh", "-c", "\"$0\" export --to ndjson \"$1\" >>\"$1\"", INQUEST, trace), 2);
    assert_status(run_inquest("summary", trace), 0);
}

static void test_full_disk(void) {
    for (inq_object_id count = 1; count <= 10000; count *= 10000) {
        outcome result = EXPORT(trace_of_orders(count), "-o", "/dev/full");
        assert_status(result, 2);
        assert_contains(result.err, "No space left");
    }
}

static void test_incomplete(void) {
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    emit_order(to, ORDER, 1);
    trace_writer_close(to, "the disk is full");
    outcome result = EXPORT(path);
    assert_status(result, 0);
    assert_contains(result.err, "the disk is full");
    g_assert_cmpuint(json_array_size(events_of(result.out, "alloc")), ==, 1);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/export/members-and-names", test_members_and_names);
    g_test_add_func("/export/renamed-thread", test_renamed_thread);
    g_test_add_func("/export/many-events", test_many_events);
    g_test_add_func("/export/existing-output", test_existing_output);
    g_test_add_func("/export/own-input", test_own_input);
    g_test_add_func("/export/full-disk", test_full_disk);
    g_test_add_func("/export/incomplete", test_incomplete);
    return g_test_run();
}
