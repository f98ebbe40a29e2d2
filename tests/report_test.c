#include "handmade_trace.h"
#include "report/render.h"
#include "report/unicode.h"

#include <stdlib.h>

static const report_text_style plain = {.rows = REPORT_DEFAULT_ROWS};

/* As text in this style, or as JSON if there is none. */
static const char *render(const report *shown, const report_text_style *style) {
    g_autofree char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (style)
        report_render_text(shown, *style, out);
    else
        report_render_json(shown, out);
    fclose(out);
    return text_of("%s", text);
}

static json_t *json_of(const report *shown) {
    return outcome_json((outcome){.out = render(shown, NULL), .err = ""});
}

static report *example(void) {
    static const report_column columns[] = {{"bytes", "Bytes", REPORT_BYTES},
                                            {"id", NULL, REPORT_ID},
                                            {"stored_by", "Stored by", REPORT_PLACE},
                                            {0}};
    static const report_column lines[] = {
        {"nanos", "Time", REPORT_NANOS}, {"live", "Live", REPORT_COUNT}, {0}};
    report *made = report_new("Leaks in %s", "app.inq");
    report_add_note(made, "Mind the gap.");
    report_add_fact(made, "heap.objects", "Objects", report_count(1234567));
    report_add_fact(made, "heap.limit", "Limit", report_none());
    report_add_fact(made, NULL, "Fine", report_flag(false));
    report_add_finding(made, REPORT_INFO, "aside", "By the way");
    report_finding *leak = report_add_finding(made, REPORT_ERROR, "leak", "%d leaks", 2);
    report_add_evidence(leak, "It grows.");
    report_add_advice(leak, "Stop it.");
    report_add_detail(leak, "", report_place("a.B.m", 0));
    report_table *table = report_add_table(made, "suspects", "Suspects", columns);
    REPORT_ROW(table, report_bytes(1536), report_id(7), report_place("a.B.m", 12));
    REPORT_ROW(table, report_bytes(8), report_id(8), report_none());
    report_add_table(made, "empty", "Empty", columns);
    report_table *series = report_add_series(made, "growth", "Growth", lines);
    REPORT_ROW(series, report_nanos(1), report_count(70));
    REPORT_ROW(series, report_nanos(2), report_count(10));
    return made;
}

static void test_text(void) {
    g_autoptr(report) made = example();
    g_assert_cmpstr(render(made, &plain), ==,
                    "Leaks in app.inq\n"
                    "  Objects  1,234,567\n"
                    "  Fine     no\n"
                    "\n"
                    "error: 2 leaks\n"
                    "  - It grows.\n"
                    "  Try: Stop it.\n"
                    "\n"
                    "info: By the way\n"
                    "\n"
                    "Suspects\n"
                    "    Bytes  Stored by\n"
                    "  1.5 KiB  a.B.m:12\n"
                    "      8 B  -\n"
                    "\n"
                    "Growth\n"
                    "  Live  peak         70  last         10  █▂\n"
                    "\n"
                    "Notes\n"
                    "  - Mind the gap.\n");
    assert_contains(render(made, &(report_text_style){.colour = true}), "\033[1;31merror:\033[0m");
}

static void test_json(void) {
    g_autoptr(report) made = example();
    assert_json(json_of(made),
                "{'title': 'Leaks in app.inq', 'heap': {'objects': 1234567, 'limit': null},"
                " 'findings': ["
                "  {'kind': 'leak', 'severity': 'error', 'title': '2 leaks', 'method': 'a.B.m',"
                "   'line': null, 'evidence': ['It grows.'], 'advice': ['Stop it.']},"
                "  {'kind': 'aside', 'severity': 'info', 'title': 'By the way',"
                "   'evidence': [], 'advice': []}],"
                " 'suspects': ["
                "  {'bytes': 1536, 'id': 7, 'stored_by': {'method': 'a.B.m', 'line': 12}},"
                "  {'bytes': 8, 'id': 8, 'stored_by': null}],"
                " 'empty': [], 'growth': [{'nanos': 1, 'live': 70}, {'nanos': 2, 'live': 10}],"
                " 'notes': ['Mind the gap.']}");
}

