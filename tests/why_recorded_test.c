/* `why` on a real recording, and `heap` on the dump that is exported from it. */
#include "support/jvm.h"

static const char *id_of_first_parcel(const char *trace) {
    const char *script = "\"$0\" export \"$1\" --to ndjson | grep -m1 '\"alloc\".*Orders$Parcel\"'";
    json_t *event = outcome_json(run_command("sh", "-c", script, INQUEST, trace));
    return text_of("%" JSON_INTEGER_FORMAT, json_count(event, "object"));
}

/* By name. The size of a java.lang.Class in a dump is an estimate, so those are only counted. */
static json_t *histogram_of(const char *path) {
    json_t *histogram = json_object(), *row;
    json_t *rows = json_object_get(outcome_json(run_inquest("heap", path, "--json")), "classes");
    size_t i;
    json_array_foreach(rows, i, row) {
        const char *name = json_string_value(json_object_get(row, "name"));
        json_int_t bytes = g_str_equal(name, "java.lang.Class") ? 0 : json_count(row, "bytes");
        json_object_set_new(histogram, name, json_pack("[II]", json_count(row, "objects"), bytes));
    }
    return histogram;
}

static void expect_same_classes(const char *trace, const char *dump) {
    json_auto_t *recorded = histogram_of(trace);
    json_auto_t *dumped = histogram_of(dump);
    g_assert_nonnull(json_object_get(recorded, "java.lang.Thread"));
    g_assert_true(json_equal(recorded, dumped));
}

static void follows_orders(const void *options) {
    const char *trace = record_java(options, WORDS("Orders")).trace;
    json_t *parcels = outcome_json(run_inquest("why", "Orders.Parcel", trace, "--json"));
    g_assert_cmpint(json_count(parcels, "objects"), ==, 1);
    const char *method, *thread;
    int line;
    json_t *chain =
        json_object_get(json_array_get(json_object_get(parcels, "findings"), 0), "chain");
    g_assert_cmpint(json_unpack(json_array_get(chain, 3), "{s{sssi}ss}", "stored_by", "method",
                                &method, "line", &line, "thread", &thread),
                    ==, 0);
    g_assert_cmpstr(text_of("%s:%d in %s", method, line, thread), ==, "Orders.place:15 in clerk");

    outcome shipped = run_inquest("why", id_of_first_parcel(trace), trace, "--json");
    g_assert_true(json_is_false(json_object_get(outcome_json(shipped), "alive")));
    assert_contains(shipped.out, "Orders.ship:19 (through HashMap.removeNode:");

    const char *dump = scratch_path("orders.hprof");
    assert_status(run_inquest("export", trace, "--to", "hprof", "-o", dump), 0);
    json_t *dumped = outcome_json(run_inquest("why", "Parcel", dump, "--json"));
    g_assert_true(
        json_equal(json_object_get(json_array_get(json_object_get(dumped, "paths"), 0), "path"),
                   json_object_get(json_array_get(json_object_get(parcels, "paths"), 0), "path")));
    expect_same_classes(trace, dump);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/why/recorded/heap-level", "", follows_orders);
    g_test_add_data_func("/why/recorded/frames-level", "level=frames", follows_orders);
    return g_test_run();
}