static void test_values(void) {
    const struct {
        report_value value;
        const char *text;
    } cases[] = {
        {report_count(999), "999"},
        {report_count(UINT64_MAX), "18,446,744,073,709,551,615"},
        {report_id(1234567), "1234567"},
        {report_bytes(1023), "1023 B"},
        {report_bytes(1024), "1.0 KiB"},
        {report_bytes((1 << 20) - 1), "1.0 MiB"},
        {report_nanos(999), "999 ns"},
        {report_nanos(1500000), "1.5 ms"},
        {report_nanos(999999999), "1.0 s"},
        {report_nanos(125000000000), "2 min 5 s"},
        {report_nanos(7260000000000), "2 h 1 min"},
        {report_share(1, 8), "12.5%"},
        {report_share(0, 0), "-"},
        {report_place("a.B.m", 0), "a.B.m"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = report_format(cases[i].value);
        g_assert_cmpstr(text, ==, cases[i].text);
    }
}

static void test_long_table(void) {
    static const report_column columns[] = {{"n", "N", REPORT_COUNT}, {0}};
    g_autoptr(report) made = report_new("Long");
    report_table *table = report_add_table(made, "rows", "Rows", columns);
    for (uint64_t i = 1; i <= 25; i++)
        REPORT_ROW(table, report_count(i));
    g_assert_true(g_str_has_suffix(render(made, &plain), "  10\n  and 15 more\n"));
    g_assert_true(g_str_has_suffix(render(made, &(report_text_style){0}), "  25\n"));
    g_assert_cmpuint(json_array_size(json_object_get(json_of(made), "rows")), ==, 25);
}

static void test_odd_names(void) {
    g_autoptr(report) made = report_new("Names");
    report_add_fact(made, "name", "Name", report_name("a\033[2J\n\xff\xed\xa0\xbd\xed\xb8\x80\"z"));
    g_assert_cmpstr(json_string_value(json_object_get(json_of(made), "name")), ==,
                    "a\033[2J\n\uFFFD\U0001F600\"z");
    g_assert_cmpstr(render(made, &plain), ==, "Names\n  Name  a[2J \uFFFD\U0001F600\"z\n");
}

static const char *random_text(void) {
    static const char *const pieces[] = {"a", "java.util.", " ", "漢", "e\u0301", "\033", "\xc3"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (int left = g_test_rand_int_range(0, 120); left > 0; left--)
        g_string_append(text, pieces[g_test_rand_int_range(0, G_N_ELEMENTS(pieces))]);
    return text_of("%s", text->str);
}

static void test_any_text_fits(void) {
    static const report_column columns[] = {
        {"n", "N", REPORT_COUNT}, {"text", "Text", REPORT_TEXT}, {"at", "At", REPORT_PLACE}, {0}};
    for (int round = 0; round < 200; round++) {
        g_autoptr(report) made = report_new("%s", random_text());
        report_add_fact(made, "fact", "Fact", report_text(random_text()));
        report_add_advice(report_add_finding(made, REPORT_WARNING, "kind", "%s", random_text()),
                          "%s", random_text());
        REPORT_ROW(report_add_table(made, "rows", "Rows", columns), report_count(123456789),
                   report_text(random_text()), report_place(random_text(), 4321));
        const char *text = render(made, &plain);
        g_assert_true(g_utf8_validate(text, -1, NULL));
        g_assert_null(strchr(text, '\033'));
        assert_contains(text, "123,456,789");
        assert_contains(text, ":4321\n");
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line; line++)
            g_assert_cmpuint(unicode_width(*line), <=, REPORT_WIDTH);
        g_assert_true(json_is_string(json_object_get(json_of(made), "fact")));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/report/text", test_text);
    g_test_add_func("/report/json", test_json);
    g_test_add_func("/report/values", test_values);
    g_test_add_func("/report/long-table", test_long_table);
    g_test_add_func("/report/odd-names", test_odd_names);
    g_test_add_func("/report/any-text-fits", test_any_text_fits);
    return g_test_run();
}
